#include "queue/closed_segments.h"

#include <algorithm>

namespace nixie::queue {
namespace {

// Waiting this long lets one opening expire many messages. None is delivered meanwhile: opening expires them first.
constexpr std::chrono::seconds expiry_slack{30};

std::optional<SegmentNumber> first_of(const std::set<SegmentNumber>& numbers) {
  return numbers.empty() ? std::nullopt : std::optional(*numbers.begin());
}

std::uint64_t still_hidden(std::uint64_t count, const SegmentSummary& summary, Timestamp now) {
  if (now >= summary.last_wake) return 0;
  if (now < summary.first_wake) return count;
  return count * (summary.last_wake - now).count() / (summary.last_wake - summary.first_wake).count();
}

}  // namespace

void ClosedSegments::add(const Segment& segment) {
  const SegmentSummary& summary = segment.summary;
  all_.insert(segment.number);
  asleep_.set(segment.number, summary.visible > 0 ? Timestamp() : summary.first_wake);
  by_age_.set(segment.number, std::min(summary.newest, summary.oldest + expiry_slack));
  if (summary.visible < summary.total()) with_hidden_.insert(&summary);
  messages_ += summary.total();
}

void ClosedSegments::remove(const Segment& segment) {
  all_.erase(segment.number);
  awake_.erase(segment.number);
  asleep_.set(segment.number, never);
  by_age_.set(segment.number, never);
  with_hidden_.erase(&segment.summary);
  messages_ -= segment.summary.total();
}

std::optional<SegmentNumber> ClosedSegments::first() const {
  return first_of(all_);
}

std::optional<SegmentNumber> ClosedSegments::first_awake(Timestamp now) {
  while (const auto number = asleep_.due(now)) {
    asleep_.set(*number, never);
    awake_.insert(*number);
  }
  return first_of(awake_);
}

Depth ClosedSegments::depth(Timestamp now) const {
  Depth depth;
  for (const SegmentSummary* summary : with_hidden_) {
    depth.delayed += still_hidden(summary->delayed, *summary, now);
    depth.in_flight += still_hidden(summary->in_flight, *summary, now);
  }
  depth.visible = messages_ - depth.delayed - depth.in_flight;
  return depth;
}

}  // namespace nixie::queue
