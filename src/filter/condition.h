#pragma once

#include <functional>
#include <optional>
#include <string>

#include <boost/json/value.hpp>

#include "base/result.h"
#include "filter/budget.h"

namespace nixie::filter {

// A string, number, boolean or null of a document, with the forms of it that conditions compare, each made once.
class Scalar {
 public:
  Scalar(const boost::json::value& value, Budget& budget);

  // A condition asks before slow work. If this is false, its answer does not count.
  [[nodiscard]] bool spend(std::size_t steps) const { return budget_.spend(steps); }

  [[nodiscard]] const boost::json::value& value() const { return value_; }
  [[nodiscard]] std::optional<long double> number() const { return number_; }

  // Of a string.
  [[nodiscard]] std::string_view text(bool ignore_case) const;

 private:
  const boost::json::value& value_;
  Budget& budget_;
  std::optional<long double> number_;
  mutable std::optional<std::string> folded_;
};

struct Condition {
  std::function<bool(const Scalar&)> holds;
  std::size_t passes = 1;  // over the value, at worst
};

// From the plain values of a pattern's list. Its time hardly depends on how many there are.
[[nodiscard]] Condition one_of(const boost::json::array& values);

// From any other item of the list: an object that names any operator but `exists`.
[[nodiscard]] Fallible<Condition> parse_condition(const boost::json::value& item);

}  // namespace nixie::filter
