#include "base/text.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

#include <fmt/core.h>
#include <fmt/ranges.h>
#include <simdjson.h>

namespace nixie {
namespace {

bool continues_character(char byte) {
  return (byte & 0xc0) == 0x80;
}

bool disturbs_terminal(std::string_view character) {
  return character < " " || character == "\x7f" || (character >= "\xc2\x80" && character <= "\xc2\x9f") ||
         (character >= "\xe2\x80\xa8" && character <= "\xe2\x80\xae") ||  // NOLINT(misc-misleading-bidirectional)
         (character >= "\xe2\x81\xa6" && character <= "\xe2\x81\xa9");
}

}  // namespace

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

std::optional<double> parse_real(std::string_view text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::optional<bool> parse_boolean(std::string_view text) {
  if (equal_ignoring_case(text, "true")) return true;
  if (equal_ignoring_case(text, "false")) return false;
  return std::nullopt;
}

std::string to_lower(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), ascii_lower);
  return lowered;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, ascii_lower, ascii_lower);
}

bool is_alphanumeric_or(std::string_view text, std::string_view extra) {
  return std::ranges::all_of(text, [&](char c) { return is_ascii_alphanumeric(c) || extra.contains(c); });
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  pieces.reserve(8);
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    pieces.push_back(text.substr(0, end));
  }
  pieces.push_back(text);
  return pieces;
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string shell_word(std::string_view text) {
  if (!text.empty() && is_alphanumeric_or(text, "-_.:/")) return std::string(text);
  return fmt::format("'{}'", fmt::join(split(text, '\''), R"('\'')"));
}

bool is_utf8(std::string_view text) {
  return simdjson::validate_utf8(text);
}

std::size_t count_characters(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

std::string_view take_character(std::string_view& text) {
  const int length = std::countl_one(static_cast<unsigned char>(text.front()));
  const std::string_view character = text.substr(0, length > 1 && is_utf8(text.substr(0, length)) ? length : 1);
  text.remove_prefix(character.size());
  return character;
}

std::string unicode_escape(std::string_view character) {
  unsigned point = static_cast<unsigned char>(character.front()) & (0xffU >> character.size());
  for (const unsigned char byte : character.substr(1)) point = point << 6 | (byte & 0x3fU);
  return fmt::format("\\u{:04x}", point);
}

std::string_view truncate_utf8(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  while (max_bytes > 0 && continues_character(text[max_bytes])) --max_bytes;
  return text.substr(0, max_bytes);
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::string_view character = take_character(text);
    const bool whole = character.size() > 1 || character < "\x80";
    if (whole && !disturbs_terminal(character)) {
      shown += character;
    } else {
      for (const unsigned char byte : character) shown += fmt::format("\\x{:02x}", byte);
    }
  }
  return shown;
}

std::string utf8_or_printable(std::string_view text) {
  return is_utf8(text) ? std::string(text) : printable(text);
}

}  // namespace nixie
