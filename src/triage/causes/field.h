#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "triage/causes/code_list.h"

namespace nixie::triage {

// What a field of one message holds.
enum class Shape : std::uint8_t {
  absent,
  null,
  boolean,
  number,  // not negative
  negative,
  text,
  empty_text,
  long_text,
  object,
  array,
  empty_array,
  broken_json,  // a whole body that is a string, and starts with { or [
};

// A set of shapes, one bit each.
using Shapes = std::uint16_t;

template <class... More>
[[nodiscard]] constexpr Shapes shapes(More... members) {
  return static_cast<Shapes>(((1U << static_cast<unsigned>(members)) | ...));
}

inline constexpr Shapes any_number = shapes(Shape::number, Shape::negative);
inline constexpr Shapes any_text = shapes(Shape::text, Shape::empty_text, Shape::long_text, Shape::broken_json);
inline constexpr Shapes any_array = shapes(Shape::array, Shape::empty_array);
inline constexpr Shapes any_present =
    any_number | any_text | any_array | shapes(Shape::null, Shape::boolean, Shape::object);

inline constexpr std::size_t max_value_bytes = 128;  // longer is long_text

using FieldId = std::uint16_t;

// One place in the document, such as `.body.customer.tier`, and what each message has there.
// A row's code is a Shape, or from `first_value` on names one of `values`. In a repeated field it is a Shapes.
// A value's form outlasts the limit on values: it is a number's magnitude, or the marks of a text that is not long.
struct Field {
  static constexpr FieldId document = 0;
  static constexpr FieldId body = 1;
  static constexpr FieldId attributes = 2;
  static constexpr FieldId source = 3;
  static constexpr FieldId group = 4;
  static constexpr Code first_value = 16;

  enum class Step : std::uint8_t { key, first_element, each_element };

  struct Value {
    std::string literal;  // as jq writes it
    Shape shape;
    Code form = 0;
    bool late = false;  // its first few rows have only its shape
  };

  FieldId parent = document;
  Step step = Step::key;
  std::string key;
  bool repeated = false;  // it is at or under an each_element step
  Shapes seen = 0;
  std::uint32_t present_rows = 0;
  std::vector<Value> values;
  CodeList codes;
  CodeList forms;  // of the rows whose value has no code

  [[nodiscard]] bool is_value(Code code) const { return !repeated && code >= first_value; }
  [[nodiscard]] const Value& value(Code code) const { return values[code - first_value]; }
  [[nodiscard]] Code form_in(Row row) const { return is_value(codes[row]) ? value(codes[row]).form : forms[row]; }
  [[nodiscard]] Shapes shapes_of(Code code) const {
    if (repeated) return code;
    return shapes(code >= first_value ? value(code).shape : static_cast<Shape>(code));
  }
};

// Parents come before their children.
using Fields = std::vector<Field>;

}  // namespace nixie::triage
