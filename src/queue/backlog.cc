// Adding, finding, changing and removing messages. Paging is in backlog_paging.cc.
#include "queue/backlog.h"

#include <algorithm>

#include "base/log.h"
#include "queue/commons.h"

namespace nixie::queue {
namespace {

// The last chunk that starts at or before `sequence`, or else the first.
auto chunk_near(Segment& segment, Sequence sequence) {
  const auto after = std::ranges::upper_bound(segment.chunks, sequence, {}, &Chunk::first);
  return after == segment.chunks.begin() ? after : std::prev(after);
}

void add_counts(Depth& depth, const auto& counted) {
  depth.visible += counted.count(Phase::visible);
  depth.in_flight += counted.count(Phase::in_flight);
  depth.delayed += counted.count(Phase::delayed);
}

}  // namespace

Backlog::Backlog(QueueId queue, const QueueConfig& config, Commons& commons)
    : queue_(queue),
      config_(config),
      commons_(commons),
      keep_arrivals_(commons.limits.keep_arrivals),
      window_(config.fifo, commons.window_bytes) {}

Sequence Backlog::next_sequence() {
  if (tail_ == nullptr || next_sequence_ == start_of(tail_->number) + commons_.limits.segment_messages) start_segment();
  return next_sequence_;
}

// Only the segment's number is stored, not each sequence: after a restart, arrivals begin a new segment.
void Backlog::start_segment() {
  seal_chunk();
  if (Segment* full = std::exchange(tail_, nullptr)) {
    full->wanted |= window_.size() <= keep_arrivals_ && closed_.messages() == 0;
    if (!full->wanted) visited_.push_back(full->number);
    erase_if_empty(*full);
  }
  const SegmentNumber number = segment_of(next_sequence_ + segment_span - 1);
  next_sequence_ = start_of(number);
  tail_ = &segments_[number];
  tail_->number = number;
  tail_->open = true;
  std::string cursor = new_record();
  ByteWriter(cursor).number(number + 1);
  commons_.changes.put(key_of(RecordType::cursor, queue_), std::move(cursor));
}

void Backlog::restore_cursor(const Record& record) {
  next_sequence_ = start_of(read_record(*record.value).number());
}

void Backlog::skip_past(Timestamp now) {
  constexpr SegmentNumber most_segments_per_ms = 16;
  next_sequence_ = std::max(next_sequence_, start_of(epoch_millis(now) * most_segments_per_ms));
}

Slot& Backlog::append(Slot slot, const Message& message, Timestamp now) {
  slot.sequence = next_sequence();
  ++next_sequence_;
  if (filling_ == nullptr) {
    filling_ = tail_->chunks.emplace_back(std::make_unique<Chunk>()).get();
    filling_->segment = tail_;
    filling_->first = slot.sequence;
    filling_->arrived_at = now;
    filling_bodies_ = new_record();
  }
  slot.chunk = filling_;
  slot.offset = filling_bodies_.size();
  ByteWriter out(filling_bodies_);
  message.write(out);

  Slot& added = *filling_->slots.emplace_back(std::make_unique<Slot>(std::move(slot)));
  ++filling_->live;
  mark_dirty(*filling_);
  window_.add(added);
  open_by_age_.no_later_than(tail_->number, added.sent_at);
  const Limits& limits = commons_.limits;
  if (filling_->slots.size() >= limits.chunk_messages || filling_bodies_.size() >= limits.chunk_bytes) seal_chunk();
  return added;
}

void Backlog::seal_chunk() {
  Chunk* chunk = std::exchange(filling_, nullptr);
  if (chunk == nullptr) return;
  chunk->body_bytes = filling_bodies_.size();
  const Bytes bodies = share(std::move(filling_bodies_));
  commons_.changes.put(key(RecordType::chunk_bodies, chunk->first), bodies);
  commons_.bodies.keep(chunk->bodies, bodies);
}

Chunk* Backlog::find_chunk(Sequence sequence) {
  const auto found = segments_.find(segment_of(sequence));
  if (found == segments_.end() || found->second.chunks.empty()) return nullptr;
  Chunk& chunk = **chunk_near(found->second, sequence);
  return sequence >= chunk.first && sequence < chunk.first + chunk.slots.size() ? &chunk : nullptr;
}

Outcome<Slot*> Backlog::find(Sequence sequence) {
  if (Chunk* chunk = find_chunk(sequence)) return chunk->slots[sequence - chunk->first].get();
  const auto found = segments_.find(segment_of(sequence));
  if (found != segments_.end() && !found->second.open) return need(found->first);
  return nullptr;
}

Outcome<std::vector<Slot*>> Backlog::run_from(Sequence first, Sequence limit) {
  std::vector<Slot*> run;
  for (auto next = segments_.lower_bound(segment_of(first));
       run.empty() && first < limit && next != segments_.end() && start_of(next->first) < limit; ++next) {
    Segment& segment = next->second;
    if (!segment.open) return need(segment.number);
    for (auto chunk = chunk_near(segment, first); chunk != segment.chunks.end(); ++chunk) {
      for (const auto& slot : (*chunk)->slots) {
        if (slot && slot->sequence >= first && slot->sequence < limit) run.push_back(slot.get());
      }
    }
  }
  return run;
}

Outcome<std::vector<Slot*>> Backlog::slots_of(SegmentNumber number) {
  return run_from(start_of(number), start_of(number + 1));
}

Snapshot Backlog::snapshot(const Slot& slot) {
  Bytes bodies = slot.chunk->bodies.bytes();
  invariant(bodies != nullptr);
  return {std::move(bodies),  slot.offset,  slot.sequence,          slot.phase,
          slot.receive_count, slot.sent_at, slot.first_received_at, slot.hidden_until};
}

void Backlog::update(Slot& slot, Phase phase, Timestamp hidden_until) {
  window_.change_phase(slot, phase, hidden_until);
  mark_dirty(*slot.chunk);
}

void Backlog::note_error(Slot& slot, std::uint32_t delivery, std::string_view error) {
  const std::size_t bytes_before = slot.memory_bytes();
  slot.note_error(delivery, error);
  window_.resize(slot, bytes_before);
}

void Backlog::remove(Slot& slot) {
  Chunk& chunk = *slot.chunk;
  Segment& segment = *chunk.segment;
  window_.remove(slot);
  chunk.slots[slot.sequence - chunk.first].reset();
  if (--chunk.live > 0) return mark_dirty(chunk);

  if (&chunk == filling_) seal_chunk();
  mark_open(segment);
  commons_.changes.erase(key(RecordType::chunk_state, chunk.first));
  commons_.changes.erase(key(RecordType::chunk_bodies, chunk.first));
  segment.chunks.erase(chunk_near(segment, chunk.first));
  erase_if_empty(segment);
}

void Backlog::erase_if_empty(Segment& segment) {
  if (!segment.chunks.empty()) return;
  const SegmentNumber number = segment.number;
  open_by_age_.set(number, never);
  if (&segment == tail_) return;
  commons_.changes.erase(key(RecordType::segment, number));
  segments_.erase(number);
}

void Backlog::clear() {
  // Erasing a range slows the store's reads for a while, so it is kept for messages whose keys are not in memory.
  const bool by_range = closed_.first().has_value();
  for (auto& [number, segment] : segments_) {
    if (!segment.open) closed_.remove(segment);
    segment.for_each_slot([&](Slot& slot) { window_.remove(slot); });
    if (by_range) continue;
    commons_.changes.erase(key(RecordType::segment, number));
    for (const auto& chunk : segment.chunks) {
      commons_.changes.erase(key(RecordType::chunk_state, chunk->first));
      commons_.changes.erase(key(RecordType::chunk_bodies, chunk->first));
    }
  }
  if (by_range) {
    for (const auto type : {RecordType::segment, RecordType::chunk_state, RecordType::chunk_bodies}) {
      commons_.changes.erase(range_of(type, queue_));
    }
  }
  segments_.clear();
  open_by_age_ = {};
  visited_.clear();
  tail_ = nullptr;
  filling_ = nullptr;
}

void Backlog::apply_delay() {
  for (auto& [number, segment] : segments_) segment.for_each_slot([&](Slot& slot) { apply_delay(slot); });
}

void Backlog::apply_delay(Slot& slot) {
  const Timestamp due = slot.sent_at + config_.delay;
  const bool was_waiting =
      slot.phase == Phase::delayed && !slot.was_delivered() && slot.hidden_until > config_.modified_at;
  if (config_.fifo && was_waiting && slot.hidden_until != due) update(slot, Phase::delayed, due);
}

Depth Backlog::depth(Timestamp now) const {
  Depth depth = closed_.depth(now);
  add_counts(depth, window_);
  return depth;
}

Depth Backlog::open_depth_before(SegmentNumber number) const {
  Depth depth;
  std::for_each(segments_.begin(), segments_.lower_bound(number),
                [&](auto& entry) { add_counts(depth, entry.second); });
  return depth;
}

std::optional<SegmentNumber> Backlog::first_with_waiting(Timestamp now) const {
  for (const auto& [number, segment] : segments_) {
    const SegmentSummary& summary = segment.summary;
    if (segment.open ? segment.count(Phase::visible) + segment.count(Phase::delayed) > 0
                     : summary.in_flight < summary.total() || summary.first_wake <= now) {
      return number;
    }
  }
  return std::nullopt;
}

std::vector<SegmentNumber> Backlog::segment_numbers() const {
  std::vector<SegmentNumber> numbers;
  numbers.reserve(segments_.size());
  for (const auto& [number, segment] : segments_) numbers.push_back(number);
  return numbers;
}

Timestamp Backlog::oldest_arrival(std::size_t poison_after) const {
  const auto counts = [&](const std::unique_ptr<Slot>& slot) {
    return slot && slot->phase != Phase::departing && (!slot->history || slot->history->size() < poison_after);
  };
  for (const auto& [number, segment] : segments_) {
    if (!segment.open) return segment.summary.first_arrival;
    for (const auto& chunk : segment.chunks) {
      if (std::ranges::any_of(chunk->slots, counts)) return chunk->arrived_at;
    }
  }
  return never;
}

void Backlog::mark_dirty(Chunk& chunk) {
  if (std::exchange(chunk.dirty, true)) return;
  dirty_chunks_.push_back(chunk.first);
  mark_open(*chunk.segment);
}

void Backlog::flush() {
  seal_chunk();
  for (const Sequence first : dirty_chunks_) {
    Chunk* chunk = find_chunk(first);
    if (chunk == nullptr || !std::exchange(chunk->dirty, false)) continue;
    commons_.changes.put(key(RecordType::chunk_state, first), chunk->encode_state());
  }
  dirty_chunks_.clear();
}

}  // namespace nixie::queue
