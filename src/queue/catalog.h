#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string_view>
#include <typeinfo>
#include <unordered_map>
#include <vector>

#include "queue/annex.h"
#include "queue/commons.h"
#include "queue/config.h"
#include "queue/records.h"

namespace nixie::queue {

// Everything that one shard owns: its queues, its annexes and both ends of their transfers. Like all of this folder it
// has no clock, socket or thread: time is an argument, and what must be stored collects in one open batch.
// Not thread-safe.
class Catalog {
 public:
  explicit Catalog(const Limits& limits);
  ~Catalog();

  // Before `load`. An annex is made from the catalog that it belongs to.
  template <class Kind>
  void add_annex() {
    annexes_.push_back(std::make_unique<Kind>(*this));
  }

  // It must have been added.
  template <class Kind>
  [[nodiscard]] Kind& annex() {
    for (const auto& annex : annexes_) {
      if (auto* found = dynamic_cast<Kind*>(annex.get())) return *found;
    }
    throw std::bad_cast();
  }

  [[nodiscard]] Timestamp next_annex_upkeep() const;
  void keep_up_annexes(Timestamp now);

  // Fills a new catalog from the store. Throws DamagedRecord.
  void load(const Scan& scan);

  // See Backlog::skip_past.
  void skip_past(Timestamp now);

  // Null if there is none. A queue that was looked up is flushed with the open batch.
  [[nodiscard]] Queue* find(const QueueName& name);
  [[nodiscard]] Queue* find(QueueId id);

  // In name order, the queues whose ARN starts with `prefix` and sorts after `after`, until `visit` returns false.
  void for_each(std::string_view prefix, std::string_view after, const std::function<bool(const Queue&)>& visit) const;

  // A queue that differs from `name` only in its region; null if none is found among the first few regions.
  [[nodiscard]] const Queue* find_in_other_region(const QueueName& name) const;

  // The name must be free.
  [[nodiscard]] aws::Result<> create(QueueId id, const QueueName& name, QueueConfig config, Timestamp now);
  void erase(Queue& queue, Timestamp now);

  // Erases every queue, and frees the names at once.
  void clear(Timestamp now);

  // The target's side of a transfer. A repeated shipment changes nothing, however late it comes.
  [[nodiscard]] Receipt accept(const Shipment& shipment, Timestamp now, std::any prepared = {});

  // What a shard does before `accept`, so that it holds up no other work.
  [[nodiscard]] Outcome<> prepare(const Shipment& shipment, Turn& turn);

  // The source's side.
  void settle(const LaneKey& lane, Receipt receipt, Timestamp now);

  // Closes segments until the windows fit their budget, largest window first, sparing the queues that `spare` names.
  // Returns the queues that gave memory back.
  std::vector<QueueId> relieve_memory(const std::function<bool(QueueId)>& spare);

  // The queues that were looked up since the last call.
  [[nodiscard]] std::vector<QueueId> take_used();
  [[nodiscard]] bool any_used() const { return !used_.empty(); }
  void mark_used(QueueId id) { used_.insert(id); }

  // Ends the open batch and starts the next. A batch that changes anything stores `now` as the time mark.
  [[nodiscard]] Changes take_changes(Timestamp now);
  [[nodiscard]] Timestamp time_mark() const { return time_mark_; }

  [[nodiscard]] Commons& commons() { return commons_; }

 private:
  Queue& add(QueueId id, const QueueName& name, QueueConfig config);
  Queue* use(Queue& queue);
  [[nodiscard]] Queue& owner_of(const Record& record);
  void store_time_mark(Timestamp now);

  Commons commons_;
  std::map<std::string, std::unique_ptr<Queue>, std::less<>> by_arn_;
  std::unordered_map<QueueId, Queue*> by_id_;
  std::set<QueueId> used_;
  std::set<QueueId> unflushed_;
  std::map<LaneKey, Receipt> watermarks_;
  std::uint64_t closed_lanes_ = 0;
  std::map<QueueName, Timestamp> recently_deleted_;
  Timestamp time_mark_;
  std::vector<std::unique_ptr<Annex>> annexes_;
};

}  // namespace nixie::queue
