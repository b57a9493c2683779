#pragma once

#include "cluster/view.h"

namespace nixie::cluster {

// Who should own each shard: evenly, with the fewest moves, and only members that stay and that the others can reach.
// Every node computes the same from the same view, and does its own part.
[[nodiscard]] std::vector<std::string> plan_owners(const View& view);

}  // namespace nixie::cluster
