#pragma once

#include "base/result.h"
#include "options.h"

// The commands `nixie backup` and `nixie restore`.
namespace nixie {

[[nodiscard]] Fallible<> run_backup(const Options& options);
[[nodiscard]] Fallible<> run_restore(const Options& options);

}  // namespace nixie
