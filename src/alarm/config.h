#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "alarm/metrics.h"

namespace nixie::alarm {

enum class State : std::uint8_t { ok, alarm, insufficient_data };

[[nodiscard]] aws::Result<State> state_named(std::string_view name);
[[nodiscard]] std::string_view name_of(State state);

// An alarm as it was put, which is how it reads back: what was left out stays out.
struct Config {
  std::string name;
  std::optional<std::string> description;
  bool actions_enabled = true;
  std::vector<std::string> ok_actions;
  std::vector<std::string> alarm_actions;
  std::vector<std::string> insufficient_data_actions;
  MetricName metric;
  std::string statistic;
  std::optional<std::int64_t> period;
  std::optional<std::string> unit;
  std::optional<std::int64_t> evaluation_periods;
  std::optional<std::int64_t> datapoints_to_alarm;
  std::optional<double> threshold;
  std::string comparison;
  std::optional<std::string> treat_missing_data;
  std::optional<std::string> low_sample_count;  // concerns only percentiles

  [[nodiscard]] const std::vector<std::string>& actions_on(State state) const {
    return state == State::ok ? ok_actions : state == State::alarm ? alarm_actions : insufficient_data_actions;
  }

  // Of every state.
  [[nodiscard]] std::set<std::string> targets() const;

  void write(ByteWriter& out) const;
  [[nodiscard]] static Config read(ByteReader& in);

  void describe_actions(auto& field) {
    field("OKActions", aws::EvenIfEmpty{ok_actions});
    field("AlarmActions", aws::EvenIfEmpty{alarm_actions});
    field("InsufficientDataActions", aws::EvenIfEmpty{insufficient_data_actions});
  }

  void describe(auto& field) {
    field("AlarmName", name);
    field("AlarmDescription", description);
    field("ActionsEnabled", actions_enabled);
    describe_actions(field);
    metric.describe(field);
    field("Statistic", statistic);
    field("Period", period);
    field("Unit", unit);
    field("EvaluationPeriods", evaluation_periods);
    field("DatapointsToAlarm", datapoints_to_alarm);
    field("Threshold", threshold);
    field("ComparisonOperator", comparison);
    field("TreatMissingData", treat_missing_data);
    field("EvaluateLowSampleCountPercentile", low_sample_count);
  }
};

enum class Comparison : std::uint8_t { at_least, above, below, at_most };
enum class Missing : std::uint8_t { missing, ignore, breaching, not_breaching };

// What a configuration says about when its alarm is on.
struct Rule {
  Statistic statistic = Statistic::sum;
  Duration period = step;
  std::size_t periods = 1;
  std::size_t to_alarm = 1;
  Comparison comparison = Comparison::above;
  double threshold = 0;
  Missing missing = Missing::missing;
};

// A configuration that has been checked and read.
struct Definition {
  queue::QueueName arn;
  Config config;
  Source source;
  Rule rule;

  [[nodiscard]] static aws::Result<Definition> of(std::string_view region, std::string_view account, Config config);
};

[[nodiscard]] std::string alarm_arn(std::string_view region, std::string_view account, std::string_view name);

}  // namespace nixie::alarm
