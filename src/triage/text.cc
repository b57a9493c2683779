#include "triage/text.h"

#include "base/text.h"

namespace nixie::triage {
namespace {

constexpr std::string_view replacement_character = "\xef\xbf\xbd";

std::string_view take_or_replace_character(std::string_view& text) {
  const std::string_view character = take_character(text);
  return is_utf8(character) ? character : replacement_character;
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
    } else if (const std::string_view character = take_or_replace_character(text); printable(character) == character) {
      literal += character;
    } else {
      literal += unicode_escape(character);
    }
  }
  literal += '"';
  return literal;
}

std::string as_utf8(std::string_view text) {
  if (is_utf8(text)) return std::string(text);
  std::string repaired;
  while (!text.empty()) repaired += take_or_replace_character(text);
  return repaired;
}

std::string abridge(std::string_view text, std::size_t max_bytes) {
  return printable(truncate_utf8(text, max_bytes)) + (text.size() > max_bytes ? "…" : "");
}

}  // namespace nixie::triage
