#include "filter/document.h"

#include <cstdlib>

#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>

#include "base/byte_order_mark.h"
#include "base/json.h"
#include "base/text.h"

namespace nixie::filter {
namespace {

namespace json = boost::json;

// Null if it is not JSON.
json::value parse_leniently(std::string_view text) {
  json::parse_options options;
  options.max_depth = Document::max_depth;
  json::error_code error;
  text = without_byte_order_mark(text);
  json::value value = json::parse(text, error, {}, options);
  if (!error || !text.contains("\\u")) return value;
  return json::parse(without_lone_surrogates(std::string(text)), error, {}, options);
}

json::value value_of(const aws::MessageAttribute& attribute) {
  if (attribute.type == "String.Array") return parse_leniently(attribute.value);
  if (!attribute.type.starts_with("Number")) return json::string(attribute.value);
  if (const auto integer = parse_integer(attribute.value)) return *integer;
  return std::strtod(attribute.value.c_str(), nullptr);
}

}  // namespace

Document::Document(json::value root) : root_(std::make_shared<const json::value>(std::move(root))) {}

Document Document::from_json(std::string_view text) {
  return Document(parse_leniently(text));
}

Document Document::from_attributes(const aws::MessageAttributes& attributes) {
  json::object fields(attributes.size());
  for (const auto& attribute : attributes) {
    if (!attribute.is_binary()) fields.emplace(attribute.name, value_of(attribute));
  }
  return Document(std::move(fields));
}

}  // namespace nixie::filter
