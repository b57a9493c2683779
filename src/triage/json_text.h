#pragma once

#include <string_view>
#include <vector>

// Finds the pieces of JSON text without decoding them, so that they can be copied byte for byte.
namespace nixie::triage {

[[nodiscard]] constexpr bool is_json_space(char c) {
  return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

[[nodiscard]] std::string_view trim_json_space(std::string_view text);

// The size of the value at the start of `text`, or npos if a string or bracket is not closed. It checks nothing else.
[[nodiscard]] std::size_t json_value_size(std::string_view text);

struct JsonPart {
  std::string_view lead;  // from after the comma or opening bracket up to the value
  std::string_view key;   // with its quotes; empty in an array
  std::string_view value;
};

// The members or elements of a valid object or array.
[[nodiscard]] std::vector<JsonPart> json_parts(std::string_view container);

}  // namespace nixie::triage
