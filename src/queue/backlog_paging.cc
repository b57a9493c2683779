// Moving a backlog's segments and bodies between memory and the store.
#include <algorithm>

#include "queue/backlog.h"
#include "queue/commons.h"

namespace nixie::queue {

std::unexpected<Stop> Backlog::need(SegmentNumber number) const {
  return std::unexpected<Stop>(
      Need{.queue = queue_, .segment = number, .after_batch = segments_.at(number).closed_in_batch});
}

void Backlog::want(SegmentNumber number) {
  segments_.at(number).wanted = true;
}

Outcome<std::vector<Bytes>> Backlog::hold_bodies(std::span<Slot* const> slots) {
  Need need{.queue = queue_};
  const Chunk* previous = nullptr;
  const Chunk* last_missing = nullptr;
  std::size_t missing_bytes = 0;
  const auto ask_for = [&](const Chunk& chunk) {
    if (std::ranges::count(need.chunks, chunk.first) > 0) return;
    need.chunks.push_back(chunk.first);
    missing_bytes += chunk.body_bytes;
  };
  for (const Slot* slot : slots) {
    if (std::exchange(previous, slot->chunk) == slot->chunk) continue;
    if (slot->chunk == filling_) seal_chunk();
    if (Bytes bodies = slot->chunk->bodies.bytes()) {
      need.held.push_back(std::move(bodies));
    } else {
      ask_for(*slot->chunk);
      last_missing = slot->chunk;
    }
  }
  if (last_missing == nullptr) return std::move(need.held);

  // The chunks that follow are the likeliest to be needed next.
  for (const auto& chunk : last_missing->segment->chunks) {
    if (missing_bytes >= commons_.limits.step_bytes) break;
    if (chunk->first > last_missing->first && chunk.get() != filling_ && !chunk->bodies.bytes()) ask_for(*chunk);
  }
  return std::unexpected(std::move(need));
}

bool Backlog::limit_to_step(std::vector<Slot*>& slots) const {
  const Chunk* previous = nullptr;
  std::size_t bytes = 0;
  const auto past_step = std::ranges::find_if(slots, [&](const Slot* slot) {
    if (std::exchange(previous, slot->chunk) == slot->chunk) return false;
    return std::exchange(bytes, bytes + slot->chunk->body_bytes) >= commons_.limits.step_bytes;
  });
  const bool cut = past_step != slots.end();
  slots.erase(past_step, slots.end());
  return cut;
}

void Backlog::supply_bodies(Sequence chunk, Bytes bodies) {
  Chunk* found = find_chunk(chunk);
  if (found == nullptr) return;
  if (!bodies || bodies->size() != found->body_bytes) throw DamagedRecord("the bodies of a chunk are missing");
  (void)read_record(*bodies);
  commons_.bodies.keep(found->bodies, std::move(bodies));
}

void Backlog::supply_segment(SegmentNumber number, std::span<const Record> chunk_states) {
  const auto found = segments_.find(number);
  if (found == segments_.end() || found->second.open) return;
  Segment& segment = found->second;
  std::vector<std::unique_ptr<Chunk>> chunks;
  std::size_t live = 0;
  for (const Record& record : chunk_states) {
    chunks.push_back(Chunk::decode_state(fields_of(record.key).number, *record.value));
    chunks.back()->segment = &segment;
    live += chunks.back()->live;
  }
  if (!segment.stored_open) {
    if (live != segment.summary.total()) throw DamagedRecord("a segment does not hold the messages that it counted");
    closed_.remove(segment);
  }
  segment.open = true;
  segment.chunks = std::move(chunks);
  Timestamp oldest = never;
  segment.for_each_slot([&](Slot& slot) {
    window_.add(slot);
    apply_delay(slot);
    oldest = std::min(oldest, slot.sent_at);
  });
  open_by_age_.set(number, oldest);
  if (!segment.wanted) visited_.push_back(number);
  erase_if_empty(segment);
}

// A segment's record holds its summary only while that is true. Opening it just to read changes no record.
void Backlog::mark_open(Segment& segment) {
  if (std::exchange(segment.stored_open, true)) return;
  commons_.changes.put(key(RecordType::segment, segment.number), new_record());
}

void Backlog::restore_segment(const Record& record, const Scan& scan) {
  const SegmentNumber number = fields_of(record.key).number;
  Segment& segment = segments_[number];
  segment.number = number;
  if (ByteReader in = read_record(*record.value); !in.done()) {
    segment.summary = SegmentSummary::read(in);
    return closed_.add(segment);
  }
  segment.stored_open = true;
  segment.wanted = true;
  std::vector<Record> states;
  scan(chunk_states_of(queue_, number), [&](const Record& state) { states.push_back(state); });
  supply_segment(number, states);
}

// A segment with departing messages stays open, so that settling a parcel never needs a read.
void Backlog::close(Segment& segment) {
  if (!segment.open || segment.count(Phase::departing) > 0 || segment.chunks.empty()) return;
  flush();
  if (&segment == tail_) tail_ = nullptr;
  segment.summary = {};
  segment.for_each_slot([&](Slot& slot) {
    segment.summary.add(slot);
    window_.remove(slot);
  });
  segment.chunks = decltype(segment.chunks)();
  segment.open = false;
  segment.wanted = false;
  open_by_age_.set(segment.number, never);
  closed_.add(segment);
  if (!std::exchange(segment.stored_open, false)) return;
  std::string record = new_record();
  ByteWriter out(record);
  segment.summary.write(out);
  commons_.changes.put(key(RecordType::segment, segment.number), std::move(record));
  segment.closed_in_batch = commons_.batch;
}

void Backlog::trim(bool between_reads) {
  // No call needs this many at once, so one that waits for a read always gets further.
  const std::size_t kept = commons_.limits.visited_segments + (between_reads ? 16 : 0);
  for (auto turns = visited_.size(); turns > 0 && visited_.size() > kept; --turns) {
    const auto found = segments_.find(visited_.front());
    visited_.pop_front();
    if (found == segments_.end() || found->second.wanted) continue;
    close(found->second);
    if (found->second.open) visited_.push_back(found->first);
  }
}

void Backlog::shrink(std::size_t bytes) {
  // The tail goes last: closing it makes the next arrival start a segment, and short segments save no memory.
  for (auto entry = segments_.rbegin(); entry != segments_.rend() && commons_.window_bytes > bytes; ++entry) {
    if (&entry->second != tail_) close(entry->second);
  }
  if (tail_ != nullptr && commons_.window_bytes > bytes) close(*tail_);
}

}  // namespace nixie::queue
