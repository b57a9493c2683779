#include "redrive/jq/expression_text.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"
#include "triage/json_text.h"

namespace nixie::redrive {
namespace {

bool is_word_character(char c) {
  return is_ascii_alphanumeric(c) || c == '_';
}

class Scanner {
 public:
  explicit Scanner(std::string_view expression) : rest_(expression) {}

  ExpressionText scan() {
    while (!rest_.empty()) {
      const char c = rest_.front();
      if (triage::is_json_space(c) || c == '#') {
        take(c == '#' ? rest_.find('\n') : 1);
      } else {
        after_term_ = token(c);
      }
    }
    return std::move(text_);
  }

 private:
  // Inside one pair of brackets.
  struct Level {
    bool on_input = true;  // "." is still the whole input: no pipe has come yet
    bool in_string = false;
  };

  [[nodiscard]] char peek(std::size_t at) const { return at < rest_.size() ? rest_[at] : '\0'; }

  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    text_.program += taken;
    return taken;
  }

  std::string_view take_word() { return take(std::ranges::find_if_not(rest_, is_word_character) - rest_.begin()); }

  void may_read_anything() { text_.needs.all |= levels_.back().on_input; }

  // Each of these says whether its token ends a term, so that a dot after it continues that term.
  bool token(char c) {
    if (is_ascii_digit(c) || (c == '.' && is_ascii_digit(peek(1)))) return number();
    if (c == '.') return path();
    if (!is_word_character(c)) return punctuation(c);
    const std::string_view word = take_word();
    if (word != "and" && word != "or" && word != "true" && word != "false" && word != "null") may_read_anything();
    return false;
  }

  bool number() {
    const auto is_exponent = [&](std::size_t at) { return ascii_lower(peek(at)) == 'e'; };
    std::size_t size = 1;
    while (is_ascii_digit(peek(size)) || peek(size) == '.' || is_exponent(size) ||
           (is_exponent(size - 1) && (peek(size) == '+' || peek(size) == '-'))) {
      ++size;
    }
    std::string_view digits = rest_.substr(0, size);
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), size));
    if (is_big_integer(digits)) {
      text_.program += fmt::format("(__literals[{}])", text_.literals.size());
      text_.literals.emplace_back(digits);
      rest_.remove_prefix(size);
    } else {
      take(size);
    }
    return false;
  }

  bool path() {
    Needs ignored;
    Needs* needs = levels_.back().on_input && !after_term_ ? &text_.needs : &ignored;
    const auto at_member = [&] { return peek(0) == '.' && is_word_character(peek(1)) && !is_ascii_digit(peek(1)); };
    if (!at_member()) take(1);
    for (int depth = 0; at_member() && depth < 32; ++depth) {
      take(1);
      const std::string_view name = take_word();
      const auto known = std::ranges::find(needs->members, name, &Needs::name);
      needs = known != needs->members.end() ? &*known : &needs->members.emplace_back(std::string(name));
      if (peek(0) == '?' && peek(1) == '.') take(1);
    }
    needs->all = true;
    return true;
  }

  bool punctuation(char c) {
    const bool with_equals = peek(1) == '=' && std::string_view("=!<>|").contains(c);
    take(with_equals ? 2 : 1);
    if (c == '"') return string();
    const bool assigns = with_equals ? c == '|' : c == '=';
    text_.assigns |= assigns && c == '=';
    text_.has_foreign_sign |= static_cast<unsigned char>(c) > 0x7f;
    if (assigns || c == '{' || c == '@' || c == '$') may_read_anything();
    if (c == '|') levels_.back().on_input = false;
    if (c == '(' || c == '[' || c == '{') levels_.push_back({levels_.back().on_input});
    if ((c != ')' && c != ']' && c != '}') || levels_.size() == 1) return c == '?';
    const bool in_string = levels_.back().in_string;
    levels_.pop_back();
    return !in_string || string();
  }

  // Up to its end, or its next interpolation.
  bool string() {
    while (!rest_.empty()) {
      const std::string_view piece = take(rest_.front() == '\\' ? 2 : 1);
      if (piece == "\"") break;
      if (piece != "\\(") continue;
      levels_.push_back({levels_.back().on_input, true});
      return false;
    }
    return true;
  }

  std::string_view rest_;
  ExpressionText text_;
  std::vector<Level> levels_{Level()};
  bool after_term_ = false;
};

}  // namespace

ExpressionText scan_expression(std::string_view expression) {
  return Scanner(expression).scan();
}

bool is_big_integer(std::string_view digits) {
  constexpr std::string_view first = "9007199254740992";
  return std::pair(digits.size(), digits) >= std::pair(first.size(), first) &&
         std::ranges::all_of(digits, is_ascii_digit);
}

}  // namespace nixie::redrive
