#pragma once

#include "queue/outcome.h"

// The end of retention: deletion, or with `nixie:on-expiry` a move to the dead-letter queue.
namespace nixie::queue {

void delete_expired_in_memory(Queue& queue, Timestamp now);

// One step of the rest.
[[nodiscard]] Outcome<> expire(Queue& queue, Turn& turn);
[[nodiscard]] Timestamp next_expiry(Queue& queue, Timestamp now);

}  // namespace nixie::queue
