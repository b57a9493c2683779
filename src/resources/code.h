#pragma once

#include <filesystem>
#include <string>

#include "base/result.h"

namespace nixie::resources {

// A function's code: a .zip file as it is, or else a zip of the folder or file at `path`. Links are followed. The same
// files always give the same bytes.
[[nodiscard]] Fallible<std::string> zip_of(const std::filesystem::path& path);

}  // namespace nixie::resources
