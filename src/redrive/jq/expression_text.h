#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nixie::redrive {

// The parts of a JSON value that an expression can read.
struct Needs {
  std::string name;  // of the member that this describes
  bool all = false;
  std::vector<Needs> members;
};

// What can be learned from the words of a jq expression, without parsing it.
struct ExpressionText {
  // With `__literals[N]` for each integer that a double cannot hold.
  std::string program;
  std::vector<std::string> literals;

  // Everything, unless the expression touches its input only through paths like .body.mode.
  Needs needs;

  bool assigns = false;           // it has a lone "="
  bool has_foreign_sign = false;  // outside its strings and comments, a character that is not ASCII
};

[[nodiscard]] ExpressionText scan_expression(std::string_view expression);

// 2^53. From here on, neighbouring integers share a double.
inline constexpr double first_inexact = 9007199254740992.0;

// Whether `digits`, with no sign, is an integer of at least 2^53.
[[nodiscard]] bool is_big_integer(std::string_view digits);

}  // namespace nixie::redrive
