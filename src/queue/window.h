#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <utility>

#include "queue/delivery_order.h"
#include "queue/slot.h"

namespace nixie::queue {

// Indexes the slots of a queue that are in memory: how many are in each phase, which is delivered next, and which
// stops being hidden next. It neither owns them nor stores anything.
class Window {
 public:
  // `shared_bytes` counts the memory of all the shard's windows.
  Window(bool fifo, std::size_t& shared_bytes);
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  void add(Slot& slot);
  void remove(Slot& slot);
  void change_phase(Slot& slot, Phase phase, Timestamp hidden_until = {});

  // Accounts for a change to the history of a slot that used to take `bytes_before`.
  void resize(const Slot& slot, std::size_t bytes_before);

  // The hidden slot whose time comes first; null if there is none.
  [[nodiscard]] Slot* first_to_wake();

  [[nodiscard]] DeliveryOrder& order() { return *order_; }
  [[nodiscard]] std::size_t count(Phase phase) const { return by_phase_[std::to_underlying(phase)]; }
  [[nodiscard]] std::size_t size() const { return by_phase_[0] + by_phase_[1] + by_phase_[2] + by_phase_[3]; }

 private:
  struct Timers;

  void enter_phase(Slot& slot);
  void leave_phase(Slot& slot);

  std::unique_ptr<DeliveryOrder> order_;
  std::unique_ptr<Timers> timers_;
  std::array<std::size_t, 4> by_phase_{};
  std::size_t& shared_bytes_;
};

}  // namespace nixie::queue
