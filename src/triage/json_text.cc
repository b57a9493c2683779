#include "triage/json_text.h"

#include <algorithm>

namespace nixie::triage {
namespace {

// The position after the string that opens at `start`.
std::size_t string_end(std::string_view text, std::size_t start) {
  for (std::size_t quote = start; (quote = text.find('"', quote + 1)) != std::string_view::npos;) {
    std::size_t backslashes = 0;
    while (text[quote - 1 - backslashes] == '\\') ++backslashes;
    if (backslashes % 2 == 0) return quote + 1;
  }
  return std::string_view::npos;
}

}  // namespace

std::string_view trim_json_space(std::string_view text) {
  while (!text.empty() && is_json_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_json_space(text.back())) text.remove_suffix(1);
  return text;
}

std::size_t json_value_size(std::string_view text) {
  if (text.starts_with('"')) return string_end(text, 0);
  if (!text.starts_with('{') && !text.starts_with('[')) {
    const auto ends = [](char c) { return c == ',' || c == '}' || c == ']' || is_json_space(c); };
    return std::ranges::find_if(text, ends) - text.begin();
  }
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    at = c == '"' ? string_end(text, at) : at + 1;
    if (c == '{' || c == '[') ++depth;
    if ((c == '}' || c == ']') && --depth == 0) return at;
  }
  return std::string_view::npos;
}

std::vector<JsonPart> json_parts(std::string_view container) {
  std::vector<JsonPart> parts;
  parts.reserve(16);
  std::string_view rest = container.substr(1);
  const auto take = [&](std::size_t size) {
    const std::string_view taken = rest.substr(0, size);
    rest = trim_json_space(rest.substr(taken.size()));
    return taken;
  };
  for (const char* lead = rest.data(); take(0), rest.size() > 1; lead = take(1).end()) {
    JsonPart& part = parts.emplace_back();
    if (container.front() == '{') {
      part.key = take(json_value_size(rest));
      take(1);
    }
    part.lead = {lead, rest.data()};
    part.value = take(json_value_size(rest));
  }
  return parts;
}

}  // namespace nixie::triage
