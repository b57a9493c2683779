#pragma once

#include <string>

#include "triage/causes/field.h"

namespace nixie::triage {

// Something that one field of a message has or has not: one value, any of some shapes, or those with a form.
struct Trait {
  enum class FormTest : std::uint8_t { none, at_least, below, has_mark, lacks_mark };

  FieldId field = 0;
  Shapes shapes = 0;  // zero for a value; `absent` means that the parent is an object without this key
  Code value = 0;
  FormTest form_test = FormTest::none;
  Code form = 0;  // a magnitude, or a place in all_marks

  [[nodiscard]] bool is_missing() const { return shapes == triage::shapes(Shape::absent); }
  [[nodiscard]] bool holds(const Fields& fields, Row row) const;

  // Whether holds() agrees with expression() on every row.
  [[nodiscard]] bool is_exact(const Fields& fields) const;

  // In jq: true or false, never an error, for each of the `rows` messages. It binds at least as tightly as `and`.
  [[nodiscard]] std::string expression(const Fields& fields, Row rows) const;

  // Such as `customer.tier = "gold"` or `amount is null`.
  [[nodiscard]] std::string label(const Fields& fields) const;

  bool operator==(const Trait&) const = default;
};

}  // namespace nixie::triage
