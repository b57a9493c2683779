#pragma once

#include "queue/catalog.h"
#include "shard/caller.h"
#include "shard/environment.h"

namespace nixie::shard {

// The target's side of a transfer.
[[nodiscard]] queue::Outcome<queue::Receipt> take_shipment(queue::Catalog& catalog, queue::Turn& turn,
                                                           const queue::Shipment& shipment);

// Carries a shipment to its target's shard, on whichever machine that is.
Detached ship(Caller caller, queue::Shipment shipment, Environment::Delivered delivered);

}  // namespace nixie::shard
