#pragma once

#include <boost/intrusive/set.hpp>

#include "queue/slot.h"

namespace nixie::queue {

// Slots ordered by one of their fields, through one of their hooks. Equal ones keep the order they were added in.
template <Slot::Hook Slot::* Hook, auto Field>
class SlotSet {
  struct Before {
    bool operator()(const Slot& a, const Slot& b) const { return a.*Field < b.*Field; }
  };
  using Set =
      boost::intrusive::multiset<Slot, boost::intrusive::member_hook<Slot, Slot::Hook, Hook>,
                                 boost::intrusive::compare<Before>, boost::intrusive::constant_time_size<false>>;

 public:
  // Constant time when the slot belongs last, as most do.
  void add(Slot& slot) { set_.insert(set_.end(), slot); }
  void remove(Slot& slot) { set_.erase(set_.iterator_to(slot)); }

  [[nodiscard]] bool empty() const { return set_.empty(); }
  [[nodiscard]] Slot& front() { return *set_.begin(); }
  [[nodiscard]] const Slot& front() const { return *set_.begin(); }
  [[nodiscard]] Slot* before(Slot& slot) { return &slot == &front() ? nullptr : &*std::prev(set_.iterator_to(slot)); }
  [[nodiscard]] auto begin() { return set_.begin(); }
  [[nodiscard]] auto end() { return set_.end(); }

 private:
  Set set_;
};

using GroupSlots = SlotSet<&Slot::in_group, &Slot::sequence>;

}  // namespace nixie::queue
