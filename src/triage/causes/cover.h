#pragma once

#include <cstddef>
#include <vector>

#include "triage/causes/survey.h"

// A dead-letter queue has no healthy messages to compare with, but it has this property: every message is there for
// some reason. So the traits that are causes cover the queue between them, and overlap far less than traits of
// unrelated fields otherwise do. A currency and a tenant meet as often as their frequencies predict; a bad mode and a
// null amount hardly ever meet. A cover is a set of traits that shows this pattern too strongly for chance.
namespace nixie::triage {

using Cover = std::vector<const Candidate*>;

// The share of the messages that causes must cover between them.
inline constexpr double min_coverage = 0.5;

// Empty if there is none that covers so much.
[[nodiscard]] Cover find_cover(const Survey& survey, double coverage = min_coverage);

// The traits that improve the cover made of the survey's first `given` candidates.
[[nodiscard]] Cover extend_cover(const Survey& survey, std::size_t given);

}  // namespace nixie::triage
