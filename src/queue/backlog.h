#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "base/agenda.h"
#include "base/changes.h"
#include "queue/closed_segments.h"
#include "queue/config.h"
#include "queue/outcome.h"
#include "queue/records.h"
#include "queue/slot.h"
#include "queue/window.h"

namespace nixie::queue {

struct Commons;

// All the messages of one queue, and their records. The slots of open segments are in memory and in the window; any
// call that needs more returns a Need. A slot stays where it is until it is removed, or until `trim`, `shrink` or
// `clear` is called.
class Backlog {
 public:
  Backlog(QueueId queue, const QueueConfig& config, Commons& commons);

  // Arrival. `append` gives `slot` the sequence that `next_sequence` names, and never needs a read.
  [[nodiscard]] Sequence next_sequence();
  Slot& append(Slot slot, const Message& message, Timestamp now);

  // Every message so far has a lower sequence, and no later one will.
  [[nodiscard]] Sequence end() const { return next_sequence_; }

  // Null if the message has gone.
  [[nodiscard]] Outcome<Slot*> find(Sequence sequence);

  // The first messages from `first` up to `limit`, all of one segment; empty only if there are none.
  [[nodiscard]] Outcome<std::vector<Slot*>> run_from(Sequence first, Sequence limit);

  // As `run_from`, for one whole segment, which may have gone.
  [[nodiscard]] Outcome<std::vector<Slot*>> slots_of(SegmentNumber number);

  // The Need to open a closed segment.
  [[nodiscard]] std::unexpected<Stop> need(SegmentNumber number) const;

  // Lowers Limits::keep_arrivals for this queue, until it is next loaded.
  void keep_fewer_arrivals(std::size_t messages) { keep_arrivals_ = std::min(keep_arrivals_, messages); }

  // Keeps a segment open once it is, until memory is short.
  void want(SegmentNumber number);

  // The messages of `slots` can be read for as long as the result is kept.
  [[nodiscard]] Outcome<std::vector<Bytes>> hold_bodies(std::span<Slot* const> slots);

  // Cuts `slots`, which are in sequence order, to those that one step may read. Returns whether it cut any.
  bool limit_to_step(std::vector<Slot*>& slots) const;

  // The bodies of the slot's chunk must be held.
  [[nodiscard]] static Snapshot snapshot(const Slot& slot);

  // Changes a slot's phase, and marks it to be stored along with any other change that the caller made to it.
  void update(Slot& slot, Phase phase, Timestamp hidden_until = {});
  // Slot::note_error, with the window's memory kept true. An `update` then stores it.
  void note_error(Slot& slot, std::uint32_t delivery, std::string_view error);
  void remove(Slot& slot);
  void clear();

  // Gives the delayed messages of a FIFO queue its present delay.
  void apply_delay();

  [[nodiscard]] Window& window() { return window_; }
  [[nodiscard]] ClosedSegments& closed() { return closed_; }
  [[nodiscard]] Depth depth(Timestamp now) const;
  [[nodiscard]] Depth open_depth_before(SegmentNumber number) const;
  [[nodiscard]] std::optional<SegmentNumber> first_with_waiting(Timestamp now) const;
  [[nodiscard]] std::vector<SegmentNumber> segment_numbers() const;

  // When the message that has been here longest arrived; `never` if there is none. Of those in memory, it passes over
  // any that this queue has delivered `poison_after` times.
  [[nodiscard]] Timestamp oldest_arrival(std::size_t poison_after = -1) const;

  // Open segments, each by a time no later than its oldest message's. The sweep that expires messages corrects it.
  [[nodiscard]] Agenda<SegmentNumber>& open_by_age() { return open_by_age_; }

  // Answers to a Need. Records of what has gone meanwhile are ignored.
  void supply_segment(SegmentNumber number, std::span<const Record> chunk_states);
  void supply_bodies(Sequence chunk, Bytes bodies);

  // Writes what has changed into the open batch.
  void flush();

  // Closes segments that were only visited, but for the latest few: more of them while a call is between its reads.
  void trim(bool between_reads);

  // From the newest, closes any segments that it can until all windows fit `bytes`.
  void shrink(std::size_t bytes);

  void restore_cursor(const Record& record);

  // After loading. Later arrivals get sequences that follow from the time, so that a store which has gone back, as a
  // restored one has, gives out no id or receipt handle twice.
  void skip_past(Timestamp now);

  void restore_segment(const Record& record, const Scan& scan);

 private:
  void start_segment();
  void seal_chunk();
  void mark_dirty(Chunk& chunk);
  void mark_open(Segment& segment);
  void close(Segment& segment);
  void erase_if_empty(Segment& segment);
  void apply_delay(Slot& slot);
  [[nodiscard]] Chunk* find_chunk(Sequence sequence);
  [[nodiscard]] Key key(RecordType type, std::uint64_t number) const { return key_of(type, queue_, number); }

  QueueId queue_;
  const QueueConfig& config_;
  Commons& commons_;
  std::size_t keep_arrivals_;

  std::map<SegmentNumber, Segment> segments_;
  Window window_;
  ClosedSegments closed_;
  Agenda<SegmentNumber> open_by_age_;
  std::deque<SegmentNumber> visited_;
  std::vector<Sequence> dirty_chunks_;

  Sequence next_sequence_ = 0;
  Segment* tail_ = nullptr;  // takes arrivals; without one, the next arrival starts a segment
  Chunk* filling_ = nullptr;
  std::string filling_bodies_;
};

}  // namespace nixie::queue
