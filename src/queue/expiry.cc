#include "queue/expiry.h"

#include <algorithm>

#include "queue/departure.h"
#include "queue/queue.h"

namespace nixie::queue {
namespace {

// Keeps those of a segment's `slots` that were sent by `cutoff`, and returns when the oldest of the others was.
// A departing message is neither: if it comes back, its segment is looked at again.
Timestamp keep_expired(std::vector<Slot*>& slots, Timestamp cutoff) {
  Timestamp oldest = never;
  std::erase_if(slots, [&](const Slot* slot) {
    if (slot->sent_at > cutoff) oldest = std::min(oldest, slot->sent_at);
    return slot->sent_at > cutoff || slot->phase == Phase::departing;
  });
  return oldest;
}

Outcome<> dead_letter_expired(Queue& queue, SegmentNumber number, Timestamp cutoff, Turn& turn) {
  Backlog& backlog = queue.backlog;
  auto slots = *backlog.slots_of(number);
  Timestamp look_again = keep_expired(slots, cutoff);
  // A consumer that holds a message may yet delete it.
  if (std::erase_if(slots, [](const Slot* slot) { return slot->phase == Phase::in_flight; }) > 0) {
    look_again = std::min(look_again, cutoff + std::chrono::seconds(1));
  }
  if (backlog.limit_to_step(slots)) look_again = slots.front()->sent_at;
  const auto held = backlog.hold_bodies(slots);
  NIXIE_TRY(held);
  for (Slot* slot : slots) dead_letter(queue, *slot, DeathReason::expired, turn);
  backlog.open_by_age().set(number, look_again);
  return {};
}

}  // namespace

void delete_expired_in_memory(Queue& queue, Timestamp now) {
  if (queue.config.policies.dead_letter_on_expiry) return;
  Backlog& backlog = queue.backlog;
  const Timestamp cutoff = now - queue.config.retention;
  while (const auto number = backlog.open_by_age().due(cutoff)) {
    auto slots = *backlog.slots_of(*number);
    backlog.open_by_age().set(*number, keep_expired(slots, cutoff));
    queue.counters.note(Measure::expired, Tally::of(1, static_cast<double>(slots.size())));
    for (Slot* slot : slots) backlog.remove(*slot);
  }
}

Outcome<> expire(Queue& queue, Turn& turn) {
  if (next_expiry(queue, turn.now) > turn.now) return {};
  Backlog& backlog = queue.backlog;
  const Timestamp cutoff = turn.now - queue.config.retention;
  const auto open = backlog.open_by_age().due(cutoff);
  const auto closed = backlog.closed().by_age().due(cutoff);
  if (open && (!closed || *open < *closed)) return dead_letter_expired(queue, *open, cutoff, turn);
  // It may hold expired messages that cannot leave yet, and would be due again the moment it closed.
  if (queue.config.policies.dead_letter_on_expiry) backlog.want(*closed);
  return backlog.need(*closed);
}

Timestamp next_expiry(Queue& queue, Timestamp now) {
  const Timestamp oldest = std::min(queue.backlog.open_by_age().next(), queue.backlog.closed().by_age().next());
  if (oldest == never) return never;
  const Timestamp due = oldest + queue.config.retention;
  return queue.config.policies.dead_letter_on_expiry ? when_background_may_dead_letter(queue, due, now) : due;
}

}  // namespace nixie::queue
