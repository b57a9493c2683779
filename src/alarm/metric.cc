#include "alarm/metric.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "aws/message_attributes.h"
#include "base/text.h"

namespace nixie::alarm {
namespace {

constexpr std::size_t max_dimensions = 30;
constexpr std::array<std::string_view, 5> statistic_names{"SampleCount", "Average", "Sum", "Minimum", "Maximum"};

}  // namespace

aws::Result<MetricId> MetricName::in(std::string_view region) const {
  NIXIE_TRY(check_text("Namespace", space, 1, 255));
  NIXIE_TRY(check_text("MetricName", name, 1, 255));
  if (dimensions.size() > max_dimensions)
    return aws::error(aws::Code::invalid_parameter_value, "A metric can have at most {} dimensions.", max_dimensions);
  MetricId id{.name = name, .space = space, .region = std::string(region)};
  for (const Dimension& dimension : dimensions) {
    NIXIE_TRY(check_text("Dimensions.Name", dimension.name, 1, 255));
    NIXIE_TRY(check_text("Dimensions.Value", dimension.value, 1, 1024));
    if (!id.dimensions.emplace(dimension.name, dimension.value).second)
      return aws::invalid_value("Dimensions.Name", dimension.name, "It is given twice.");
  }
  return id;
}

aws::Result<Statistic> statistic_named(std::string_view parameter, std::string_view name) {
  const auto place = choose(parameter, name, statistic_names);
  NIXIE_TRY(place);
  return static_cast<Statistic>(*place);
}

std::string_view name_of(Statistic statistic) {
  return statistic_names.at(std::to_underlying(statistic));
}

double value_of(const Tally& tally, Statistic statistic) {
  const std::array values{tally.count, tally.sum / tally.count, tally.sum, tally.minimum, tally.maximum};
  return values.at(std::to_underlying(statistic));
}

aws::Result<Duration> period_of(std::optional<std::int64_t> seconds) {
  constexpr std::int64_t longest = 455LL * 24 * 3600;
  if (!seconds) return aws::missing_parameter("Period");
  if (*seconds <= 0 || *seconds > longest || *seconds % (*seconds <= 30 ? 10 : 60) != 0) {
    return aws::invalid_value("Period", std::to_string(*seconds),
                              "Must be 10, 20, 30 or a multiple of 60, and at most 455 days.");
  }
  return std::chrono::seconds(*seconds);
}

aws::Result<> check_unit(const std::optional<std::string>& unit) {
  // clang-format off
  constexpr std::array<std::string_view, 27> units{
      "Seconds", "Microseconds", "Milliseconds", "Bytes", "Kilobytes", "Megabytes", "Gigabytes", "Terabytes", "Bits",
      "Kilobits", "Megabits", "Gigabits", "Terabits", "Percent", "Count", "Bytes/Second", "Kilobytes/Second",
      "Megabytes/Second", "Gigabytes/Second", "Terabytes/Second", "Bits/Second", "Kilobits/Second", "Megabits/Second",
      "Gigabits/Second", "Terabits/Second", "Count/Second", "None"};
  // clang-format on
  if (unit) NIXIE_TRY(choose("Unit", *unit, units));
  return {};
}

aws::Result<std::size_t> choose(std::string_view parameter, std::string_view value,
                                std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, value);
  if (found != choices.end()) return found - choices.begin();
  return aws::error(aws::Code::cloudwatch_validation,
                    "1 validation error detected: Value '{}' at '{}' failed to satisfy constraint: Member must "
                    "satisfy enum value set: [{}]",
                    aws::excerpt(value), parameter, fmt::join(choices, ", "));
}

aws::Result<> check_text(std::string_view parameter, std::string_view text, std::size_t least, std::size_t most) {
  if (text.empty() && least > 0) return aws::missing_parameter(parameter);
  const std::size_t characters = count_characters(text);
  if (characters > most) {
    return aws::error(aws::Code::cloudwatch_validation, "{} has {} characters, and may have at most {}.", parameter,
                      characters, most);
  }
  if (aws::is_message_text(text)) return {};
  return aws::invalid_value(parameter, text, "Must be UTF-8 without control characters.");
}

}  // namespace nixie::alarm
