#pragma once

#include <string>

#include <boost/json/value.hpp>

namespace nixie {

// The text of a string, or the JSON of any other value.
[[nodiscard]] std::string text_of(const boost::json::value& value);

// JSON allows half of a surrogate pair, as JavaScript and Python write a cut emoji, but the parser does not. This puts
// U+FFFD in its place, and keeps the size of the text.
[[nodiscard]] std::string without_lone_surrogates(std::string json);

}  // namespace nixie
