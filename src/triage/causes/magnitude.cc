#include "triage/causes/magnitude.h"

#include <algorithm>
#include <array>

namespace nixie::triage {
namespace {

// One division of two exact numbers gives the very double that jq reads from the decimal.
constexpr auto magnitude_bounds = [] {
  std::array<double, std::size_t{18} * 90> bounds{};
  double power = 1;
  for (std::size_t i = 0; i < bounds.size(); ++i) {
    if (i > 0 && i % 90 == 0) power *= 10;
    const auto digits = static_cast<double>(10 + i % 90);
    bounds[i] = power < 1e4 ? digits / (1e4 / power) : digits * (power / 1e4);
  }
  return bounds;
}();

}  // namespace

Code magnitude_of(double number) {
  return static_cast<Code>(std::ranges::upper_bound(magnitude_bounds, number) - magnitude_bounds.begin());
}

double least_of(Code magnitude) {
  return magnitude_bounds.at(magnitude - 1U);
}

}  // namespace nixie::triage
