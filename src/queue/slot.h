#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <boost/intrusive/set_hook.hpp>

#include "base/time.h"
#include "queue/body_cache.h"
#include "queue/ids.h"
#include "queue/message.h"

namespace nixie::queue {

struct Chunk;
struct Segment;

// The delivery state of one message: all that a queue decides by. Whoever changes it tells the backlog.
struct Slot {
  using Hook = boost::intrusive::set_member_hook<boost::intrusive::optimize_size<true>,
                                                 boost::intrusive::link_mode<boost::intrusive::normal_link>>;
  static constexpr std::uint16_t no_replay = 0xffff;

  Chunk* chunk = nullptr;
  Sequence sequence = 0;
  std::uint64_t group = 0;  // a hash of the group id; zero for none
  Timestamp sent_at;        // retention runs from here
  Timestamp hidden_until;   // while delayed or in flight; while visible, the earliest replay, which is not stored
  Timestamp first_received_at;
  Timestamp received_at;     // its latest delivery from this queue; zero for none
  std::uint32_t offset = 0;  // of the message in its chunk's bodies
  std::uint32_t receive_count = 0;
  std::uint16_t replays = no_replay;  // of a dead letter that has a queue to go home to
  Phase phase = Phase::visible;
  bool owed_delivery = false;       // is delivered once more before it can be dead-lettered
  bool visibility_changed = false;  // since its latest delivery

  // Null while `received_at` says it all: at most one delivery, and no error.
  std::unique_ptr<std::vector<Attempt>> history;

  Hook in_group;
  Hook in_timers;

  [[nodiscard]] bool hidden() const { return phase == Phase::delayed || phase == Phase::in_flight; }
  [[nodiscard]] bool was_delivered() const { return received_at != Timestamp(); }
  [[nodiscard]] std::vector<Attempt> attempts() const;
  [[nodiscard]] std::size_t memory_bytes() const;

  void note_delivery(Timestamp now);

  // Against the delivery that had this receive count, if it is among those kept.
  void note_error(std::uint32_t delivery, std::string_view error);
};

// Messages that arrived together. Their bodies are one record, written once; their slots are another.
struct Chunk {
  Segment* segment = nullptr;
  Sequence first = 0;
  Timestamp arrived_at;
  std::uint32_t body_bytes = 0;
  std::uint32_t live = 0;
  bool dirty = false;
  std::vector<std::unique_ptr<Slot>> slots;  // by sequence from `first`; null where a message has gone
  BodyCache::Entry bodies;

  [[nodiscard]] std::string encode_state() const;
  [[nodiscard]] static std::unique_ptr<Chunk> decode_state(Sequence first, std::string_view record);
};

// What a queue knows of a segment that is not in memory.
struct SegmentSummary {
  std::uint32_t visible = 0;
  std::uint32_t delayed = 0;
  std::uint32_t in_flight = 0;
  Timestamp oldest = never;  // by sent_at
  Timestamp newest;
  Timestamp first_wake = never;  // by hidden_until
  Timestamp last_wake;
  Timestamp first_arrival = never;  // in this queue

  void add(const Slot& slot);
  [[nodiscard]] std::uint32_t total() const { return visible + delayed + in_flight; }

  void write(ByteWriter& out) const;
  [[nodiscard]] static SegmentSummary read(ByteReader& in);
};

// The unit of paging. An open segment has all its slots in memory; a closed one has only its summary.
struct Segment {
  SegmentNumber number = 0;
  bool open = false;
  bool stored_open = false;  // its record says "load me at start", and holds no summary
  bool wanted = false;       // by deliveries: it closes only when memory is short
  std::uint64_t closed_in_batch = 0;
  SegmentSummary summary;
  std::vector<std::unique_ptr<Chunk>> chunks;  // in order
  std::array<std::uint32_t, 4> by_phase{};

  [[nodiscard]] std::uint32_t count(Phase phase) const { return by_phase[std::to_underlying(phase)]; }

  template <class Visit>
  void for_each_slot(Visit visit) const {
    for (const auto& chunk : chunks) {
      for (const auto& slot : chunk->slots) {
        if (slot) visit(*slot);
      }
    }
  }
};

}  // namespace nixie::queue
