#pragma once

#include "queue/outcome.h"

// The work that a queue does with no request: expiry, overflow, replay, its move task, and forgetting old ids.
namespace nixie::queue {

// One bounded step of each that is due.
[[nodiscard]] Outcome<> upkeep(Queue& queue, Turn& turn);

// Holds until the queue is next used, or one of its parcels settles.
[[nodiscard]] Timestamp next_upkeep(Queue& queue, Timestamp now);

}  // namespace nixie::queue
