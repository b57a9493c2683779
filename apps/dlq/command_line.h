#pragma once

#include <optional>

#include "base/result.h"
#include "flags.h"

namespace nixie::dlq {

// Empty if it has printed the help or the version.
[[nodiscard]] Fallible<std::optional<Arguments>> parse_command_line(int argc, const char* const* argv);

// Adds what the file of --config, or else ./dlq.yaml, has and the command line has not.
[[nodiscard]] Fallible<> add_defaults(Arguments& arguments);

}  // namespace nixie::dlq
