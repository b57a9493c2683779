#include "alarm/notice.h"

#include <algorithm>
#include <map>

#include "alarm/json.h"
#include "base/digest.h"
#include "base/text.h"

namespace nixie::alarm {
namespace {

std::string_view display_name(std::string_view region) {
  static const std::map<std::string_view, std::string_view> names{
      {"af-south-1", "Africa (Cape Town)"},
      {"ap-east-1", "Asia Pacific (Hong Kong)"},
      {"ap-northeast-1", "Asia Pacific (Tokyo)"},
      {"ap-northeast-2", "Asia Pacific (Seoul)"},
      {"ap-northeast-3", "Asia Pacific (Osaka)"},
      {"ap-south-1", "Asia Pacific (Mumbai)"},
      {"ap-southeast-1", "Asia Pacific (Singapore)"},
      {"ap-southeast-2", "Asia Pacific (Sydney)"},
      {"ca-central-1", "Canada (Central)"},
      {"eu-central-1", "EU (Frankfurt)"},
      {"eu-north-1", "EU (Stockholm)"},
      {"eu-south-1", "EU (Milan)"},
      {"eu-west-1", "EU (Ireland)"},
      {"eu-west-2", "EU (London)"},
      {"eu-west-3", "EU (Paris)"},
      {"me-south-1", "Middle East (Bahrain)"},
      {"sa-east-1", "South America (Sao Paulo)"},
      {"us-east-1", "US East (N. Virginia)"},
      {"us-east-2", "US East (Ohio)"},
      {"us-west-1", "US West (N. California)"},
      {"us-west-2", "US West (Oregon)"},
  };
  const auto found = names.find(region);
  return found == names.end() ? region : found->second;
}

aws::RawJson or_null(const std::optional<std::string>& text) {
  return {text ? aws::to_json(*text) : "null"};
}

// SNS takes fewer than 100 characters.
std::string subject_of(const Alarm& alarm) {
  const auto around = [&](std::string_view name, std::string_view cut) {
    return fmt::format(R"({}: "{}{}" in {})", name_of(alarm.status.state), name, cut,
                       truncate_utf8(display_name(alarm.arn.region()), 32));
  };
  std::string whole = around(alarm.config.name, "");
  return whole.size() < 100 ? whole : around(truncate_utf8(alarm.config.name, 99 - around("", "...").size()), "...");
}

struct TriggerDimension : Dimension {
  void describe(auto& field) {
    field("value", value);
    field("name", name);
  }
};

std::string topic_message(const Alarm& alarm, const Status& before) {
  constexpr std::array<std::string_view, 5> statistics{"SAMPLE_COUNT", "AVERAGE", "SUM", "MINIMUM", "MAXIMUM"};
  Config config = alarm.config;
  std::vector<TriggerDimension> dimensions;
  dimensions.reserve(config.metric.dimensions.size());
  for (const Dimension& dimension : config.metric.dimensions) dimensions.push_back({dimension});
  Object trigger{[&](auto& field) {
    field("MetricName", config.metric.name);
    field("Namespace", config.metric.space);
    field("StatisticType", "Statistic");
    field("Statistic", statistics.at(std::to_underlying(alarm.rule.statistic)));
    field("Unit", or_null(config.unit));
    field("Dimensions", aws::EvenIfEmpty{dimensions});
    field("Period", config.period);
    field("EvaluationPeriods", config.evaluation_periods);
    field("DatapointsToAlarm", config.datapoints_to_alarm);
    field("ComparisonOperator", config.comparison);
    field("Threshold", config.threshold);
    field("TreatMissingData", config.treat_missing_data.value_or(""));
    field("EvaluateLowSampleCountPercentile", config.low_sample_count.value_or(""));
  }};
  return aws::to_json(Object{[&](auto& field) {
    field("AlarmName", config.name);
    field("AlarmDescription", or_null(config.description));
    field("AWSAccountId", alarm.arn.account());
    field("AlarmConfigurationUpdatedTimestamp", aws::iso_time_with_offset(alarm.configured_at));
    field("NewStateValue", name_of(alarm.status.state));
    field("NewStateReason", alarm.status.reason);
    field("StateChangeTime", aws::iso_time_with_offset(alarm.status.since));
    field("Region", display_name(alarm.arn.region()));
    field("AlarmArn", alarm.arn.arn());
    field("OldStateValue", name_of(before.state));
    config.describe_actions(field);
    field("ActionExecutedAfterMuteWindow", false);
    field("Trigger", trigger);
  }});
}

std::string function_event(const Alarm& alarm, const Status& before) {
  const auto shown = [](const Status& status) {
    return Object{[&status](auto& field) {
      field("value", name_of(status.state));
      field("reason", status.reason);
      if (!status.reason_data.empty()) field("reasonData", status.reason_data);
      field("timestamp", aws::iso_time_with_offset(status.since));
    }};
  };
  Object metric{[&](auto& field) {
    field("namespace", alarm.source.metric.space);
    field("name", alarm.source.metric.name);
    field("dimensions", aws::EvenIfEmpty{alarm.source.metric.dimensions});
  }};
  Object statistic{[&](auto& field) {
    field("metric", metric);
    field("period", alarm.config.period);
    field("stat", alarm.config.statistic);
    field("unit", alarm.config.unit);
  }};
  std::array queries{Object{[&](auto& field) {
    field("id", Uuid::derive(std::to_underlying(alarm.id), 0).text());
    field("metricStat", statistic);
    field("returnData", true);
  }}};
  Object configuration{[&](auto& field) {
    field("description", alarm.config.description);
    field("metrics", queries);
  }};
  Object data{[&](auto& field) {
    field("alarmName", alarm.config.name);
    field("state", shown(alarm.status));
    field("previousState", shown(before));
    field("configuration", configuration);
  }};
  return aws::to_json(Object{[&](auto& field) {
    field("source", "aws.cloudwatch");
    field("alarmArn", alarm.arn.arn());
    field("accountId", alarm.arn.account());
    field("time", aws::iso_time_with_offset(alarm.status.since));
    field("region", alarm.arn.region());
    field("alarmData", data);
  }});
}

std::string mail_text(const Alarm& alarm, const Status& before) {
  const MetricId& metric = alarm.source.metric;
  std::string text =
      fmt::format("The alarm \"{}\" went from {} to {} at {}.\n\n{}\n\n", alarm.config.name, name_of(before.state),
                  name_of(alarm.status.state), aws::iso_time_with_offset(alarm.status.since), alarm.status.reason);
  if (alarm.config.description) text += *alarm.config.description + "\n\n";
  text += fmt::format("Metric: {} {}\n", metric.space, metric.name);
  for (const auto& [name, value] : metric.dimensions) text += fmt::format("{}: {}\n", name, value);
  return text + fmt::format("Alarm: {}\n", alarm.arn.arn());
}

}  // namespace

std::string notice_for(const queue::QueueName& target, const Alarm& alarm, const Status& before) {
  const bool to_topic = target.service() == "sns";
  const std::string body = to_topic ? topic_message(alarm, before) : function_event(alarm, before);
  queue::Content content{.body = body};
  if (to_topic) {
    content.attributes.push_back({"AWS.SNS.Email", "String", mail_text(alarm, before)});
    content.attributes.push_back({"AWS.SNS.Subject", "String", subject_of(alarm)});
  }
  return content.encode_with_digest();
}

std::string change_document(const Alarm& alarm, const Status& before) {
  const auto shown = [](const Status& status) {
    return Object{[&status](auto& field) {
      field("stateValue", name_of(status.state));
      field("stateReason", status.reason);
      if (!status.reason_data.empty()) field("stateReasonData", aws::RawJson{status.reason_data});
    }};
  };
  return aws::to_json(Object{[&](auto& field) {
    field("version", "1.0");
    field("oldState", shown(before));
    field("newState", shown(alarm.status));
  }});
}

}  // namespace nixie::alarm
