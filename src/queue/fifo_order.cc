#include <algorithm>
#include <map>
#include <memory>

#include <boost/unordered/unordered_flat_map.hpp>

#include "queue/delivery_order.h"
#include "queue/slot_set.h"

namespace nixie::queue {
namespace {

class FifoOrder final : public DeliveryOrder {
 public:
  void add(Slot& slot) override {
    std::unique_ptr<Group>& known = groups_[slot.group];
    if (!known) known = std::make_unique<Group>();
    Group& group = *known;
    group.slots.add(slot);
    if (&group.slots.front() == &slot) requeue(group);
  }

  void remove(Slot& slot) override {
    Group& group = *groups_.at(slot.group);
    const bool was_head = &group.slots.front() == &slot;
    group.slots.remove(slot);
    if (was_head) requeue(group);
    if (group.slots.empty()) groups_.erase(slot.group);
  }

  void change_phase(Slot& slot, Phase phase) override {
    slot.phase = phase;
    Group& group = *groups_.at(slot.group);
    if (&group.slots.front() == &slot) requeue(group);
  }

  Candidates choose(std::size_t most, Sequence horizon) override {
    while (!past_horizon_.empty() && past_horizon_.begin()->first < horizon) requeue(*past_horizon_.begin()->second);

    Candidates candidates;
    for (auto next = line_.begin(); next != line_.end() && candidates.slots.size() < most;) {
      Group& group = *(next++)->second;
      // An older message of this group may lie in a segment that is not in memory.
      if (const Sequence head = group.slots.front().sequence; head >= horizon) stand(group, past_horizon_, head);
      for (Slot& slot : group.slots) {
        if (slot.phase != Phase::visible || slot.sequence >= horizon || candidates.slots.size() == most) break;
        candidates.slots.push_back(&slot);
      }
    }
    return candidates;
  }

  Slot* ahead_of(Slot& slot) override { return groups_.at(slot.group)->slots.before(slot); }

  [[nodiscard]] std::size_t groups_in_flight() const override {
    return std::ranges::count(groups_, Phase::in_flight,
                              [](const auto& entry) { return entry.second->slots.front().phase; });
  }

 private:
  struct Group;
  using Line = std::map<std::uint64_t, Group*>;

  struct Group {
    GroupSlots slots;
    Line* line = nullptr;
    Line::iterator place;
  };

  static void leave(Group& group) {
    if (group.line != nullptr) group.line->erase(group.place);
    group.line = nullptr;
  }

  static void stand(Group& group, Line& line, std::uint64_t position) {
    leave(group);
    group.line = &line;
    group.place = line.emplace_hint(line.end(), position, &group);
  }

  // After its head has changed, a group joins the back of the line if that head is visible.
  void requeue(Group& group) {
    leave(group);
    if (!group.slots.empty() && group.slots.front().phase == Phase::visible) stand(group, line_, ++turns_);
  }

  boost::unordered_flat_map<std::uint64_t, std::unique_ptr<Group>> groups_;
  Line line_;          // by turn
  Line past_horizon_;  // by the sequence of the head
  std::uint64_t turns_ = 0;
};

}  // namespace

std::unique_ptr<DeliveryOrder> make_fifo_order() {
  return std::make_unique<FifoOrder>();
}

}  // namespace nixie::queue
