#pragma once

#include <string>
#include <string_view>

#include "aws/decode.h"
#include "aws/encode.h"
#include "base/bytes.h"

// Settings are stored as JSON, so that a later release can add to them.
namespace nixie::functions {

[[nodiscard]] std::string to_stored(auto value) {
  return aws::to_json(value);
}

// Throws DamagedRecord.
template <class Value>
[[nodiscard]] Value from_stored(std::string_view json) {
  auto value = aws::from_json<Value>(std::string(json));
  if (!value) throw DamagedRecord("a record of a function or a trigger cannot be read");
  return std::move(*value);
}

}  // namespace nixie::functions
