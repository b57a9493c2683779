#include "alarm/evaluation.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "alarm/json.h"

namespace nixie::alarm {
namespace {

// Real datapoints from this far before the alarm's periods count before any missing one does.
constexpr std::size_t extra_periods = 2;

constexpr std::size_t most_quoted = 5;

bool breaches(const Rule& rule, double value) {
  const std::array results{value >= rule.threshold, value > rule.threshold, value < rule.threshold,
                           value <= rule.threshold};
  return results.at(std::to_underlying(rule.comparison));
}

std::optional<State> state_of(const Rule& rule, Timestamp end, const std::vector<Datapoint>& datapoints) {
  const std::size_t real = datapoints.size();
  const std::size_t breaching = std::ranges::count(datapoints, true, &Datapoint::breaching);
  const std::size_t assumed = rule.missing == Missing::breaching ? rule.periods - real : 0;
  if (breaching + assumed >= rule.to_alarm) return State::alarm;
  if (breaching < real || rule.missing == Missing::breaching || rule.missing == Missing::not_breaching)
    return State::ok;
  if (rule.missing == Missing::ignore) return std::nullopt;
  if (real == 0) return State::insufficient_data;
  // Too few, but all bad. That counts once the oldest has gone uncontradicted for as long as enough would take.
  const std::size_t periods_ago = (end - datapoints.back().start) / rule.period;
  return periods_ago >= rule.to_alarm ? std::optional(State::alarm) : std::nullopt;
}

std::string several(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string_view was(std::size_t count) {
  return count == 1 ? "was" : "were";
}

// 21.5 (31/01/27 12:00:00)
std::string quote(const Datapoint& datapoint) {
  return fmt::format("{} ({})", aws::decimal(datapoint.value), format_utc(datapoint.start, "%d/%m/%y %H:%M:%S"));
}

}  // namespace

Verdict evaluate(const Rule& rule, Timestamp end, const TallyBetween& read) {
  Verdict verdict;
  Timestamp to = end;
  for (std::size_t left = rule.periods + extra_periods; left > 0 && verdict.datapoints.size() < rule.periods; --left) {
    const Timestamp from = to - rule.period;
    if (const Tally tally = read(from, to); !tally.empty()) {
      const double value = value_of(tally, rule.statistic);
      verdict.datapoints.push_back({from, value, breaches(rule, value)});
    }
    to = from;
  }
  verdict.state = state_of(rule, end, verdict.datapoints);
  return verdict;
}

std::string reason_for(const Rule& rule, const Verdict& verdict) {
  constexpr std::array<std::string_view, 4> comparisons{"greater than or equal to", "greater than", "less than",
                                                        "less than or equal to"};
  const std::size_t missing = rule.periods - verdict.datapoints.size();
  if (verdict.state == State::insufficient_data)
    return fmt::format("Insufficient Data: {} {} unknown.", several(missing, "datapoint"), was(missing));

  const bool on = verdict.state == State::alarm;
  std::vector<std::string> quotes;
  std::size_t deciding = 0;
  for (const Datapoint& datapoint : verdict.datapoints) {
    if (datapoint.breaching == on && ++deciding <= most_quoted) quotes.push_back(quote(datapoint));
  }
  if (deciding > most_quoted) quotes.emplace_back("...");
  std::string reason = "Threshold Crossed: ";
  if (deciding == 0) {
    reason += fmt::format("no datapoints were received for {}", several(missing, "period"));
  } else {
    const std::string count = rule.to_alarm < rule.periods
                                  ? fmt::format("{} out of the last {} datapoints", deciding, rule.periods)
                                  : several(deciding, "datapoint");
    reason += fmt::format("{} [{}] {} {}{} the threshold ({})", count, fmt::join(quotes, ", "), was(deciding),
                          on ? "" : "not ", comparisons.at(std::to_underlying(rule.comparison)),
                          aws::decimal(rule.threshold));
  }
  if (missing > 0 && rule.missing == (on ? Missing::breaching : Missing::not_breaching)) {
    reason += fmt::format(" and {} {} treated as [{}]", several(missing, "missing datapoint"), was(missing),
                          on ? "Breaching" : "NonBreaching");
  }
  return reason + ".";
}

std::string reason_data_for(const Rule& rule, const Verdict& verdict, Timestamp now) {
  constexpr std::size_t most_recent = 100;
  std::vector<double> values;
  std::optional<std::string> start;
  for (std::size_t i = std::min(most_recent, verdict.datapoints.size()); i-- > 0;) {
    if (!start) start = aws::iso_time_with_offset(verdict.datapoints[i].start);
    values.push_back(verdict.datapoints[i].value);
  }
  return aws::to_json(Object{[&](auto& field) {
    field("version", "1.0");
    field("queryDate", aws::iso_time_with_offset(now));
    field("startDate", start);
    field("statistic", name_of(rule.statistic));
    field("period", rule.period / std::chrono::seconds(1));
    field("recentDatapoints", aws::EvenIfEmpty{values});
    field("threshold", rule.threshold);
  }});
}

}  // namespace nixie::alarm
