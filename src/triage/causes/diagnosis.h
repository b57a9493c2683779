#pragma once

#include <vector>

#include "triage/causes/finding.h"

namespace nixie::triage {

// The likely causes among the first `rows` rows. A row belongs to the first finding that holds for it, if any does.
[[nodiscard]] std::vector<Finding> diagnose(const Fields& fields, Row rows);

}  // namespace nixie::triage
