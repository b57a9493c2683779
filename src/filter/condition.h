#pragma once

#include <functional>

#include <boost/json/value.hpp>

#include "base/result.h"

namespace nixie::filter {

// A test of one string, number, boolean or null.
using Condition = std::function<bool(const boost::json::value&)>;

// From one item of a pattern's list: a value, or an object that names any operator but `exists`.
[[nodiscard]] Fallible<Condition> parse_condition(const boost::json::value& item);

}  // namespace nixie::filter
