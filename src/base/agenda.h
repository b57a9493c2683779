#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>

#include "base/time.h"

namespace nixie {

// When each of some things next needs attention. `never` is the same as absent.
template <class Id>
class Agenda {
 public:
  void set(const Id& id, Timestamp time) {
    if (const auto found = times_.find(id); found != times_.end()) {
      order_.erase({found->second, id});
      times_.erase(found);
    }
    if (time == never) return;
    times_.emplace(id, time);
    order_.emplace(time, id);
  }

  void no_later_than(const Id& id, Timestamp time) {
    const auto found = times_.find(id);
    if (found == times_.end() || time < found->second) set(id, time);
  }

  [[nodiscard]] bool contains(const Id& id) const { return times_.contains(id); }
  [[nodiscard]] Timestamp next() const { return order_.empty() ? never : order_.begin()->first; }

  // The earliest entry, if its time has come. It stays until it is set again.
  [[nodiscard]] std::optional<Id> due(Timestamp now) const {
    return !order_.empty() && next() <= now ? std::optional(order_.begin()->second) : std::nullopt;
  }

 private:
  std::map<Id, Timestamp> times_;
  std::set<std::pair<Timestamp, Id>> order_;
};

}  // namespace nixie
