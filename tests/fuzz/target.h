#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"
#include "base/log.h"

namespace nixie::fuzz {

// One parser under test; defining one adds it to the program. `run` takes any bytes, and calls `invariant` with what
// must hold of them. Mutation starts from the seeds, which should be valid and use every part of the format.
struct Target {
  Target(std::string_view name, std::vector<std::string> seeds, void (*run)(std::string_view input));

  // For seeds that are slow to make, or need the libraries' own statics.
  Target(std::string_view name, std::function<std::vector<std::string>()> seeds, void (*run)(std::string_view input));
};

// The first lines of an input, and then all the rest.
template <std::size_t Count>
[[nodiscard]] std::array<std::string, Count> parts_of(std::string_view input) {
  std::array<std::string, Count> parts;
  for (std::string& part : parts) {
    part = &part == &parts.back() ? input : input.substr(0, input.find('\n'));
    input.remove_prefix(std::min(part.size() + 1, input.size()));
  }
  return parts;
}

// A file in memory, to be read from its start. Its name is a path that works while it is open.
[[nodiscard]] File file_with(std::string_view content);

// Empty at first, and removed at a clean exit.
[[nodiscard]] const std::filesystem::path& scratch_folder();

}  // namespace nixie::fuzz
