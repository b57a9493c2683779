// DescribeAlarms and DescribeAlarmsForMetric.
#include <algorithm>

#include "api/cloudwatch/listing.h"

namespace nixie::api::cloudwatch {
namespace {

struct AlarmsRequest {
  std::vector<std::string> names;
  std::string prefix;
  std::optional<std::string> state;
  std::string action_prefix;
  std::string children_of;
  std::string parents_of;
  Listing listing;

  void describe(auto& field) {
    field("AlarmNames", names);
    field("AlarmNamePrefix", prefix);
    field("StateValue", state);
    field("ActionPrefix", action_prefix);
    field("ChildrenOfAlarmName", children_of);
    field("ParentsOfAlarmName", parents_of);
    listing.describe(field);
  }

  [[nodiscard]] bool admits(const alarm::Alarm& alarm) const {
    const auto has_prefix = [&](const std::string& action) { return action.starts_with(action_prefix); };
    return (!state || *state == name_of(alarm.status.state)) &&
           (action_prefix.empty() || std::ranges::any_of(alarm.config.targets(), has_prefix));
  }
};

struct ShownAlarm {
  std::string arn;
  alarm::Config config;
  Timestamp configured_at;
  alarm::Status status;

  void describe(auto& field) {
    config.describe(field);
    field("AlarmArn", arn);
    field("AlarmConfigurationUpdatedTimestamp", configured_at);
    field("StateValue", name_of(status.state));
    field("StateReason", status.reason);
    if (!status.reason_data.empty()) field("StateReasonData", status.reason_data);
    field("StateUpdatedTimestamp", status.since);
    field("StateTransitionedTimestamp", status.since);
  }
};

using ShownAlarms = std::vector<ShownAlarm>;

ShownAlarm shown(const alarm::Alarm& alarm) {
  return {alarm.arn.arn(), alarm.config, alarm.configured_at, alarm.status};
}

struct MetricAlarms {
  std::vector<ShownAlarm> alarms;

  void describe(auto& field) { field("MetricAlarms", aws::EvenIfEmpty{alarms}); }
};

struct AlarmsPage : MetricAlarms {
  std::vector<Nothing> composite;
  std::optional<std::string> token;

  void describe(auto& field) {
    MetricAlarms::describe(field);
    field("CompositeAlarms", aws::EvenIfEmpty{composite});
    field("NextToken", token);
  }
};

// One more than a page, from `first` on: of those named, or else of those whose ARN has the prefix.
Outcome<ShownAlarms> find_alarms(Catalog& catalog, Turn& /*turn*/, const AlarmsRequest& request, const AlarmArns& named,
                                 const std::string& prefix, const std::string& first) {
  ShownAlarms found;
  const auto offer = [&](const alarm::Alarm& alarm) {
    if (alarm.arn.arn() >= first && request.admits(alarm)) found.push_back(shown(alarm));
  };
  for (const alarm::Alarm* alarm : alarms_named(catalog, named)) offer(*alarm);
  const auto& alarms = watch_of(catalog).alarms();
  auto next = named.empty() ? alarms.lower_bound(first) : alarms.end();
  for (; next != alarms.end() && next->first.starts_with(prefix) && std::ssize(found) <= request.listing.most; ++next)
    offer(next->second);
  return found;
}

Reply<AlarmsPage> describe_alarms(Call& call, AlarmsRequest& request) {
  NIXIE_CO_TRY(request.listing.check());
  const auto position = parts_of(request.listing.token);
  NIXIE_CO_TRY(position);
  if (position->size() > 1) co_return bad_token();
  const auto named = arns_of(call, request.names);
  NIXIE_CO_TRY(named);
  if (request.state) NIXIE_CO_TRY(alarm::state_named(*request.state));
  if (!named->empty() && !request.prefix.empty())
    co_return aws::error(aws::Code::cloudwatch_validation, "AlarmNames and AlarmNamePrefix cannot both be given.");
  AlarmsPage page;
  // Only composite alarms have children.
  if (!request.listing.wants_metric_alarms() || !request.children_of.empty() || !request.parents_of.empty())
    co_return page;

  const std::string prefix = alarm::alarm_arn(call.region, account_id, request.prefix);
  const std::string first = std::max(prefix, position->empty() ? "" : position->front());
  const auto most = static_cast<std::size_t>(request.listing.most);
  auto asked = shard::ask_every_shard<find_alarms>(call, request, *named, prefix, first);
  auto answers = co_await asked;
  NIXIE_CO_TRY(answers);
  page.alarms = joined(std::move(*answers));
  std::ranges::sort(page.alarms, {}, &ShownAlarm::arn);
  if (page.alarms.size() > most) page.token = token_of({page.alarms[most].arn});
  page.alarms.resize(std::min(most, page.alarms.size()));
  co_return page;
}

struct ForMetricRequest {
  alarm::MetricName metric;
  std::optional<std::string> statistic;
  std::string extended_statistic;
  std::optional<std::int64_t> period;
  std::optional<std::string> unit;

  void describe(auto& field) {
    metric.describe(field);
    field("Statistic", statistic);
    field("ExtendedStatistic", extended_statistic);
    field("Period", period);
    field("Unit", unit);
  }

  [[nodiscard]] bool admits(const alarm::Config& config) const {
    return (!statistic || statistic == config.statistic) && (!period || period == config.period) &&
           (!unit || unit == config.unit) && extended_statistic.empty();
  }
};

Outcome<MetricAlarms> find_for_metric(Catalog& catalog, Turn& /*turn*/, const ForMetricRequest& request,
                                      const alarm::MetricId& metric) {
  MetricAlarms found;
  for (const auto& [arn, alarm] : watch_of(catalog).alarms()) {
    if (alarm.source.metric != metric || !request.admits(alarm.config)) continue;
    if (found.alarms.size() == 5000)
      return aws::error(aws::Code::cloudwatch_limit_exceeded, "The metric has over 5000 alarms. Use DescribeAlarms.");
    found.alarms.push_back(shown(alarm));
  }
  return found;
}

Reply<MetricAlarms> describe_alarms_for_metric(Call& call, ForMetricRequest& request) {
  const auto metric = request.metric.in(call.region);
  NIXIE_CO_TRY(metric);
  auto asked = shard::ask_owner<find_for_metric>(call, home_of(*metric), request, *metric);
  co_return co_await asked;
}

}  // namespace

void add_alarm_listings(Actions& actions) {
  actions.add<describe_alarms>("DescribeAlarms");
  actions.add<describe_alarms_for_metric>("DescribeAlarmsForMetric");
}

}  // namespace nixie::api::cloudwatch
