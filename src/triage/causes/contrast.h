#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "triage/causes/finding.h"
#include "triage/causes/survey.h"

// Messages that failed for a known cause are ordinary traffic in their other fields, so they can stand in for the
// healthy ones. That allows a search among far more traits than a cover could pay for: a bound on a number, a kind of
// character in a text, or two traits together.
namespace nixie::triage {

// What sets the survey's first `unexplained` rows apart from its others, for each of which one of `known` holds.
[[nodiscard]] std::optional<Finding> find_contrast(const Survey& survey, std::size_t unexplained,
                                                   std::span<const Finding> known);

}  // namespace nixie::triage
