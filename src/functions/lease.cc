#include "functions/lease.h"

#include "queue/queue.h"

namespace nixie::functions {

queue::Outcome<queue::Slot*> Lease::find_in(queue::Queue& queue) const {
  auto found = queue.backlog.find(sequence);
  const queue::Slot* slot = found.value_or(nullptr);
  if (slot != nullptr && (slot->receive_count != delivery || slot->phase == queue::Phase::departing)) return nullptr;
  return found;
}

void note_failure(queue::Queue& queue, queue::Slot& slot, std::string_view error) {
  queue.backlog.note_error(slot, slot.receive_count, error);
}

}  // namespace nixie::functions
