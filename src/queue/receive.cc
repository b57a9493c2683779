#include "queue/receive.h"

#include <algorithm>

#include "queue/advance.h"
#include "queue/departure.h"
#include "queue/queue.h"

namespace nixie::queue {
namespace {

// The closed segment that could improve on `candidates`, if it is worth opening.
std::optional<SegmentNumber> segment_to_open(Queue& queue, const Candidates& candidates, std::size_t most,
                                             Timestamp now) {
  Backlog& backlog = queue.backlog;
  const std::size_t look_ahead = queue.commons.limits.look_ahead;
  const bool few = candidates.slots.size() < most;
  if (queue.config.fifo) {
    const auto next = backlog.closed().first();
    if (!next || !few) return std::nullopt;
    return backlog.window().size() < look_ahead || backlog.open_depth_before(*next).total() < look_ahead ? next
                                                                                                         : std::nullopt;
  }
  const auto next = backlog.closed().first_awake(now);
  if (!next) return std::nullopt;
  const bool overtaking =
      std::ranges::any_of(candidates.slots, [&](const Slot* slot) { return segment_of(slot->sequence) > *next; });
  if (!few && !overtaking && !candidates.noisy) return std::nullopt;
  return backlog.window().size() < look_ahead || backlog.open_depth_before(*next).visible < look_ahead ? next
                                                                                                       : std::nullopt;
}

Outcome<std::vector<Slot*>> choose(Queue& queue, std::size_t most, Timestamp now) {
  Backlog& backlog = queue.backlog;
  const auto first_closed = backlog.closed().first();
  Candidates candidates = backlog.window().order().choose(most, first_closed ? start_of(*first_closed) : backlog.end());
  if (const auto number = segment_to_open(queue, candidates, most, now)) {
    backlog.want(*number);
    return backlog.need(*number);
  }
  return std::move(candidates.slots);
}

Snapshot lease(Queue& queue, Slot& slot, const ReceiveOptions& options, Timestamp now) {
  queue.counters.note(Measure::received);
  slot.chunk->segment->wanted = true;
  queue.backlog.update(slot, Phase::in_flight,
                       now + options.visibility_timeout.value_or(queue.config.visibility_timeout));
  return Backlog::snapshot(slot);
}

// What an earlier receive with the same attempt id returned; empty if any of it has since been touched.
Outcome<std::vector<Snapshot>> repeat_attempt(Queue& queue, const ReceiveOptions& options, Timestamp now) {
  std::vector<Snapshot> repeated;
  const auto* leases = queue.receive_attempts.find(options.attempt_id, now);
  if (leases == nullptr) return repeated;
  std::vector<Slot*> slots;
  for (const auto& [sequence, receive_count] : *leases) {
    const auto found = queue.backlog.find(sequence);
    if (!found) queue.backlog.want(segment_of(sequence));
    NIXIE_TRY(found);
    Slot* slot = *found;
    if (slot == nullptr || slot->receive_count != receive_count || slot->visibility_changed ||
        slot->phase == Phase::departing) {
      return repeated;
    }
    slots.push_back(slot);
  }
  const auto held = queue.backlog.hold_bodies(slots);
  NIXIE_TRY(held);
  for (Slot* slot : slots) repeated.push_back(lease(queue, *slot, options, now));
  return repeated;
}

// Delivers or dead-letters one round of candidates. Returns how many bytes of messages it dead-lettered.
Outcome<std::size_t> take(Queue& queue, std::size_t most, const ReceiveOptions& options, Turn& turn,
                          std::vector<Snapshot>& delivered) {
  const auto slots = choose(queue, most, turn.now);
  NIXIE_TRY(slots);
  const auto held = queue.backlog.hold_bodies(*slots);
  NIXIE_TRY(held);

  const std::size_t bytes_before = queue.commons.outbox.bytes();
  for (Slot* slot : *slots) {
    // In a FIFO group, a message follows the one ahead of it or waits.
    const Phase destined = is_exhausted(queue, *slot) ? Phase::departing : Phase::in_flight;
    const Slot* ahead = queue.backlog.window().order().ahead_of(*slot);
    if (ahead != nullptr && ahead->phase != destined) continue;
    if (destined == Phase::in_flight) {
      const std::size_t size_before = slot->memory_bytes();
      slot->note_delivery(turn.now);
      queue.backlog.window().resize(*slot, size_before);
      delivered.push_back(lease(queue, *slot, options, turn.now));
    } else if (has_room_to_depart(queue)) {
      dead_letter(queue, *slot, DeathReason::max_receives, turn);
    }
  }
  return queue.commons.outbox.bytes() - bytes_before;
}

Outcome<std::vector<Snapshot>> deliver(Queue& queue, const ReceiveOptions& options, Turn& turn) {
  const Limits& limits = queue.commons.limits;
  const std::size_t in_flight = queue.backlog.depth(turn.now).in_flight;
  if (in_flight >= limits.in_flight && !queue.config.fifo) {
    return aws::error(aws::Code::over_limit, "The queue {} has {} messages in flight, which is the limit.",
                      queue.name.name(), limits.in_flight);
  }
  const std::size_t most = std::min(options.max_messages, limits.in_flight - std::min(in_flight, limits.in_flight));
  std::vector<Snapshot> delivered;
  delivered.reserve(most);
  for (std::size_t moved = 0; delivered.size() < most && moved < limits.step_bytes;) {
    const auto bytes = take(queue, most - delivered.size(), options, turn, delivered);
    if (delivered.empty()) NIXIE_TRY(bytes);
    if (bytes.value_or(0) == 0) break;
    moved += *bytes;
  }
  return delivered;
}

}  // namespace

Outcome<std::vector<Snapshot>> receive(Queue& queue, const ReceiveOptions& options, Turn& turn) {
  advance(queue, turn.now);
  if (options.attempt_id.empty()) return deliver(queue, options, turn);

  if (auto repeated = repeat_attempt(queue, options, turn.now); !repeated || !repeated->empty()) return repeated;
  if (queue.receive_attempts.size() >= queue.commons.limits.receive_attempt_ids) {
    return aws::error(aws::Code::request_throttled,
                      "The queue {} has seen {} ReceiveRequestAttemptIds in five minutes, which is the limit.",
                      queue.name.name(), queue.commons.limits.receive_attempt_ids);
  }
  auto delivered = deliver(queue, options, turn);
  if (!delivered || delivered->empty()) return delivered;
  std::vector<ReceiveAttempts::Lease> leases;
  for (const Snapshot& message : *delivered) leases.push_back({message.sequence, message.receive_count});
  queue.receive_attempts.remember(options.attempt_id, std::move(leases), turn.now);
  return delivered;
}

Timestamp next_wake(Queue& queue, Timestamp now) {
  advance(queue, now);
  ClosedSegments& closed = queue.backlog.closed();
  (void)closed.first_awake(now);
  const Slot* first = queue.backlog.window().first_to_wake();
  return std::min(closed.next_wake(), first != nullptr ? first->hidden_until : never);
}

}  // namespace nixie::queue
