#include "queue/records.h"

#include <utility>

namespace nixie::queue {
namespace {

constexpr char record_version = 1;

Family family_of(RecordType type) {
  using enum RecordType;
  return type == chunk_bodies || type == parcel || type == function_code ? Family::bulk : Family::state;
}

}  // namespace

Key key_of(RecordType type, QueueId queue) {
  Key key{family_of(type), {std::to_underlying(type)}};
  ByteWriter(key.bytes).fixed(std::to_underlying(queue));
  return key;
}

Key key_of(RecordType type, QueueId queue, std::uint64_t number) {
  return key_of(type, queue, number, {});
}

Key key_of(RecordType type, QueueId queue, std::uint64_t number, std::string_view text) {
  Key key = key_of(type, queue);
  ByteWriter(key.bytes).fixed(number).raw(text);
  return key;
}

KeyRange range_of(RecordType type) {
  return {family_of(type), {std::to_underlying(type)}, {static_cast<char>(std::to_underlying(type) + 1)}};
}

KeyRange range_of(RecordType type, QueueId queue, std::uint64_t first, std::uint64_t limit) {
  return {family_of(type), key_of(type, queue, first).bytes, key_of(type, queue, limit).bytes};
}

KeyRange chunk_states_of(QueueId queue, SegmentNumber segment) {
  return range_of(RecordType::chunk_state, queue, start_of(segment), start_of(segment + 1));
}

KeyFields fields_of(std::string_view key) {
  ByteReader in(key);
  in.raw(1);
  KeyFields fields{.queue = QueueId{in.fixed()}};
  if (!in.done()) fields.number = in.fixed();
  fields.text = in.rest();
  return fields;
}

std::string new_record() {
  return {record_version};
}

ByteReader read_record(std::string_view value) {
  ByteReader in(value);
  if (in.raw(1).front() != record_version) throw DamagedRecord("a record has a version that this release cannot read");
  return in;
}

QueueName stored_queue_name(std::string_view arn) {
  auto name = QueueName::of_resource(arn);
  if (!name) throw DamagedRecord("a record names no queue");
  return std::move(*name);
}

}  // namespace nixie::queue
