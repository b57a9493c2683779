#pragma once

#include <expected>
#include <string>

#include "base/result.h"

namespace nixie::redrive {

// A failure that may be the fault of the command line.
struct Refusal {
  Refusal(const Failure& failure, bool usage = false)  // NOLINT(google-explicit-constructor)
      : message(failure.message), usage(usage) {}

  std::string message;
  bool usage;
};

template <class T = void>
using Refusable = std::expected<T, Refusal>;

template <class... Args>
[[nodiscard]] std::unexpected<Refusal> misuse(fmt::format_string<Args...> format, Args&&... args) {
  return std::unexpected(Refusal({fmt::format(format, std::forward<Args>(args)...)}, true));
}

}  // namespace nixie::redrive
