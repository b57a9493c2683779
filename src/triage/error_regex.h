#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nixie::triage {

// What may stand where an error's text varies, narrowest first.
enum class IdForm : std::uint8_t { constant, digits, run, joined_runs, any_word };

// An id is a run of these characters that has a digit, or several runs with a joiner between each two.
[[nodiscard]] bool is_in_run(char c);
inline constexpr std::string_view run_joiners = ".:,";

// The regular expressions that select a group of errors: fixed text and ids, from the start of a text to its end.
class ErrorRegex {
 public:
  struct Piece {
    IdForm form = IdForm::constant;
    std::string text;  // of a constant
  };

  std::vector<Piece> pieces;

  // In jq's syntax, and back. Empty for a regular expression of any other shape.
  [[nodiscard]] std::string source() const;
  [[nodiscard]] static std::optional<ErrorRegex> parse(std::string_view source);

  // One pass over `text` for each piece, with no backtracking. Its work is taken from `steps_left`, and its answer
  // means nothing if that ends below zero.
  [[nodiscard]] bool matches(std::string_view text, std::int64_t& steps_left) const;
};

}  // namespace nixie::triage
