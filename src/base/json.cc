#include "base/json.h"

#include <boost/json/serialize.hpp>

#include "base/text.h"

namespace nixie {

std::string text_of(const boost::json::value& value) {
  return value.is_string() ? std::string(value.get_string()) : boost::json::serialize(value);
}

std::string without_lone_surrogates(std::string json) {
  const auto is_hex = [](char c) { return std::string_view("0123456789abcdef").contains(ascii_lower(c)); };
  const auto is_half = [&](std::size_t at, std::string_view digits) {
    return at + 6 <= json.size() && json[at] == '\\' && json[at + 1] == 'u' && ascii_lower(json[at + 2]) == 'd' &&
           digits.contains(ascii_lower(json[at + 3])) && is_hex(json[at + 4]) && is_hex(json[at + 5]);
  };
  for (std::size_t at = 0; (at = json.find('\\', at)) != std::string::npos; at += 2) {
    if (is_half(at, "89ab") && is_half(at + 6, "cdef")) {
      at += 6;
    } else if (is_half(at, "89abcdef")) {
      json.replace(at + 2, 4, "fffd");
    }
  }
  return json;
}

}  // namespace nixie
