#pragma once

#include "queue/queue.h"

namespace nixie::queue {

// Brings a queue up to `now`: hidden messages whose time has come reappear, and expired ones in memory are deleted.
// Every operation starts with it.
void advance(Queue& queue, Timestamp now);

[[nodiscard]] Depth depth_of(Queue& queue, Timestamp now);

}  // namespace nixie::queue
