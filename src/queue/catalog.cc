#include "queue/catalog.h"

#include <algorithm>

#include "queue/management.h"
#include "queue/moving.h"
#include "queue/queue.h"
#include "queue/replay.h"
#include "queue/send.h"
#include "queue/settlement.h"

namespace nixie::queue {
namespace {

using namespace std::chrono_literals;

constexpr Duration name_quarantine = 60s;

Key watermark_key(const LaneKey& lane) {
  return key_of(RecordType::watermark, lane.source, 0, lane.target.arn());
}

// False if any notification was too large.
bool unpack(std::span<const Bytes> parcels, Queue& target, Timestamp now) {
  bool all_fit = true;
  for (const Bytes& parcel : parcels) {
    ParcelContents contents = ParcelContents::decode(*parcel);
    for (Traveller& traveller : contents.travellers) {
      if (contents.errand == Errand::notification) {
        all_fit &= notify(target, std::move(traveller.message), now);
      } else {
        arrive(target, std::move(traveller), now);
      }
    }
  }
  return all_fit;
}

}  // namespace

Catalog::Catalog(const Limits& limits) : commons_(limits) {}

Catalog::~Catalog() = default;

void Catalog::load(const Scan& scan) {
  const auto each = [&](RecordType type, const std::function<void(const Record&)>& visit) {
    scan(range_of(type), visit);
  };
  each(RecordType::time_mark, [&](const Record& record) {
    ByteReader in = read_record(*record.value);
    time_mark_ = in.time();
    closed_lanes_ = in.number();
  });
  each(RecordType::queue, [&](const Record& record) {
    ByteReader in = read_record(*record.value);
    const QueueName name = stored_queue_name(in.text());
    add(fields_of(record.key).queue, name, QueueConfig::read(in));
  });
  each(RecordType::cursor, [&](const Record& record) { owner_of(record).backlog.restore_cursor(record); });
  each(RecordType::segment, [&](const Record& record) { owner_of(record).backlog.restore_segment(record, scan); });
  each(RecordType::receive_attempt, [&](const Record& record) { owner_of(record).receive_attempts.restore(record); });
  each(RecordType::origin, [&](const Record& record) { owner_of(record).origins.restore(record); });
  each(RecordType::move_tasks, [&](const Record& record) { restore_move_tasks(owner_of(record), record); });
  for (const auto& annex : annexes_) annex->load(scan);
  const auto is_annexed = [&](const Record& record) {
    return std::ranges::any_of(annexes_, [&](const auto& annex) { return annex->owns(fields_of(record.key).queue); });
  };
  each(RecordType::deduplication, [&](const Record& record) {
    if (!is_annexed(record)) owner_of(record).deduplication.restore(record);
  });
  each(RecordType::lane, [&](const Record& record) {
    commons_.outbox.restore_lane(record, by_id_.contains(fields_of(record.key).queue) || is_annexed(record));
  });
  each(RecordType::parcel, [&](const Record& record) { commons_.outbox.restore_parcel(record); });
  each(RecordType::watermark, [&](const Record& record) {
    const KeyFields key = fields_of(record.key);
    ByteReader in = read_record(*record.value);
    watermarks_[{key.queue, stored_queue_name(key.text)}] = {in.number(), in.flag(), in.done() ? 0 : in.number()};
  });
  for (auto& [arn, queue] : by_arn_) review_replays(*queue);
}

void Catalog::skip_past(Timestamp now) {
  for (auto& [arn, queue] : by_arn_) queue->backlog.skip_past(now);
}

Timestamp Catalog::next_annex_upkeep() const {
  Timestamp next = never;
  for (const auto& annex : annexes_) next = std::min(next, annex->next_upkeep());
  return next;
}

void Catalog::keep_up_annexes(Timestamp now) {
  for (const auto& annex : annexes_) {
    if (Turn turn{now}; annex->next_upkeep() <= now) annex->upkeep(turn);
  }
}

Queue& Catalog::owner_of(const Record& record) {
  const auto found = by_id_.find(fields_of(record.key).queue);
  if (found == by_id_.end()) throw DamagedRecord("a record belongs to no queue");
  return *found->second;
}

Queue& Catalog::add(QueueId id, const QueueName& name, QueueConfig config) {
  Queue& queue = *(by_arn_[name.arn()] = std::make_unique<Queue>(id, name, std::move(config), commons_));
  by_id_[id] = &queue;
  return *use(queue);
}

Queue* Catalog::use(Queue& queue) {
  used_.insert(queue.id);
  unflushed_.insert(queue.id);
  return &queue;
}

Queue* Catalog::find(const QueueName& name) {
  const auto found = by_arn_.find(name.arn());
  return found == by_arn_.end() ? nullptr : use(*found->second);
}

Queue* Catalog::find(QueueId id) {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : use(*found->second);
}

void Catalog::for_each(std::string_view prefix, std::string_view after,
                       const std::function<bool(const Queue&)>& visit) const {
  auto next = after < prefix ? by_arn_.lower_bound(prefix) : by_arn_.upper_bound(after);
  while (next != by_arn_.end() && next->first.starts_with(prefix) && visit(*next->second)) ++next;
}

const Queue* Catalog::find_in_other_region(const QueueName& name) const {
  auto next = by_arn_.begin();
  for (int regions = 0; regions < 128 && next != by_arn_.end(); ++regions) {
    const QueueName& first = next->second->name;
    const std::string_view region = first.region();
    const auto found = by_arn_.find(QueueName(region, name.account(), name.name()).arn());
    if (found != by_arn_.end() && region != name.region()) return found->second.get();
    next = by_arn_.upper_bound(first.arn().substr(0, first.account().data() - first.arn().data()) + '\xff');
  }
  return nullptr;
}

aws::Result<> Catalog::create(QueueId id, const QueueName& name, QueueConfig config, Timestamp now) {
  std::erase_if(recently_deleted_, [&](const auto& entry) { return entry.second + name_quarantine <= now; });
  if (recently_deleted_.contains(name)) {
    return aws::error(
        aws::Code::queue_deleted_recently,
        "You must wait 60 seconds after deleting a queue before you can create another with the same name.");
  }
  if (by_arn_.size() >= commons_.limits.queues) {
    return aws::error(aws::Code::over_limit, "The server has {} queues, which is the limit.", commons_.limits.queues);
  }
  config.created_at = config.modified_at = now;
  reconfigure(add(id, name, config), config, now);
  return {};
}

void Catalog::erase(Queue& queue, Timestamp now) {
  clear_messages(queue, now);
  for (const auto type : {RecordType::queue, RecordType::cursor, RecordType::move_tasks}) {
    commons_.changes.erase(key_of(type, queue.id));
  }
  commons_.outbox.retire(queue.id);
  if (commons_.limits.strict && !queue.name.is_hidden()) recently_deleted_[queue.name] = now;
  by_id_.erase(queue.id);
  by_arn_.erase(by_arn_.find(queue.name.arn()));
}

void Catalog::clear(Timestamp now) {
  for (const auto& annex : annexes_) annex->clear(now);
  while (!by_arn_.empty()) erase(*use(*by_arn_.begin()->second), now);
  recently_deleted_.clear();
}

Outcome<> Catalog::prepare(const Shipment& shipment, Turn& turn) {
  if (!shipment.lane.target.is_hidden()) return {};
  for (const auto& annex : annexes_) NIXIE_TRY(annex->prepare(shipment.lane.target, shipment.parcels, turn));
  return {};
}

Receipt Catalog::accept(const Shipment& shipment, Timestamp now, std::any prepared) {
  if (shipment.parcels.empty()) {
    watermarks_.erase(shipment.lane);
    commons_.changes.erase(watermark_key(shipment.lane));
    ++closed_lanes_;
    store_time_mark(now);
    return {};
  }
  Receipt& watermark = watermarks_.try_emplace(shipment.lane, Receipt{.pass = closed_lanes_}).first->second;
  // An unknown lane is new or has closed. If it has closed, every pass that it ever had is less than this one.
  if (watermark.through == 0 && shipment.pass != watermark.pass) return watermark;
  if (shipment.first <= watermark.through) return watermark;

  // A refusal is stored too: the source takes the messages back, so a late copy of them must not land.
  const QueueName& name = shipment.lane.target;
  watermark = {.through = shipment.first + shipment.parcels.size() - 1};
  if (name.is_hidden()) {
    Turn turn{.now = now, .prepared = std::move(prepared)};
    const auto takes = [&](const auto& annex) { return annex->accept(name, shipment.parcels, turn); };
    watermark.landed = std::ranges::any_of(annexes_, takes);
  } else if (Queue* target = find(name)) {
    watermark.landed = true;
    if (!unpack(shipment.parcels, *target, now)) watermark.size_limit = target->config.max_message_bytes;
  }
  std::string record = new_record();
  ByteWriter out(record);
  out.number(watermark.through).flag(watermark.landed);
  if (watermark.size_limit > 0) out.number(watermark.size_limit);
  commons_.changes.put(watermark_key(shipment.lane), std::move(record));
  return watermark;
}

void Catalog::settle(const LaneKey& lane, Receipt receipt, Timestamp now) {
  Queue* source = find(lane.source);
  commons_.outbox.settle(lane, receipt, [&](const Outbox::Parcel& parcel) {
    if (source != nullptr) return finish_departure(*source, parcel, now);
    for (const auto& annex : annexes_) annex->settled(lane, parcel, now);
  });
}

std::vector<QueueId> Catalog::relieve_memory(const std::function<bool(QueueId)>& spare) {
  const std::size_t budget = commons_.limits.window_bytes;
  std::vector<QueueId> shrunk;
  if (commons_.window_bytes <= budget) return shrunk;
  std::vector<Queue*> queues;
  for (auto& [arn, queue] : by_arn_) {
    if (queue->backlog.window().size() > 0 && !spare(queue->id)) queues.push_back(queue.get());
  }
  std::ranges::stable_sort(queues, std::greater(), [](Queue* queue) { return queue->backlog.window().size(); });
  // Going well under the budget makes this rare.
  const std::size_t goal = budget - budget / 8;
  for (auto next = queues.begin(); next != queues.end() && commons_.window_bytes > goal; ++next) {
    const std::size_t before = commons_.window_bytes;
    (*next)->backlog.shrink(goal);
    if (commons_.window_bytes < before) shrunk.push_back((*next)->id);
  }
  return shrunk;
}

std::vector<QueueId> Catalog::take_used() {
  std::vector<QueueId> used(used_.begin(), used_.end());
  used_.clear();
  return used;
}

Changes Catalog::take_changes(Timestamp now) {
  for (const auto& annex : annexes_) annex->flush();
  for (const QueueId id : std::exchange(unflushed_, {})) {
    const auto found = by_id_.find(id);
    if (found == by_id_.end()) continue;
    found->second->backlog.flush();
    found->second->deduplication.flush();
  }
  commons_.outbox.flush();
  if (!commons_.changes.empty() && now > time_mark_) store_time_mark(now);
  ++commons_.batch;
  return std::exchange(commons_.changes, {});
}

void Catalog::store_time_mark(Timestamp now) {
  time_mark_ = std::max(time_mark_, now);
  std::string record = new_record();
  ByteWriter(record).time(time_mark_).number(closed_lanes_);
  commons_.changes.put(key_of(RecordType::time_mark, QueueId()), std::move(record));
}

}  // namespace nixie::queue
