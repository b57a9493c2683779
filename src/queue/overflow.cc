#include "queue/overflow.h"

#include <algorithm>

#include "queue/departure.h"
#include "queue/queue.h"
#include "queue/receive.h"

namespace nixie::queue {
namespace {

// Full queues that are each other's dead-letter queues would otherwise pass messages round for ever.
constexpr std::uint32_t most_overflows = 8;

std::uint64_t excess_of(const Queue& queue, Timestamp now) {
  const std::uint64_t waiting = queue.backlog.depth(now).waiting();
  return waiting - std::min(waiting, *queue.config.policies.max_length);
}

}  // namespace

Outcome<> shed_overflow(Queue& queue, Turn& turn) {
  Backlog& backlog = queue.backlog;
  while (next_overflow(queue, turn.now) <= turn.now) {
    auto slots = backlog.slots_of(*backlog.first_with_waiting(turn.now));
    NIXIE_TRY(slots);
    std::erase_if(*slots,
                  [](const Slot* slot) { return slot->phase == Phase::in_flight || slot->phase == Phase::departing; });
    slots->resize(std::min(slots->size(), excess_of(queue, turn.now)));
    backlog.limit_to_step(*slots);
    const auto held = backlog.hold_bodies(*slots);
    NIXIE_TRY(held);
    for (Slot* slot : *slots) {
      if (overflows_of(*slot) >= most_overflows) {
        pause_dead_lettering(queue, turn.now);
        break;
      }
      dead_letter(queue, *slot, DeathReason::overflow, turn);
    }
  }
  return {};
}

Timestamp next_overflow(Queue& queue, Timestamp now) {
  if (!queue.config.policies.max_length) return never;
  // A message in flight joins those waiting when its time is up.
  const Timestamp wake = next_wake(queue, now);
  const Timestamp due = excess_of(queue, now) > 0 ? now : wake;
  return when_background_may_dead_letter(queue, due, now);
}

}  // namespace nixie::queue
