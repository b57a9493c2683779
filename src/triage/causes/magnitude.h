#pragma once

#include "triage/causes/code_list.h"

// Numbers rounded down to two significant digits, from 0.001 to 9.9e14, and numbered in order. Anything less is zero.
namespace nixie::triage {

[[nodiscard]] Code magnitude_of(double number);

// The least number of a magnitude that is not zero.
[[nodiscard]] double least_of(Code magnitude);

}  // namespace nixie::triage
