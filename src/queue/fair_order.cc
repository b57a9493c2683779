#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "queue/delivery_order.h"
#include "queue/slot_set.h"

namespace nixie::queue {
namespace {

class FairOrder final : public DeliveryOrder {
 public:
  void add(Slot& slot) override {
    update(slot, [&](Group& group) { group.add(slot); });
  }

  void remove(Slot& slot) override {
    update(slot, [&](Group& group) { group.remove(slot); });
  }

  void change_phase(Slot& slot, Phase phase) override {
    update(slot, [&](Group& group) {
      group.remove(slot);
      slot.phase = phase;
      group.add(slot);
    });
  }

  Candidates choose(std::size_t most, Sequence /*horizon*/) override {
    std::vector<std::pair<Rank, Slot*>> ranked;
    ranked.reserve(most);
    const auto offer = [&](Group& group) {
      const std::size_t limit = ranked.size() + most;
      for (auto slot = group.visible.begin(); slot != group.visible.end() && ranked.size() < limit; ++slot) {
        ranked.emplace_back(Rank{group.in_flight, slot->sequence}, &*slot);
      }
    };
    offer(ungrouped_);
    std::size_t offered = 0;
    for (auto entry = ready_.begin(); entry != ready_.end() && offered < most; ++entry, ++offered)
      offer(*entry->second);

    std::ranges::sort(ranked);
    ranked.resize(std::min(most, ranked.size()));
    Candidates candidates{.noisy = !ranked.empty() && ranked.back().first.first > 0};
    candidates.slots.reserve(ranked.size());
    for (const auto& entry : ranked) candidates.slots.push_back(entry.second);
    return candidates;
  }

  Slot* ahead_of(Slot& /*slot*/) override { return nullptr; }

  [[nodiscard]] std::size_t groups_in_flight() const override {
    return std::ranges::count_if(groups_, [](const auto& entry) { return entry.second.in_flight > 0; });
  }

 private:
  // Messages in flight, then age.
  using Rank = std::pair<std::size_t, Sequence>;

  struct Group {
    GroupSlots visible;
    std::size_t in_flight = 0;

    // A message without a group is a tenant of its own, so it never counts against the others.
    void add(Slot& slot) {
      if (slot.phase == Phase::visible) visible.add(slot);
      if (slot.phase == Phase::in_flight && slot.group != 0) ++in_flight;
    }
    void remove(Slot& slot) {
      if (slot.phase == Phase::visible) visible.remove(slot);
      if (slot.phase == Phase::in_flight && slot.group != 0) --in_flight;
    }
    [[nodiscard]] Rank rank() const { return {in_flight, visible.front().sequence}; }
  };

  void update(const Slot& slot, auto change) {
    if (slot.group == 0) return change(ungrouped_);
    Group& group = groups_[slot.group];
    if (!group.visible.empty()) ready_.erase(group.rank());
    change(group);
    if (!group.visible.empty()) {
      ready_.emplace(group.rank(), &group);
    } else if (group.in_flight == 0) {
      groups_.erase(slot.group);
    }
  }

  Group ungrouped_;
  std::unordered_map<std::uint64_t, Group> groups_;
  std::map<Rank, Group*> ready_;
};

}  // namespace

std::unique_ptr<DeliveryOrder> make_fair_order() {
  return std::make_unique<FairOrder>();
}

}  // namespace nixie::queue
