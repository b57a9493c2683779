#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nixie {

// The whole of `text` as a decimal integer.
[[nodiscard]] std::optional<std::int64_t> parse_integer(std::string_view text);

// "true" or "false" in any letter case.
[[nodiscard]] std::optional<bool> parse_boolean(std::string_view text);

[[nodiscard]] constexpr char ascii_lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c;
}
[[nodiscard]] constexpr bool is_ascii_digit(char c) {
  return c >= '0' && c <= '9';
}
[[nodiscard]] constexpr bool is_ascii_alphanumeric(char c) {
  return is_ascii_digit(c) || (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z');
}
[[nodiscard]] std::string to_lower(std::string_view text);
[[nodiscard]] bool equal_ignoring_case(std::string_view a, std::string_view b);

// Whether `text` has only ASCII letters, digits and the characters of `extra`.
[[nodiscard]] bool is_alphanumeric_or(std::string_view text, std::string_view extra);

// The pieces between separators, empty ones included. They point into `text`.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

[[nodiscard]] bool is_utf8(std::string_view text);

// The longest prefix of at most `max_bytes` that does not end inside a character.
[[nodiscard]] std::string_view truncate_utf8(std::string_view text, std::size_t max_bytes);

// `text` as it is safe to put on one line of a terminal or log: control characters (C1 and the marks that change
// the writing direction too) and bytes that are not UTF-8 become escapes such as \x1b.
[[nodiscard]] std::string printable(std::string_view text);

}  // namespace nixie
