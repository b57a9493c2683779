// PutMetricAlarm, SetAlarmState, EnableAlarmActions, DisableAlarmActions and DeleteAlarms.
#include "api/cloudwatch/shapes.h"
#include "base/digest.h"
#include "shard/shard.h"

namespace nixie::api::cloudwatch {
namespace {

struct PutAlarmRequest {
  alarm::Config config;
  std::vector<Tag> tags;
  std::vector<Nothing> metrics;
  std::string threshold_metric;
  std::string extended_statistic;
  std::optional<std::int64_t> evaluation_interval;
  Unwanted criteria;
  Unwanted window;
  Unwanted warm_up;
  Unwanted action_configuration;

  void describe(auto& field) {
    config.describe(field);
    field("Tags", tags);
    field("Metrics", metrics);
    field("ThresholdMetricId", threshold_metric);
    field("ExtendedStatistic", extended_statistic);
    field("EvaluationInterval", evaluation_interval);
    field("EvaluationCriteria", criteria);
    field("EvaluationWindow", window);
    field("WarmUpConfiguration", warm_up);
    field("ActionConfiguration", action_configuration);
  }

  [[nodiscard]] aws::Result<> check_supported() const {
    constexpr std::string_view one_metric = "Name one metric with Namespace, MetricName, Dimensions and Statistic.";
    NIXIE_TRY(refuse_if(!metrics.empty() || !threshold_metric.empty(),
                        "metric math or anomaly detection (Metrics, ThresholdMetricId)", one_metric));
    NIXIE_TRY(refuse_if(criteria || evaluation_interval, "EvaluationCriteria or EvaluationInterval", one_metric));
    NIXIE_TRY(refuse_if(!extended_statistic.empty(), "percentiles (ExtendedStatistic)", "Use Statistic."));
    return refuse_if(window || warm_up || action_configuration,
                     "EvaluationWindow, WarmUpConfiguration or ActionConfiguration", "Leave it out.");
  }
};

struct StateRequest {
  std::string name;
  std::string state;
  std::optional<std::string> reason;
  std::string reason_data;

  void describe(auto& field) {
    field("AlarmName", name);
    field("StateValue", state);
    field("StateReason", reason);
    field("StateReasonData", reason_data);
  }
};

struct NamesRequest {
  std::vector<std::string> names;

  void describe(auto& field) { field("AlarmNames", names); }
};

Reply<Nothing> put_metric_alarm(Call& call, PutAlarmRequest& request) {
  NIXIE_CO_TRY(request.check_supported());
  const auto definition = alarm::Definition::of(call.region, account_id, std::move(request.config));
  NIXIE_CO_TRY(definition);
  const auto tags = with_tags({}, request.tags);
  NIXIE_CO_TRY(tags);
  const queue::QueueId id{random64()};
  auto put = on_watch_of(call, definition->source, [&](alarm::Watch& watch, queue::Turn& turn) {
    return watch.put(*definition, id, *tags, turn.now);
  });
  NIXIE_CO_TRY(co_await put);

  // If it used to watch another shard's metric, it has now started afresh here.
  const auto& home = call.shards[shard::shard_of(definition->source.home(), call.shards.size())];
  for (const auto& other : call.shards) {
    if (other == home) continue;
    auto erased = call.on_shard(*other, [&](queue::Catalog& catalog, queue::Turn& turn) {
      auto& watch = catalog.annex<alarm::Watch>();
      if (alarm::Alarm* old = watch.find(definition->arn.arn())) watch.erase(*old, turn.now);
      return Step();
    });
    NIXIE_CO_TRY(co_await erased);
  }
  co_return Nothing();
}

Reply<Nothing> put_composite_alarm(Call& /*call*/, Nothing& /*request*/) {
  co_return std::unexpected(refuse_if(true, "composite alarms", "Give each metric alarm its own actions.").error());
}

Reply<Nothing> set_alarm_state(Call& call, StateRequest& request) {
  NIXIE_CO_TRY(alarm::check_text("AlarmName", request.name, 1, 255));
  const auto state = alarm::state_named(request.state);
  NIXIE_CO_TRY(state);
  if (!request.reason) co_return aws::missing_parameter("StateReason");
  NIXIE_CO_TRY(alarm::check_text("StateReason", *request.reason, 0, 1023));
  NIXIE_CO_TRY(alarm::check_text("StateReasonData", request.reason_data, 0, 4000));
  if (!aws::parse_json(request.reason_data))
    co_return aws::error(aws::Code::cloudwatch_invalid_format, "StateReasonData must be a JSON object.");
  auto set = on_alarms(call, {alarm::alarm_arn(call.region, account_id, request.name)},
                       [&](alarm::Watch& watch, alarm::Alarm& alarm, queue::Turn& turn) {
                         watch.set_state(alarm, {*state, *request.reason, request.reason_data, turn.now}, turn);
                         return aws::Result<>();
                       });
  const auto found = co_await set;
  NIXIE_CO_TRY(found);
  if (*found > 0) co_return Nothing();
  co_return aws::error(aws::Code::cloudwatch_resource_not_found, "There is no alarm named {} in {}.",
                       aws::excerpt(request.name), call.region);
}

// As on AWS, names that no alarm has are passed over.
Reply<Nothing> change_each(Call& call, NamesRequest& request, void (*change)(alarm::Watch&, alarm::Alarm&, Timestamp)) {
  const auto arns = arns_of(call, request.names);
  NIXIE_CO_TRY(arns);
  auto changed = on_alarms(call, *arns, [change](alarm::Watch& watch, alarm::Alarm& alarm, queue::Turn& turn) {
    change(watch, alarm, turn.now);
    return aws::Result<>();
  });
  NIXIE_CO_TRY(co_await changed);
  co_return Nothing();
}

template <bool Enabled>
Reply<Nothing> switch_actions(Call& call, NamesRequest& request) {
  return change_each(call, request, [](alarm::Watch& watch, alarm::Alarm& alarm, Timestamp now) {
    watch.enable_actions(alarm, Enabled, now);
  });
}

Reply<Nothing> delete_alarms(Call& call, NamesRequest& request) {
  return change_each(call, request,
                     [](alarm::Watch& watch, alarm::Alarm& alarm, Timestamp now) { watch.erase(alarm, now); });
}

}  // namespace

void add_alarms(Actions& actions) {
  actions.add<put_metric_alarm>("PutMetricAlarm");
  actions.add<put_composite_alarm>("PutCompositeAlarm");
  actions.add<set_alarm_state>("SetAlarmState");
  actions.add<switch_actions<true>>("EnableAlarmActions");
  actions.add<switch_actions<false>>("DisableAlarmActions");
  actions.add<delete_alarms>("DeleteAlarms");
}

}  // namespace nixie::api::cloudwatch
