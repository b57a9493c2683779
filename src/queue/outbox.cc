#include "queue/outbox.h"

#include <algorithm>
#include <ranges>

#include "queue/records.h"

namespace nixie::queue {
namespace {

constexpr std::size_t max_shipment_bytes = 4 << 20;

Key lane_record_key(const LaneKey& lane) {
  return key_of(RecordType::lane, lane.source, 0, lane.target.arn());
}

Key parcel_key(const LaneKey& lane, std::uint64_t number) {
  return key_of(RecordType::parcel, lane.source, number, lane.target.arn());
}

auto lanes_of(auto& lanes, QueueId source) {
  const auto [first, last] = lanes.equal_range(source);
  return std::ranges::subrange(first, last);
}

}  // namespace

Ticket Outbox::add(const LaneKey& key, Errand errand, const Traveller& traveller) {
  Lane& lane = lanes_[key];
  if (lane.parcels.empty() || lane.parcels.back().record || lane.parcels.back().errand != errand) {
    seal(key, lane);
    lane.parcels.push_back({.number = lane.next_number++,
                            .errand = errand,
                            .batch = batch_,
                            .filling = ParcelContents::new_record(errand)});
    lane.bytes += lane.parcels.back().filling.size();
    bytes_ += lane.parcels.back().filling.size();
    busy_.insert(key);
  }
  Parcel& parcel = lane.parcels.back();
  const std::size_t before = parcel.filling.size();
  ByteWriter out(parcel.filling);
  traveller.write(out);
  parcel.sequences.push_back(traveller.source_sequence);
  lane.bytes += parcel.filling.size() - before;
  bytes_ += parcel.filling.size() - before;
  return parcel.fate;
}

void Outbox::seal(const LaneKey& key, Lane& lane) {
  if (lane.parcels.empty() || lane.parcels.back().record) return;
  Parcel& parcel = lane.parcels.back();
  parcel.record = share(std::move(parcel.filling));
  changes_.put(parcel_key(key, parcel.number), parcel.record);
  store(key, lane);
}

void Outbox::store(const LaneKey& key, const Lane& lane) {
  std::string record = new_record();
  ByteWriter(record).number(lane.next_number);
  changes_.put(lane_record_key(key), std::move(record));
}

void Outbox::flush() {
  for (const LaneKey& key : busy_) seal(key, lanes_.at(key));
}

std::vector<Shipment> Outbox::take_shipments(std::uint64_t committed) {
  std::vector<Shipment> shipments;
  for (const LaneKey& key : busy_) {
    Lane& lane = lanes_.at(key);
    // The target remembers only its latest verdict, so the one before must be safe here first.
    if (lane.in_transit || lane.changed_in_batch > committed) continue;
    if (!lane.parcels.empty() && lane.parcels.front().batch > committed) continue;
    lane.in_transit = true;
    Shipment& shipment = shipments.emplace_back(Shipment{key, lane.parcels.empty() ? 0 : lane.parcels.front().number});
    shipment.pass = lane.pass;
    std::size_t bytes = 0;
    for (const Parcel& parcel : lane.parcels) {
      if (parcel.batch > committed || bytes >= max_shipment_bytes) break;
      shipment.parcels.push_back(parcel.record);
      bytes += parcel.record->size();
    }
  }
  return shipments;
}

void Outbox::settle(const LaneKey& key, Receipt receipt, const std::function<void(const Parcel&)>& finish) {
  Lane& lane = lanes_.at(key);
  if (lane.parcels.empty()) {
    changes_.erase(lane_record_key(key));
    busy_.erase(key);
    lanes_.erase(key);
    return;
  }
  // A batch with no changes would not go to the store, and only its fence stops a former owner from using the pass.
  if (receipt.through == 0) store(key, lane);
  lane.pass = receipt.pass;
  while (!lane.parcels.empty() && lane.parcels.front().number <= receipt.through) {
    Parcel parcel = std::move(lane.parcels.front());
    lane.parcels.pop_front();
    *parcel.fate = receipt.landed ? Fate::landed : Fate::refused;
    parcel.size_limit = receipt.size_limit;
    lane.bytes -= parcel.record->size();
    bytes_ -= parcel.record->size();
    changes_.erase(parcel_key(key, parcel.number));
    finish(parcel);
  }
  lane.in_transit = false;
  lane.changed_in_batch = batch_;
  if (lane.parcels.empty() && !lane.retired) busy_.erase(key);
}

void Outbox::reopen(const LaneKey& key) {
  lanes_.at(key).in_transit = false;
}

void Outbox::retire(QueueId source) {
  for (auto& [key, lane] : lanes_of(lanes_, source)) {
    lane.retired = true;
    lane.changed_in_batch = batch_;
    busy_.insert(key);
  }
}

std::size_t Outbox::bytes_from(QueueId source) const {
  std::size_t bytes = 0;
  for (const auto& [key, lane] : lanes_of(lanes_, source)) bytes += lane.bytes;
  return bytes;
}

bool Outbox::carries(QueueId source, Errand errand) const {
  return std::ranges::any_of(lanes_of(lanes_, source), [&](const auto& entry) {
    return std::ranges::count(entry.second.parcels, errand, &Parcel::errand) > 0;
  });
}

void Outbox::restore_lane(const Record& record, bool source_exists) {
  const KeyFields fields = fields_of(record.key);
  const LaneKey key{fields.queue, stored_queue_name(fields.text)};
  lanes_[key] = {.next_number = read_record(*record.value).number(), .retired = !source_exists};
  if (!source_exists) busy_.insert(key);
}

void Outbox::restore_parcel(const Record& record) {
  const KeyFields fields = fields_of(record.key);
  const auto lane = lanes_.find({fields.queue, stored_queue_name(fields.text)});
  if (lane == lanes_.end()) throw DamagedRecord("a parcel has no lane");
  const ParcelContents contents = ParcelContents::decode(*record.value);
  Parcel& parcel = lane->second.parcels.emplace_back(
      Parcel{.number = fields.number, .errand = contents.errand, .record = record.value});
  for (const Traveller& traveller : contents.travellers) parcel.sequences.push_back(traveller.source_sequence);
  lane->second.bytes += record.value->size();
  bytes_ += record.value->size();
  busy_.insert(lane->first);
}

}  // namespace nixie::queue
