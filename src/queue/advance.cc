#include "queue/advance.h"

#include "base/digest.h"
#include "queue/departure.h"
#include "queue/expiry.h"

namespace nixie::queue {
namespace {

// Nothing is stored: the jitter is a hash, so a reload comes to the same result.
void wake(Queue& queue, Slot& slot) {
  const auto& retry = queue.config.policies.retry;
  if (slot.phase != Phase::in_flight || !retry || is_exhausted(queue, slot)) {
    return queue.backlog.window().change_phase(slot, Phase::visible);
  }
  const std::uint64_t random = hash64(slot.sequence, std::to_underlying(queue.id) + slot.receive_count);
  const Timestamp due = slot.hidden_until + retry->delay(slot.receive_count - 1, random);
  queue.backlog.window().change_phase(slot, Phase::delayed, due);
}

}  // namespace

void advance(Queue& queue, Timestamp now) {
  queue.counters.touch();
  Window& window = queue.backlog.window();
  for (Slot* slot = nullptr; (slot = window.first_to_wake()) != nullptr && slot->hidden_until <= now;)
    wake(queue, *slot);
  delete_expired_in_memory(queue, now);
}

Depth depth_of(Queue& queue, Timestamp now) {
  advance(queue, now);
  return queue.backlog.depth(now);
}

}  // namespace nixie::queue
