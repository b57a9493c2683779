#pragma once

#include "base/result.h"
#include "storage/options.h"

// The commands `nixie backup` and `nixie restore`.
namespace nixie::storage {

[[nodiscard]] Fallible<> back_up(const Options& options, const std::string& path);

// `key_file` is empty unless the backup has another key than the store.
[[nodiscard]] Fallible<> restore(const Options& options, const std::string& path, const std::string& key_file);

}  // namespace nixie::storage
