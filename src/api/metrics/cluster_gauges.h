#pragma once

#include "api/call.h"
#include "api/metrics/exposition.h"

namespace nixie::api {

// Nodes, leases and the owners of shards, as this node last saw them.
void expose_cluster(Exposition& page, const cluster::Peers& peers);

}  // namespace nixie::api
