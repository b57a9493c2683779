// DescribeAlarms, DescribeAlarmsForMetric and DescribeAlarmHistory.
#include <algorithm>
#include <ranges>

#include "api/cloudwatch/shapes.h"

namespace nixie::api::cloudwatch {
namespace {

constexpr std::int64_t max_records = 100;
constexpr std::array<std::string_view, 5> item_types{"ConfigurationUpdate", "StateUpdate", "Action",
                                                     "AlarmContributorStateUpdate", "AlarmContributorAction"};

struct Listing {
  std::vector<std::string> types;
  std::int64_t most = max_records;
  std::optional<std::string> token;

  void describe(auto& field) {
    field("AlarmTypes", types);
    field("MaxRecords", most);
    field("NextToken", token);
  }

  [[nodiscard]] aws::Result<> check() const {
    constexpr std::array<std::string_view, 3> known{"MetricAlarm", "CompositeAlarm", "LogAlarm"};
    for (const std::string& type : types) NIXIE_TRY(alarm::choose("alarmTypes", type, known));
    if (most < 1 || most > max_records)
      return aws::error(aws::Code::cloudwatch_validation, "MaxRecords must be from 1 to {}.", max_records);
    return {};
  }

  [[nodiscard]] bool wants_metric_alarms() const {
    return types.empty() || std::ranges::count(types, "MetricAlarm") > 0;
  }
};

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
           (action_prefix.empty() || std::ranges::any_of(alarm.config.actions | std::views::join, has_prefix));
  }
};

struct ShownAlarm {
  explicit ShownAlarm(const alarm::Alarm& alarm)
      : arn(alarm.arn.arn()), config(alarm.config), configured_at(alarm.configured_at), status(alarm.status) {}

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
  auto listed = on_every_watch(call, [&](alarm::Watch& watch, queue::Turn&) {
    const std::size_t enough = page.alarms.size() + most + 1;
    const auto offer = [&](const alarm::Alarm* alarm) {
      if (alarm != nullptr && alarm->arn.arn() >= first && request.admits(*alarm)) page.alarms.emplace_back(*alarm);
    };
    for (const std::string& arn : std::set(named->begin(), named->end())) offer(watch.find(arn));
    auto next = named->empty() ? watch.alarms().lower_bound(first) : watch.alarms().end();
    for (; next != watch.alarms().end() && next->first.starts_with(prefix) && page.alarms.size() < enough; ++next)
      offer(&next->second);
    return aws::Result<>();
  });
  NIXIE_CO_TRY(co_await listed);
  std::ranges::sort(page.alarms, {}, &ShownAlarm::arn);
  if (page.alarms.size() > most) page.token = token_of({page.alarms[most].arn});
  while (page.alarms.size() > most) page.alarms.pop_back();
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

Reply<MetricAlarms> describe_alarms_for_metric(Call& call, ForMetricRequest& request) {
  const auto metric = request.metric.in(call.region);
  NIXIE_CO_TRY(metric);
  MetricAlarms found;
  const alarm::Source source(*metric, account_id);
  auto listed = on_watch_of(call, source, [&](alarm::Watch& watch, queue::Turn&) -> aws::Result<> {
    for (const auto& [arn, alarm] : watch.alarms()) {
      if (alarm.source.metric != *metric || !request.admits(alarm.config)) continue;
      if (found.alarms.size() == 5000)
        return aws::error(aws::Code::cloudwatch_limit_exceeded, "The metric has over 5000 alarms. Use DescribeAlarms.");
      found.alarms.emplace_back(alarm);
    }
    return {};
  });
  NIXIE_CO_TRY(co_await listed);
  co_return found;
}

struct HistoryRequest {
  std::optional<std::string> name;
  std::string contributor;
  std::optional<std::string> type;
  Timestamp start;
  Timestamp end = never;
  std::optional<std::string> scan_by;
  Listing listing;

  void describe(auto& field) {
    field("AlarmName", name);
    field("AlarmContributorId", contributor);
    field("HistoryItemType", type);
    field("StartDate", start);
    field("EndDate", end);
    field("ScanBy", scan_by);
    listing.describe(field);
  }
};

struct ShownItem : alarm::Journal::Item {
  void describe(auto& field) {
    constexpr std::string_view marker = ":alarm:";
    field("AlarmName", std::string_view(alarm_arn).substr(alarm_arn.find(marker) + marker.size()));
    field("AlarmType", "MetricAlarm");
    field("Timestamp", time);
    field("HistoryItemType", item_types.at(std::to_underlying(kind)));
    field("HistorySummary", summary);
    field("HistoryData", data);
  }
};

struct HistoryPage {
  std::vector<ShownItem> items;
  std::optional<std::string> token;

  void describe(auto& field) {
    field("AlarmHistoryItems", aws::EvenIfEmpty{items});
    field("NextToken", token);
  }
};

Reply<HistoryPage> describe_alarm_history(Call& call, HistoryRequest& request) {
  NIXIE_CO_TRY(request.listing.check());
  const auto first = place_in(request.listing.token);
  NIXIE_CO_TRY(first);
  const auto ascending = is_ascending(request.scan_by);
  NIXIE_CO_TRY(ascending);
  if (request.type) NIXIE_CO_TRY(alarm::choose("historyItemType", *request.type, item_types));
  HistoryPage page;
  if (!request.listing.wants_metric_alarms() || !request.contributor.empty()) co_return page;

  const std::string arn = alarm::alarm_arn(call.region, account_id, request.name.value_or(""));
  const auto most = static_cast<std::size_t>(request.listing.most);
  const auto place_of = [sign = *ascending ? 1 : -1](const alarm::Journal::Item& item) {
    return Place(sign * epoch_millis(item.time), sign * static_cast<std::int64_t>(item.number));
  };
  auto listed = on_every_watch(call, [&](alarm::Watch& watch, queue::Turn&) {
    std::vector<std::reference_wrapper<const alarm::Journal::Item>> found;
    for (const alarm::Journal::Item& item : watch.journal().items()) {
      if ((request.name ? item.alarm_arn == arn : item.alarm_arn.starts_with(arn)) && item.time >= request.start &&
          item.time <= request.end && (!request.type || request.type == item_types.at(std::to_underlying(item.kind))) &&
          place_of(item) >= *first) {
        found.emplace_back(item);
      }
    }
    const auto enough = std::ranges::next(found.begin(), request.listing.most + 1, found.end());
    std::ranges::nth_element(found, enough, {}, place_of);
    std::for_each(found.begin(), enough, [&](const alarm::Journal::Item& item) { page.items.push_back({item}); });
    return aws::Result<>();
  });
  NIXIE_CO_TRY(co_await listed);
  std::ranges::sort(page.items, {}, place_of);
  if (page.items.size() > most) {
    page.token = token_at(place_of(page.items[most]));
    page.items.resize(most);
  }
  co_return page;
}

}  // namespace

void add_alarm_listings(Actions& actions) {
  actions.add<describe_alarms>("DescribeAlarms");
  actions.add<describe_alarms_for_metric>("DescribeAlarmsForMetric");
  actions.add<describe_alarm_history>("DescribeAlarmHistory");
}

}  // namespace nixie::api::cloudwatch
