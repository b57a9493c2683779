#pragma once

#include <source_location>
#include <string_view>

namespace nixie {

// One line on standard error, with control characters made visible. Thread-safe.
void log_info(std::string_view message);
void log_error(std::string_view message);

[[noreturn]] void invariant_broken(std::source_location where);

// Stops the program, in every build, when its own logic is at fault: carrying on could commit a wrong state.
inline void invariant(bool holds, std::source_location where = std::source_location::current()) {
  if (!holds) [[unlikely]]
    invariant_broken(where);
}

}  // namespace nixie
