#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace nixie {

using Duration = std::chrono::milliseconds;
using Timestamp = std::chrono::sys_time<Duration>;

inline constexpr Timestamp never = Timestamp::max();

[[nodiscard]] constexpr std::int64_t epoch_millis(Timestamp time) {
  return time.time_since_epoch().count();
}
[[nodiscard]] constexpr std::int64_t epoch_seconds(Timestamp time) {
  return epoch_millis(time) / 1000;
}
[[nodiscard]] constexpr Timestamp from_epoch_millis(std::int64_t millis) {
  return Timestamp(Duration(millis));
}

[[nodiscard]] Timestamp wall_time();

// By a pattern of strftime's, in at most 63 bytes.
[[nodiscard]] std::string format_utc(Timestamp time, const char* pattern);

// Reads a whole number and a unit (ms, s, m, h or d), or several in a row: "250ms", "1h30m". At most ten years.
[[nodiscard]] std::optional<Duration> parse_duration(std::string_view text);

}  // namespace nixie
