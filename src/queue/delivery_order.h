#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "queue/slot.h"

namespace nixie::queue {

struct Candidates {
  std::vector<Slot*> slots;
  bool noisy = false;  // some are of a group that has messages in flight, so a quiet group's should come first
};

// Decides which of the messages in memory a receive takes next.
class DeliveryOrder {
 public:
  virtual ~DeliveryOrder() = default;

  virtual void add(Slot& slot) = 0;
  virtual void remove(Slot& slot) = 0;
  virtual void change_phase(Slot& slot, Phase phase) = 0;

  // Up to `most` visible messages. From `horizon` on, some of the queue's messages are not in memory.
  [[nodiscard]] virtual Candidates choose(std::size_t most, Sequence horizon) = 0;

  // The message in memory that must leave the queue before `slot` may, if any.
  [[nodiscard]] virtual Slot* ahead_of(Slot& slot) = 0;

  // It looks at every group.
  [[nodiscard]] virtual std::size_t groups_in_flight() const = 0;
};

// Standard queues: oldest first, among the groups with the fewest messages in flight.
[[nodiscard]] std::unique_ptr<DeliveryOrder> make_fair_order();

// FIFO queues: ready groups stand in a line, and each gives the run of visible messages at its head.
[[nodiscard]] std::unique_ptr<DeliveryOrder> make_fifo_order();

}  // namespace nixie::queue
