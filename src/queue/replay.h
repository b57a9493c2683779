#pragma once

#include "queue/outcome.h"
#include "queue/slot.h"

// `nixie:replay`: dead letters go home by themselves after a backoff. A message's time follows from its arrival and a
// hash, so nothing is stored and a new policy applies to those already waiting.
namespace nixie::queue {

void schedule_replay(Queue& queue, const Slot& slot);

// Has every segment looked at afresh: after a load, or a change of policy.
void review_replays(Queue& queue);

[[nodiscard]] Outcome<> replay(Queue& queue, Turn& turn);
[[nodiscard]] Timestamp next_replay(Queue& queue, Timestamp now);

}  // namespace nixie::queue
