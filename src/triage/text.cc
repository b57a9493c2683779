#include "triage/text.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "base/text.h"

namespace nixie::triage {
namespace {

constexpr std::string_view replacement_character = "\xef\xbf\xbd";

// Removes and returns the first character.
std::string_view take_character(std::string_view& text) {
  const std::string_view character = text.substr(0, std::max(std::countl_one(static_cast<unsigned char>(text[0])), 1));
  const bool whole = is_utf8(character);
  text.remove_prefix(whole ? character.size() : 1);
  return whole ? character : replacement_character;
}

unsigned code_point(std::string_view character) {
  unsigned point = static_cast<unsigned char>(character[0]) & (0xffU >> character.size());
  for (const unsigned char byte : character.substr(1)) point = point << 6 | (byte & 0x3fU);
  return point;
}

}  // namespace

std::string quote(std::string_view text) {
  std::string literal = "\"";
  literal.reserve(text.size() + 2);
  while (!text.empty()) {
    const char c = text.front();
    if (c == '\n' || (c >= ' ' && c <= '~')) {
      if (c == '"' || c == '\\' || c == '\n') literal += '\\';
      literal += c == '\n' ? 'n' : c;
      text.remove_prefix(1);
    } else if (const std::string_view character = take_character(text); printable(character) == character) {
      literal += character;
    } else {
      literal += fmt::format("\\u{:04x}", code_point(character));
    }
  }
  literal += '"';
  return literal;
}

std::string as_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string repaired;
  while (!text.empty()) repaired += take_character(text);
  return repaired;
}

std::string abridge(std::string_view text, std::size_t max_bytes) {
  return printable(truncate_utf8(text, max_bytes)) + (text.size() > max_bytes ? "…" : "");
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  std::string whole;
  for (const std::string& part : parts) {
    if (&part != parts.data()) whole += separator;
    whole += part;
  }
  return whole;
}

}  // namespace nixie::triage
