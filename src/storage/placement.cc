#include "storage/placement.h"

#include <numeric>

#include "alarm/watch.h"
#include "api/call.h"
#include "functions/stored.h"
#include "functions/trigger.h"
#include "shard/shard.h"

namespace nixie::storage {
namespace {

using queue::RecordType;

std::optional<queue::QueueName> home_named_by(const Key& key, std::string_view value) {
  const auto type = static_cast<RecordType>(key.bytes.at(0));
  const bool first = key.bytes == queue::key_of(type, queue::fields_of(key.bytes).queue).bytes;
  if (type == RecordType::trigger)
    return functions::from_stored<functions::Trigger>(queue::read_record(value).rest()).queue();
  if (!first) return std::nullopt;
  if (type == RecordType::alarm) return alarm::Alarm::decode({key.bytes, share(std::string(value))}).source.home();
  if (type == RecordType::metric)
    return alarm::Source(alarm::History::Heading::decode(value).metric, api::account_id).home();
  if (type != RecordType::queue && type != RecordType::topic && type != RecordType::subscription) return std::nullopt;
  ByteReader in = queue::read_record(value);
  if (type == RecordType::subscription) in.fixed();
  return queue::stored_queue_name(in.text());
}

}  // namespace

void Placement::learn(const Key& key, std::string_view value) {
  auto& homes = static_cast<RecordType>(key.bytes.at(0)) == RecordType::metric ? metrics_ : owners_;
  if (const auto home = home_named_by(key, value))
    homes[queue::fields_of(key.bytes).queue] = shard::shard_of(*home, shards_);
}

std::vector<store::ShardId> Placement::shards_of(const Key& key) const {
  const auto type = static_cast<RecordType>(key.bytes.at(0));
  const queue::KeyFields fields = queue::fields_of(key.bytes);
  if (type == RecordType::watermark) return {shard::shard_of(queue::stored_queue_name(fields.text), shards_)};
  if (fields.queue == queue::QueueId() && (type == RecordType::time_mark || type == RecordType::signing_key)) {
    std::vector<store::ShardId> all(shards_);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  const auto& homes = type == RecordType::metric ? metrics_ : owners_;
  if (const auto found = homes.find(fields.queue); found != homes.end()) return {found->second};
  // The lanes of a deleted resource finish their moves from any shard.
  if (type == RecordType::lane || type == RecordType::parcel || type == RecordType::alarm_history) return {0};
  throw DamagedRecord("a record belongs to no resource");
}

}  // namespace nixie::storage
