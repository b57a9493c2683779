#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "queue/browse.h"
#include "queue/catalog.h"
#include "queue/queue.h"
#include "queue/send.h"

namespace nixie::queue {

// Limits so small that a few dozen messages fill many chunks and segments, and do not fit in memory.
[[nodiscard]] Limits tiny_limits();

[[nodiscard]] Outgoing outgoing(const std::string& body, const std::string& group = {},
                                const std::string& deduplication_id = {});
[[nodiscard]] std::string body_of(const Snapshot& snapshot);

// A map as a store.
[[nodiscard]] std::vector<Record> records_in(const std::map<Key, Bytes>& records, const KeyRange& range);
void apply_changes(const Changes& changes, std::map<Key, Bytes>& records);

// A catalog on a map of records, driven without a shard: reads and commits happen on the spot.
class TestCatalog {
 public:
  explicit TestCatalog(const Limits& limits, std::map<Key, Bytes> records = {},
                       Timestamp start = from_epoch_millis(1'800'000'000'000));

  Timestamp now;
  bool reload_after_each_commit = false;

  // Adds annexes, now and to each catalog that is loaded later.
  void furnish(std::function<void(Catalog&)> add_annexes);

  // Throws if the queue is refused.
  void create(const QueueName& name, const StringMap& attributes = {}, const StringMap& tags = {});

  // Calls `work(queue, turn)` until it needs no more reads.
  template <class Work, class Value = typename std::invoke_result_t<Work, Queue&, Turn&>::value_type>
  aws::Result<Value> on(const QueueName& name, Work work) {
    Turn turn{.now = now};
    for (std::vector<Bytes> held;;) {
      Outcome<Value> outcome = work(*catalog_->find(name), turn);
      if constexpr (std::is_void_v<Value>) {
        if (outcome) return {};
      } else {
        if (outcome) return std::move(*outcome);
      }
      if (auto* error = std::get_if<aws::Error>(&outcome.error())) return std::unexpected(std::move(*error));
      held = supply(std::get<Need>(std::move(outcome.error())));
    }
  }

  void commit();

  // Commits, carries parcels and does upkeep until nothing is left to do.
  void settle();

  // Every message of a queue, read by another catalog that loads the records, so that this one is not disturbed.
  [[nodiscard]] std::vector<Browsed> list(const QueueName& name) const;

  [[nodiscard]] Catalog& catalog() { return *catalog_; }
  [[nodiscard]] const std::map<Key, Bytes>& records() const { return records_; }

 private:
  void load();
  void store_open_batch();
  [[nodiscard]] std::vector<Bytes> supply(Need need);

  Limits limits_;
  std::function<void(Catalog&)> furnish_ = [](Catalog&) {};
  std::map<Key, Bytes> records_;
  std::unique_ptr<Catalog> catalog_;
};

}  // namespace nixie::queue
