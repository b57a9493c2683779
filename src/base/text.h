#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nixie {

// The whole of `text` as a decimal integer.
[[nodiscard]] std::optional<std::int64_t> parse_integer(std::string_view text);

// The same of a finite number, which may have a fraction or an exponent.
[[nodiscard]] std::optional<double> parse_real(std::string_view text);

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

[[nodiscard]] std::string join(std::span<const std::string> parts, std::string_view separator = ", ");

// As one word of a POSIX shell.
[[nodiscard]] std::string shell_word(std::string_view text);

[[nodiscard]] bool is_utf8(std::string_view text);

// Of UTF-8 text.
[[nodiscard]] std::size_t count_characters(std::string_view text);

// Removes and returns the first character, or the first byte if that starts none. `text` must not be empty.
std::string_view take_character(std::string_view& text);

// JSON's \u escape of one character below U+10000.
[[nodiscard]] std::string unicode_escape(std::string_view character);

// The longest prefix of at most `max_bytes` that does not end inside a character.
[[nodiscard]] std::string_view truncate_utf8(std::string_view text, std::size_t max_bytes);

// `text` as it is safe to put on one line of a terminal or log: control characters (C1 and the marks that change
// the writing direction too) and bytes that are not UTF-8 become escapes such as \x1b.
[[nodiscard]] std::string printable(std::string_view text);

// `text` as it is if it is UTF-8, and otherwise as `printable` gives it.
[[nodiscard]] std::string utf8_or_printable(std::string_view text);

}  // namespace nixie
