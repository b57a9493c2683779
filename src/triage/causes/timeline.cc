#include "triage/causes/timeline.h"

#include <algorithm>
#include <array>
#include <utility>

namespace nixie::triage {
namespace {

constexpr std::int64_t fewest_steps = 30;
constexpr std::int64_t most_steps = 120;

}  // namespace

void TimelineBuilder::add(Timestamp time) {
  // A file can hold any number for a time.
  constexpr Timestamp year_10000 = from_epoch_millis(253'402'300'800'000);
  ++counts_[std::clamp(time, Timestamp(), year_10000).time_since_epoch() / step_];
  while (counts_.rbegin()->first - counts_.begin()->first >= most_steps) widen();
}

void TimelineBuilder::widen() {
  using namespace std::chrono_literals;
  // Each is a multiple of the one before, so counts merge exactly.
  constexpr std::array<Duration, 9> round_steps{5s, 15s, 30s, 1min, 5min, 15min, 1h, 3h, 12h};
  const auto* next = std::ranges::upper_bound(round_steps, step_);
  const std::int64_t factor = next == round_steps.end() ? 2 : *next / step_;
  step_ *= factor;
  for (const auto& [number, count] : std::exchange(counts_, {})) counts_[number / factor] += count;
}

Timeline TimelineBuilder::timeline() const {
  if (counts_.empty()) return {};
  const std::int64_t last = counts_.rbegin()->first;
  const std::int64_t first = std::min(counts_.begin()->first, last - fewest_steps + 1);
  Timeline timeline{Timestamp(step_ * first), step_, std::vector<std::uint64_t>(last - first + 1)};
  for (const auto& [number, count] : counts_) timeline.counts[number - first] = count;
  return timeline;
}

}  // namespace nixie::triage
