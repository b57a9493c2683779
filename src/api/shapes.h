#pragma once

#include <string>

#include "api/actions.h"

namespace nixie::api {

// Shapes that SNS and CloudWatch share.

struct Tag {
  std::string key;
  std::string value;

  void describe(auto& field) {
    field("Key", key);
    field("Value", value);
  }
};

// Unlike Nothing, it has an element in XML, which clients insist on.
struct EmptyResult : Nothing {};

}  // namespace nixie::api
