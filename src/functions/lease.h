#pragma once

#include <cstdint>
#include <string_view>

#include "queue/outcome.h"
#include "queue/slot.h"

namespace nixie::functions {

// One delivery of a message to a function.
struct Lease {
  queue::Sequence sequence = 0;
  std::uint32_t delivery = 0;  // its receive count

  explicit Lease(const queue::Snapshot& received) : sequence(received.sequence), delivery(received.receive_count) {}

  // Null if the message has gone, is on its way out, or has been delivered again.
  [[nodiscard]] queue::Outcome<queue::Slot*> find_in(queue::Queue& queue) const;
};

// Against the latest delivery. The caller then updates the slot, which stores it.
void note_failure(queue::Queue& queue, queue::Slot& slot, std::string_view error);

}  // namespace nixie::functions
