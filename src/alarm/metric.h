#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "aws/error.h"
#include "aws/wire.h"
#include "base/time.h"
#include "queue/counters.h"

// What a metric is called, and what can be asked of it.
namespace nixie::alarm {

using queue::Tally;

// Metrics are kept, and alarms judged, in steps of this length.
inline constexpr Duration step = std::chrono::seconds(10);

[[nodiscard]] constexpr Timestamp floor_to(Timestamp time, Duration width) {
  return time - time.time_since_epoch() % width;
}

struct MetricId {
  std::string name;
  StringMap dimensions;
  std::string space;
  std::string region;

  auto operator<=>(const MetricId&) const = default;
};

struct Dimension {
  std::string name;
  std::string value;

  void describe(auto& field) {
    field("Name", name);
    field("Value", value);
  }
};

// A metric as a request names it.
struct MetricName {
  std::string space;
  std::string name;
  std::vector<Dimension> dimensions;

  void describe(auto& field) {
    field("Namespace", space);
    field("MetricName", name);
    field("Dimensions", aws::EvenIfEmpty{dimensions});
  }

  [[nodiscard]] aws::Result<MetricId> in(std::string_view region) const;
};

enum class Statistic : std::uint8_t { sample_count, average, sum, minimum, maximum };

[[nodiscard]] aws::Result<Statistic> statistic_named(std::string_view parameter, std::string_view name);
[[nodiscard]] std::string_view name_of(Statistic statistic);

// The tally must not be empty.
[[nodiscard]] double value_of(const Tally& tally, Statistic statistic);

[[nodiscard]] aws::Result<Duration> period_of(std::optional<std::int64_t> seconds);
[[nodiscard]] aws::Result<> check_unit(const std::optional<std::string>& unit);

// The place of `value` among `choices`.
[[nodiscard]] aws::Result<std::size_t> choose(std::string_view parameter, std::string_view value,
                                              std::span<const std::string_view> choices);

// From `least` to `most` characters that every protocol can carry.
[[nodiscard]] aws::Result<> check_text(std::string_view parameter, std::string_view text, std::size_t least,
                                       std::size_t most);

}  // namespace nixie::alarm
