#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "triage/error_regex.h"
#include "triage/json_parser.h"

// A Predicate's expression as a tree, which its evaluator reads.
namespace nixie::triage {

// In jq's order.
enum class JqType : std::uint8_t { null, boolean, number, string, array, object };

// A JSON value without its members or elements.
struct JqScalar {
  JqType type = JqType::null;
  long double number = 0;  // holds every 64-bit integer. 0 or 1 for a boolean, and the length of an array
  bool rounded = false;    // the number was written with a fraction or an exponent, or in more than 64 bits
};

[[nodiscard]] JqScalar scalar_of(simdjson::dom::element json);

struct PredicateNode {
  enum class Kind : std::uint8_t {
    // Each of these gives one value.
    pipe,    // through `operands`; with none it is "."
    member,  // named `text`
    first_element,
    or_null,  // what its operand gives, or null for an error
    constant,
    all_of,
    one_of,
    compare,  // its first operand with its second, a constant; `text` is the operator
    negation,
    type,
    byte_length,
    has,
    starts_with,
    test,
    has_mark,  // all_marks[mark]
    any,       // its last operand, of the values that the others stream

    // Each of these streams any number of values.
    elements,
    leading_element,
    objects,
    member_if_present,
  };

  Kind kind = Kind::pipe;
  std::vector<PredicateNode> operands;
  std::string text;
  JqScalar scalar;
  ErrorRegex regex;
  std::size_t mark = 0;
};

// Empty unless the expression is in the part of jq that a Predicate runs.
[[nodiscard]] std::optional<PredicateNode> parse_predicate(std::string_view expression);

}  // namespace nixie::triage
