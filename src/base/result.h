#pragma once

#include <expected>
#include <string>
#include <utility>

#include <fmt/core.h>

namespace nixie {

// An expected failure, in words for the user: what failed, on which resource, and what to do next.
struct Failure {
  std::string message;
};

template <class T = void>
using Fallible = std::expected<T, Failure>;

template <class... Args>
[[nodiscard]] std::unexpected<Failure> failure(fmt::format_string<Args...> format, Args&&... args) {
  return std::unexpected(Failure{fmt::format(format, std::forward<Args>(args)...)});
}

}  // namespace nixie

// Leaves the function with the error of a std::expected that holds one.
#define NIXIE_TRY(...) NIXIE_DETAIL_TRY(return, __VA_ARGS__)
#define NIXIE_CO_TRY(...) NIXIE_DETAIL_TRY(co_return, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses): `leave` is a keyword.
#define NIXIE_DETAIL_TRY(leave, ...)                                         \
  do {                                                                       \
    auto&& nixie_tried = (__VA_ARGS__);                                      \
    if (!nixie_tried) leave std::unexpected(std::move(nixie_tried.error())); \
  } while (false)
// NOLINTEND(bugprone-macro-parentheses)
