#include "queue/test_catalog.h"

#include <algorithm>

#include "base/digest.h"
#include "queue/upkeep.h"

namespace nixie::queue {

Limits tiny_limits() {
  return {.segment_messages = 5,
          .chunk_messages = 3,
          .window_bytes = 12 * sizeof(Slot),
          .body_cache_bytes = 600,
          .keep_arrivals = 6,
          .visited_segments = 1,
          .step_bytes = 300};
}

Outgoing outgoing(const std::string& body, const std::string& group, const std::string& deduplication_id) {
  return {Content{.group_id = group, .deduplication_id = deduplication_id, .body_md5 = md5(body).view(), .body = body}
              .encode(),
          body.size()};
}

std::string body_of(const Snapshot& snapshot) {
  return std::string(Content::decode(snapshot.message().content).body);
}

TestCatalog::TestCatalog(const Limits& limits, std::map<Key, Bytes> records, Timestamp start)
    : now(start), limits_(limits), records_(std::move(records)) {
  load();
}

void TestCatalog::furnish(std::function<void(Catalog&)> add_annexes) {
  furnish_ = std::move(add_annexes);
  load();
}

void TestCatalog::load() {
  catalog_ = std::make_unique<Catalog>(limits_);
  furnish_(*catalog_);
  catalog_->load(
      [&](const KeyRange& range, const auto& visit) { std::ranges::for_each(records_in(records_, range), visit); });
}

void TestCatalog::create(const QueueName& name, const StringMap& attributes, const StringMap& tags) {
  const QueueId id{hash64(name.arn(), epoch_millis(now))};
  if (!catalog_->create(id, name, new_config(name, attributes, tags, false).value(), now))
    throw std::runtime_error("refused");
}

std::vector<Record> records_in(const std::map<Key, Bytes>& records, const KeyRange& range) {
  std::vector<Record> found;
  const auto end = records.lower_bound({range.family, range.limit});
  for (auto next = records.lower_bound({range.family, range.first}); next != end; ++next) {
    found.push_back({next->first.bytes, next->second});
  }
  return found;
}

std::vector<Bytes> TestCatalog::supply(Need need) {
  if (need.after_batch >= catalog_->commons().batch) store_open_batch();
  Backlog& backlog = catalog_->find(need.queue)->backlog;
  if (need.segment)
    backlog.supply_segment(*need.segment, records_in(records_, chunk_states_of(need.queue, *need.segment)));
  for (const Sequence chunk : need.chunks) {
    backlog.supply_bodies(
        chunk, need.held.emplace_back(share(*records_.at(key_of(RecordType::chunk_bodies, need.queue, chunk)))));
  }
  return std::move(need.held);
}

void apply_changes(const Changes& changes, std::map<Key, Bytes>& records) {
  for (const auto& [kind, key, value, limit] : changes) {
    // A copy, so that the records do not keep the cache's bodies alive.
    if (kind == Changes::Kind::put) records[key] = share(*value);
    if (kind == Changes::Kind::erase) records.erase(key);
    if (kind == Changes::Kind::erase_range)
      records.erase(records.lower_bound(key), records.lower_bound({key.family, limit}));
  }
}

void TestCatalog::store_open_batch() {
  apply_changes(catalog_->take_changes(now), records_);
}

void TestCatalog::commit() {
  for (const QueueId id : catalog_->take_used()) {
    if (Queue* queue = catalog_->find(id)) queue->backlog.trim(false);
  }
  catalog_->relieve_memory([](QueueId) { return false; });
  store_open_batch();
  if (reload_after_each_commit) load();
}

void TestCatalog::settle() {
  for (bool busy = true; busy;) {
    commit();
    // A reload between the two ends would have to start the shipment again: the simulator does that.
    const auto shipments = catalog_->commons().outbox.take_shipments(catalog_->commons().batch - 1);
    for (const Shipment& shipment : shipments) catalog_->settle(shipment.lane, catalog_->accept(shipment, now), now);
    busy = !shipments.empty();
    std::vector<QueueName> names;
    catalog_->for_each("", "", [&](const Queue& queue) { return names.push_back(queue.name), true; });
    for (const QueueName& name : names) {
      while (next_upkeep(*catalog_->find(name), now) <= now) (void)on(name, upkeep);
    }
    busy |= !catalog_->commons().outbox.idle();
  }
  commit();
}

std::vector<Browsed> TestCatalog::list(const QueueName& name) const {
  TestCatalog copy(Limits(), records_, now);
  std::vector<Browsed> all;
  std::optional<BrowseCursor> cursor;
  do {
    const auto read = [&](Queue& queue, Turn&) {
      return browse(queue, cursor, 4, {Phase::visible, Phase::delayed, Phase::in_flight}, now);
    };
    const BrowsePage page = copy.on(name, read).value();
    all.insert(all.end(), page.messages.begin(), page.messages.end());
    cursor = page.rest;
  } while (cursor);
  return all;
}

}  // namespace nixie::queue
