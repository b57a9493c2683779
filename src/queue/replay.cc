#include "queue/replay.h"

#include <algorithm>
#include <set>

#include "base/digest.h"
#include "queue/departure.h"
#include "queue/queue.h"

namespace nixie::queue {
namespace {

using namespace std::chrono_literals;

// For a message that is due but held by a consumer, or behind another of its FIFO group.
constexpr Duration look_again_when_blocked = 1s;

Timestamp replay_time(const Queue& queue, const Slot& slot) {
  const auto& policy = queue.config.policies.replay;
  if (!policy || slot.replays >= policy->attempts || slot.phase == Phase::departing) return never;
  const Duration wait = policy->backoff.delay(slot.replays, hash64(slot.sequence, ~std::to_underlying(queue.id)));
  const Duration life_left = slot.sent_at + queue.config.retention - slot.chunk->arrived_at;
  return std::max(slot.chunk->arrived_at + std::min(wait, life_left * 9 / 10),
                  slot.hidden() ? Timestamp() : slot.hidden_until);
}

// Keeps those of a segment's `slots` that may go now, and returns when the others should be looked at.
Timestamp keep_ready(Queue& queue, std::vector<Slot*>& slots, Timestamp now) {
  Timestamp next = never;
  std::set<const Slot*> going;
  std::erase_if(slots, [&](Slot* slot) {
    const Timestamp due = replay_time(queue, *slot);
    const Slot* ahead = due > now ? nullptr : queue.backlog.window().order().ahead_of(*slot);
    const bool blocked =
        slot->hidden() || (ahead != nullptr && ahead->phase != Phase::departing && !going.contains(ahead));
    if (due > now || blocked) {
      next = std::min(next, due > now ? due : now + look_again_when_blocked);
      return true;
    }
    if (queue.config.fifo) going.insert(slot);
    return false;
  });
  // Looking once for many messages keeps a full segment from being swept for each.
  return std::max(next, now + std::clamp<Duration>(queue.config.policies.replay->backoff.base / 8, 10ms, 1s));
}

}  // namespace

void schedule_replay(Queue& queue, const Slot& slot) {
  if (const Timestamp due = replay_time(queue, slot); due != never)
    queue.replays.no_later_than(segment_of(slot.sequence), due);
}

void review_replays(Queue& queue) {
  queue.replays = {};
  if (!queue.config.policies.replay) return;
  for (const SegmentNumber number : queue.backlog.segment_numbers()) queue.replays.set(number, Timestamp());
}

Outcome<> replay(Queue& queue, Turn& turn) {
  if (next_replay(queue, turn.now) > turn.now) return {};
  Backlog& backlog = queue.backlog;
  const SegmentNumber number = *queue.replays.due(turn.now);

  // In a FIFO queue, what is ahead of a message is known only if all earlier segments are open.
  if (const auto first = backlog.closed().first(); queue.config.fifo && first && *first <= number) {
    if (backlog.open_depth_before(*first).total() >= queue.commons.limits.look_ahead) {
      queue.replays.set(number, turn.now + look_again_when_blocked);
      return {};
    }
    backlog.want(*first);
    return backlog.need(*first);
  }

  auto slots = backlog.slots_of(number);
  NIXIE_TRY(slots);
  Timestamp next = keep_ready(queue, *slots, turn.now);
  if (backlog.limit_to_step(*slots)) next = Timestamp();
  const auto held = backlog.hold_bodies(*slots);
  NIXIE_TRY(held);
  if (!slots->empty() && next != never) backlog.want(number);
  for (Slot* slot : *slots) send_anew(queue, *slot, *home_of(*slot), Errand::replay, turn);
  queue.replays.set(number, next);
  return {};
}

Timestamp next_replay(Queue& queue, Timestamp now) {
  return when_background_may_depart(queue, queue.replays.next(), now);
}

}  // namespace nixie::queue
