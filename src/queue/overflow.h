#pragma once

#include "queue/outcome.h"

// `nixie:max-length`: the oldest waiting messages past the limit go to the dead-letter queue.
namespace nixie::queue {

[[nodiscard]] Outcome<> shed_overflow(Queue& queue, Turn& turn);
[[nodiscard]] Timestamp next_overflow(Queue& queue, Timestamp now);

}  // namespace nixie::queue
