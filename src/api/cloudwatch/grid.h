#pragma once

#include <algorithm>
#include <optional>

#include "alarm/metric.h"

namespace nixie::api::cloudwatch {

// Periods of one length, end to end.
struct Grid {
  Timestamp start;
  Duration period;
  std::int64_t count = 0;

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
    return Grid{first, *period, (*end - first + *period - Duration(1)) / *period};
  }
};

}  // namespace nixie::api::cloudwatch
