#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>

#include "base/result.h"

// A function's zip. Both calls block for as long as it takes to inflate it.
namespace nixie::functions {

inline constexpr std::size_t max_zip_bytes = 50 << 20;
inline constexpr std::size_t max_unzipped_bytes = 250 << 20;
inline constexpr std::size_t max_zip_entries = 200'000;  // with the folders that their paths imply

// Fails unless the zip is sound, is within the limits, and has every entry inside its own folder.
[[nodiscard]] Fallible<> check_package(std::string_view zip);

// With the same checks. `folder` is new. Every file is executable, since many zips carry no modes.
[[nodiscard]] Fallible<> unpack_package(std::string_view zip, const std::filesystem::path& folder);

}  // namespace nixie::functions
