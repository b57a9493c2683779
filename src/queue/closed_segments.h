#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include "base/agenda.h"
#include "queue/attributes.h"
#include "queue/slot.h"

namespace nixie::queue {

// Answers questions about a queue's closed segments from their summaries alone.
class ClosedSegments {
 public:
  void add(const Segment& segment);
  void remove(const Segment& segment);

  [[nodiscard]] std::optional<SegmentNumber> first() const;

  // The first that may hold a visible message.
  [[nodiscard]] std::optional<SegmentNumber> first_awake(Timestamp now);
  [[nodiscard]] Timestamp next_wake() const { return asleep_.next(); }

  // By the sending time at which each is worth opening, to expire its messages.
  [[nodiscard]] const Agenda<SegmentNumber>& by_age() const { return by_age_; }

  [[nodiscard]] std::uint64_t messages() const { return messages_; }

  // Exact, except that the hidden messages of a segment are taken to wake evenly between the first and the last.
  [[nodiscard]] Depth depth(Timestamp now) const;

 private:
  std::set<SegmentNumber> all_;
  std::set<SegmentNumber> awake_;
  Agenda<SegmentNumber> asleep_;
  Agenda<SegmentNumber> by_age_;
  std::set<const SegmentSummary*> with_hidden_;
  std::uint64_t messages_ = 0;
};

}  // namespace nixie::queue
