#include "base/text.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include <fmt/core.h>
#include <simdjson.h>

namespace nixie {
namespace {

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
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    pieces.push_back(text.substr(0, end));
  }
  pieces.push_back(text);
  return pieces;
}

bool is_utf8(std::string_view text) {
  return simdjson::validate_utf8(text);
}

std::string_view truncate_utf8(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  while (max_bytes > 0 && (text[max_bytes] & 0xc0) == 0x80) --max_bytes;
  return text.substr(0, max_bytes);
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const int length = std::countl_one(static_cast<unsigned char>(text.front()));
    std::string_view character = text.substr(0, std::max(length, 1));
    const bool whole = length == 0 || is_utf8(character);
    if (!whole) character = text.substr(0, 1);
    if (whole && !disturbs_terminal(character)) {
      shown += character;
    } else {
      for (const unsigned char byte : character) shown += fmt::format("\\x{:02x}", byte);
    }
    text.remove_prefix(character.size());
  }
  return shown;
}

}  // namespace nixie
