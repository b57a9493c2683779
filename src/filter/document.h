#pragma once

#include <memory>
#include <string_view>

#include "aws/message_attributes.h"

namespace boost::json {
class value;
}

namespace nixie::filter {

// What patterns are matched against: parsed once, for any number of them. Immutable.
class Document {
 public:
  static constexpr std::size_t max_depth = 256;

  // No pattern matches text that is not a JSON object, or that nests deeper than `max_depth`.
  [[nodiscard]] static Document from_json(std::string_view text);

  // A Number is a number and a String.Array an array. Binary attributes are left out.
  [[nodiscard]] static Document from_attributes(const aws::MessageAttributes& attributes);

  [[nodiscard]] const boost::json::value& root() const { return *root_; }

 private:
  explicit Document(boost::json::value root);

  std::shared_ptr<const boost::json::value> root_;
};

}  // namespace nixie::filter
