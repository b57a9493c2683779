#include "queue/slot.h"

#include <algorithm>

#include "base/text.h"
#include "queue/records.h"

namespace nixie::queue {
namespace {

// Which optional fields follow in a slot's encoding. The two lowest bits hold the phase.
enum Field : std::uint32_t {
  phase_bits = 3,
  has_group = 1 << 2,
  has_receives = 1 << 3,
  has_replays = 1 << 4,
  has_history = 1 << 5,
  is_owed_delivery = 1 << 6,
  has_changed_visibility = 1 << 7,
};

std::uint32_t fields_of(const Slot& slot) {
  const auto when = [](bool present, Field field) { return present ? std::to_underlying(field) : 0; };
  return std::to_underlying(slot.phase) | when(slot.group != 0, has_group) |
         when(slot.receive_count > 0, has_receives) | when(slot.replays != Slot::no_replay, has_replays) |
         when(slot.history != nullptr, has_history) | when(slot.owed_delivery, is_owed_delivery) |
         when(slot.visibility_changed, has_changed_visibility);
}

void write_slot(ByteWriter& out, const Slot& slot) {
  out.number(fields_of(slot)).number(slot.offset).time(slot.sent_at);
  if (slot.hidden()) out.time(slot.hidden_until);
  if (slot.group != 0) out.fixed(slot.group);
  if (slot.receive_count > 0) out.number(slot.receive_count).time(slot.first_received_at).time(slot.received_at);
  if (slot.replays != Slot::no_replay) out.number(slot.replays);
  if (slot.history) write_attempts(out, *slot.history);
}

void read_slot(ByteReader& in, Slot& slot) {
  const auto fields = in.number();
  const auto has = [&](Field field) { return (fields & field) != 0; };
  slot.phase = static_cast<Phase>(fields & phase_bits);
  slot.owed_delivery = has(is_owed_delivery);
  slot.visibility_changed = has(has_changed_visibility);
  slot.offset = in.number();
  slot.sent_at = in.time();
  if (slot.hidden()) slot.hidden_until = in.time();
  if (has(has_group)) slot.group = in.fixed();
  if (has(has_receives)) {
    slot.receive_count = in.number();
    slot.first_received_at = in.time();
    slot.received_at = in.time();
  }
  if (has(has_replays)) slot.replays = in.number();
  if (has(has_history)) slot.history = std::make_unique<std::vector<Attempt>>(read_attempts(in));
}

}  // namespace

std::vector<Attempt> Slot::attempts() const {
  if (history) return *history;
  return was_delivered() ? std::vector<Attempt>{{received_at, {}}} : std::vector<Attempt>{};
}

std::size_t Slot::memory_bytes() const {
  std::size_t bytes = sizeof(Slot) + sizeof(void*);
  if (history) {
    for (const auto& attempt : *history) bytes += sizeof(Attempt) + attempt.error.size();
  }
  return bytes;
}

void Slot::note_delivery(Timestamp now) {
  if (was_delivered()) {
    if (!history) history = std::make_unique<std::vector<Attempt>>(attempts());
    if (history->size() == max_attempts_kept) history->erase(history->begin());
    history->push_back({now, {}});
  }
  if (receive_count++ == 0) first_received_at = now;
  received_at = now;
  owed_delivery = false;
  visibility_changed = false;
}

void Slot::note_error(std::uint32_t delivery, std::string_view error) {
  if (!history) history = std::make_unique<std::vector<Attempt>>(attempts());
  const std::uint32_t later = receive_count - delivery;
  if (later < history->size()) history->rbegin()[later].error = truncate_utf8(error, max_error_bytes);
}

std::string Chunk::encode_state() const {
  std::string record = new_record();
  record.reserve(16 + live * 40);
  ByteWriter out(record);
  out.time(arrived_at).number(body_bytes);
  for (const auto& slot : slots) {
    if (slot) write_slot(out.number(slot->sequence - first), *slot);
  }
  return record;
}

std::unique_ptr<Chunk> Chunk::decode_state(Sequence first, std::string_view record) {
  ByteReader in = read_record(record);
  auto chunk = std::make_unique<Chunk>();
  chunk->first = first;
  chunk->arrived_at = in.time();
  chunk->body_bytes = in.number();
  do {
    const std::uint64_t index = in.number();
    if (index < chunk->slots.size() || index >= segment_span) throw DamagedRecord("a chunk's slots are out of order");
    chunk->slots.resize(index);
    Slot& slot = *chunk->slots.emplace_back(std::make_unique<Slot>());
    slot.chunk = chunk.get();
    slot.sequence = first + index;
    read_slot(in, slot);
    ++chunk->live;
  } while (!in.done());
  return chunk;
}

void SegmentSummary::add(const Slot& slot) {
  ++(slot.phase == Phase::delayed ? delayed : slot.phase == Phase::in_flight ? in_flight : visible);
  oldest = std::min(oldest, slot.sent_at);
  newest = std::max(newest, slot.sent_at);
  first_arrival = std::min(first_arrival, slot.chunk->arrived_at);
  if (!slot.hidden()) return;
  first_wake = std::min(first_wake, slot.hidden_until);
  last_wake = std::max(last_wake, slot.hidden_until);
}

void SegmentSummary::write(ByteWriter& out) const {
  out.number(visible).number(delayed).number(in_flight).time(oldest).time(newest).time(first_wake).time(last_wake);
  out.time(first_arrival);
}

SegmentSummary SegmentSummary::read(ByteReader& in) {
  const auto count = [&] { return static_cast<std::uint32_t>(in.number()); };
  SegmentSummary summary{count(), count(), count(), in.time(), in.time(), in.time(), in.time()};
  summary.first_arrival = in.done() ? summary.oldest : in.time();
  return summary;
}

}  // namespace nixie::queue
