#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace nixie {

// A part of a YAML file that users write, with its aliases resolved and its line at hand for error messages.
struct Yaml {
  enum class Kind { null, scalar, list, map };

  Kind kind = Kind::null;
  int line = 1;
  std::string key;   // in its map
  std::string text;  // of a scalar
  bool quoted = false;
  std::vector<Yaml> children;

  // Whether its key is `name`, in any letter case and with hyphens or underscores.
  [[nodiscard]] bool is(std::string_view name) const;

  // Null if it is absent or null.
  [[nodiscard]] const Yaml* find(std::string_view name) const;

  // Fails unless this is a map whose keys are all among `names`, each once. The message does not quote the file.
  [[nodiscard]] Fallible<> expect_map(std::string_view what, std::span<const std::string_view> names) const;

  // A scalar's text, or else this as JSON: for a document that may be written either way.
  [[nodiscard]] std::string text_or_json() const;

  template <class... Args>
  [[nodiscard]] std::unexpected<Failure> mistake(fmt::format_string<Args...> format, Args&&... args) const {
    return failure("line {}: {}", line, fmt::format(format, std::forward<Args>(args)...));
  }
};

// The documents of `text` that are not empty. At most 32 levels and 250,000 values. Errors give the line, and never
// quote the text, which may hold secrets.
[[nodiscard]] Fallible<std::vector<Yaml>> parse_yaml(const std::string& text);

}  // namespace nixie
