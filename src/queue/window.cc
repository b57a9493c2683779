#include "queue/window.h"

#include "queue/slot_set.h"

namespace nixie::queue {

struct Window::Timers : SlotSet<&Slot::in_timers, &Slot::hidden_until> {};

Window::Window(bool fifo, std::size_t& shared_bytes)
    : order_(fifo ? make_fifo_order() : make_fair_order()),
      timers_(std::make_unique<Timers>()),
      shared_bytes_(shared_bytes) {}

Window::~Window() = default;

void Window::add(Slot& slot) {
  shared_bytes_ += slot.memory_bytes();
  order_->add(slot);
  enter_phase(slot);
}

void Window::remove(Slot& slot) {
  shared_bytes_ -= slot.memory_bytes();
  order_->remove(slot);
  leave_phase(slot);
}

void Window::change_phase(Slot& slot, Phase phase, Timestamp hidden_until) {
  leave_phase(slot);
  slot.hidden_until = hidden_until;
  order_->change_phase(slot, phase);
  enter_phase(slot);
}

void Window::resize(const Slot& slot, std::size_t bytes_before) {
  shared_bytes_ += slot.memory_bytes() - bytes_before;
}

Slot* Window::first_to_wake() {
  return timers_->empty() ? nullptr : &timers_->front();
}

void Window::enter_phase(Slot& slot) {
  ++by_phase_[std::to_underlying(slot.phase)];
  ++slot.chunk->segment->by_phase[std::to_underlying(slot.phase)];
  if (slot.hidden()) timers_->add(slot);
}

void Window::leave_phase(Slot& slot) {
  --by_phase_[std::to_underlying(slot.phase)];
  --slot.chunk->segment->by_phase[std::to_underlying(slot.phase)];
  if (slot.hidden()) timers_->remove(slot);
}

}  // namespace nixie::queue
