#include "alarm/config.h"

#include <algorithm>
#include <array>

#include "aws/arn.h"
#include "aws/decode.h"
#include "aws/encode.h"

namespace nixie::alarm {
namespace {

constexpr std::size_t max_actions = 5;
constexpr std::array<std::string_view, 3> state_names{"OK", "ALARM", "INSUFFICIENT_DATA"};

std::unexpected<aws::Error> refuse(std::string message) {
  return std::unexpected(aws::Error{aws::Code::cloudwatch_validation, std::move(message)});
}

aws::Result<> check_action(std::string_view text, std::string_view region) {
  NIXIE_TRY(check_text("An action", text, 0, 1024));
  const auto arn = aws::Arn::parse(text);
  const bool topic = arn && arn->service == "sns" && !arn->resource.empty() && !arn->resource.contains(':');
  const bool function = arn && arn->service == "lambda" && arn->resource.starts_with("function:");
  if (!topic && !function)
    return refuse(
        fmt::format("The action {} is not the ARN of an SNS topic or a Lambda function.", aws::excerpt(text)));
  if (arn->region != region)
    return refuse(fmt::format("Invalid region {} specified. Only {} is supported.", aws::excerpt(arn->region), region));
  if (text.ends_with(".fifo")) return refuse("An alarm cannot publish to a FIFO topic. Use a standard one.");
  return {};
}

aws::Result<> check_span(const Config& config, Duration period) {
  using namespace std::chrono;
  if (!config.evaluation_periods) return aws::missing_parameter("EvaluationPeriods");
  const hours longest = period < minutes(1) ? hours(1) : period < hours(1) ? days(1) : weeks(1);
  if (*config.evaluation_periods < 1 || *config.evaluation_periods > longest / period) {
    return refuse(
        fmt::format("EvaluationPeriods must be at least 1, and with this Period, EvaluationPeriods * Period "
                    "must be <= {}.",
                    seconds(longest).count()));
  }
  const auto to_alarm = config.datapoints_to_alarm.value_or(1);
  if (to_alarm < 1 || to_alarm > *config.evaluation_periods)
    return refuse("DatapointsToAlarm must be at least 1, and less than or equal to EvaluationPeriods.");
  return {};
}

aws::Result<Rule> rule_of(const Config& config) {
  constexpr std::array<std::string_view, 4> comparisons{"GreaterThanOrEqualToThreshold", "GreaterThanThreshold",
                                                        "LessThanThreshold", "LessThanOrEqualToThreshold"};
  constexpr std::array<std::string_view, 4> treatments{"missing", "ignore", "breaching", "notBreaching"};
  constexpr std::array<std::string_view, 3> low_sample_counts{"evaluate", "ignore", ""};
  const auto statistic = statistic_named("statistic", config.statistic);
  NIXIE_TRY(statistic);
  const auto period = period_of(config.period);
  if (!period) return refuse(period.error().message);
  NIXIE_TRY(check_span(config, *period));
  const auto comparison = choose("comparisonOperator", config.comparison, comparisons);
  NIXIE_TRY(comparison);
  if (!config.threshold) return aws::missing_parameter("Threshold");
  const auto missing = choose("treatMissingData", config.treat_missing_data.value_or("missing"), treatments);
  NIXIE_TRY(missing);
  NIXIE_TRY(choose("evaluateLowSampleCountPercentile", config.low_sample_count.value_or(""), low_sample_counts));
  return Rule{*statistic,
              *period,
              static_cast<std::size_t>(*config.evaluation_periods),
              static_cast<std::size_t>(config.datapoints_to_alarm.value_or(*config.evaluation_periods)),
              static_cast<Comparison>(*comparison),
              *config.threshold,
              static_cast<Missing>(*missing)};
}

}  // namespace

aws::Result<State> state_named(std::string_view name) {
  const auto place = choose("stateValue", name, state_names);
  NIXIE_TRY(place);
  return static_cast<State>(*place);
}

std::string_view name_of(State state) {
  return state_names.at(std::to_underlying(state));
}

std::set<std::string> Config::targets() const {
  std::set<std::string> all;
  for (const auto* actions : {&ok_actions, &alarm_actions, &insufficient_data_actions})
    all.insert(actions->begin(), actions->end());
  return all;
}

void Config::write(ByteWriter& out) const {
  out.text(aws::to_json(Config(*this)));
}

Config Config::read(ByteReader& in) {
  auto config = aws::from_json<Config>(std::string(in.text()));
  if (!config) throw DamagedRecord("an alarm cannot be read: " + config.error().message);
  return std::move(*config);
}

aws::Result<Definition> Definition::of(std::string_view region, std::string_view account, Config config) {
  NIXIE_TRY(check_text("AlarmName", config.name, 1, 255));
  if (std::ranges::any_of(config.name, [](unsigned char c) { return c < ' ' || c == 0x7f; }))
    return refuse("AlarmName must not contain ASCII control characters.");
  NIXIE_TRY(check_text("AlarmDescription", config.description.value_or(""), 0, 1024));
  NIXIE_TRY(check_unit(config.unit));
  if (std::max({config.ok_actions.size(), config.alarm_actions.size(), config.insufficient_data_actions.size()}) >
      max_actions)
    return refuse(fmt::format("A state can have at most {} actions.", max_actions));
  for (const std::string& action : config.targets()) NIXIE_TRY(check_action(action, region));
  auto metric = config.metric.in(region);
  NIXIE_TRY(metric);
  const auto rule = rule_of(config);
  NIXIE_TRY(rule);
  auto arn = queue::stored_queue_name(alarm_arn(region, account, config.name));
  return Definition{std::move(arn), std::move(config), {std::move(*metric), account}, *rule};
}

std::string alarm_arn(std::string_view region, std::string_view account, std::string_view name) {
  return aws::arn_of("cloudwatch", region, account, std::string("alarm:").append(name));
}

}  // namespace nixie::alarm
