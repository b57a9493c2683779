#pragma once

#include <algorithm>
#include <optional>

#include "alarm/metrics.h"

namespace nixie::api::cloudwatch {

// Periods of one length, end to end.
struct Grid {
  Timestamp start;
  Duration period;
  std::int64_t count = 0;
  Timestamp end;  // as it was asked for: the last period may go past it

  [[nodiscard]] static Grid of(Timestamp start, Timestamp end, Duration period) {
    return {start, period, (end - start + period - Duration(1)) / period, end};
  }

  // Moved back, if need be, so that its periods cut no hour that is kept whole.
  [[nodiscard]] Grid aligned(const alarm::Metrics& metrics, Timestamp now) const {
    return is_kept(0, metrics, now) ? of(alarm::floor_to(start, metrics.grain_at(start, now)), end, period) : *this;
  }

  // Whether data of that age is still kept finely enough to tell what happened in that period.
  [[nodiscard]] bool is_kept(std::int64_t index, const alarm::Metrics& metrics, Timestamp now) const {
    return period % metrics.grain_at(at(index), now) == Duration();
  }

  [[nodiscard]] Timestamp at(std::int64_t index) const { return start + index * period; }

  // The one that `time` is in, or else 0 or `count`.
  [[nodiscard]] std::int64_t place_of(Timestamp time) const { return std::clamp((time - start) / period, 0L, count); }
};

struct Span {
  std::optional<Timestamp> start;
  std::optional<Timestamp> end;

  void describe(auto& field) {
    field("StartTime", start);
    field("EndTime", end);
  }

  [[nodiscard]] aws::Result<Grid> in_periods(std::optional<std::int64_t> seconds) const {
    if (!start || !end) return aws::missing_parameter(start ? "EndTime" : "StartTime");
    if (*start >= *end) {
      return aws::error(aws::Code::invalid_parameter_value,
                        "The parameter StartTime must be less than parameter EndTime.");
    }
    const auto period = alarm::period_of(seconds);
    NIXIE_TRY(period);
    const Timestamp first = alarm::floor_to(*start, std::min<Duration>(*period, std::chrono::minutes(1)));
    return Grid::of(first, *end, *period);
  }
};

}  // namespace nixie::api::cloudwatch
