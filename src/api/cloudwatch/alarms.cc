// PutMetricAlarm, SetAlarmState, EnableAlarmActions, DisableAlarmActions and DeleteAlarms.
#include "api/cloudwatch/shapes.h"
#include "api/rights.h"
#include "base/digest.h"
#include "queue/tags.h"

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

// What an alarm that exists keeps when it is put again.
struct Inheritance {
  std::optional<alarm::Status> status;
  StringMap tags;
};

Outcome<Inheritance> inheritance_of(Catalog& catalog, Turn& /*turn*/, const std::string& arn) {
  const alarm::Alarm* alarm = watch_of(catalog).find(arn);
  return alarm == nullptr ? Inheritance() : Inheritance{alarm->status, alarm->tags};
}

Outcome<bool> put_alarm(Catalog& catalog, Turn& turn, const std::string& region, const alarm::Config& config,
                        const queue::QueueId& id, const Inheritance& start) {
  auto definition = alarm::Definition::of(region, account_id, config);
  NIXIE_TRY(definition);
  NIXIE_TRY(watch_of(catalog).put(std::move(*definition), id, start.tags, turn.now, start.status));
  return true;
}

Outcome<bool> give_up_alarm(Catalog& catalog, Turn& /*turn*/, const std::string& arn) {
  for (alarm::Alarm* alarm : alarms_named(catalog, {arn})) watch_of(catalog).give_up(*alarm);
  return true;
}

Reply<Nothing> put_metric_alarm(Call& call, PutAlarmRequest& request) {
  NIXIE_CO_TRY(request.check_supported());
  const auto definition = alarm::Definition::of(call.region, account_id, request.config);
  NIXIE_CO_TRY(definition);
  auto tags = queue::with_plain_tags({}, by_key(request.tags), {});
  NIXIE_CO_TRY(tags);
  const std::set<std::string> targets = request.config.targets();
  for (const std::string& target : targets) {
    auto allowed = require_sending(call, target);
    NIXIE_CO_TRY(co_await allowed);
  }

  // If it used to watch another shard's metric, it moves: first in, and then out.
  shard::Shard& home = call.owner_of(definition->source.home());
  Inheritance start{.tags = std::move(*tags)};
  std::vector<shard::Shard*> old_homes;
  for (const auto& other : call.shards) {
    if (other.get() == &home) continue;
    auto asked = shard::ask<inheritance_of>(call, *other, definition->arn.arn());
    auto found = co_await asked;
    NIXIE_CO_TRY(found);
    if (!found->status) continue;
    start = std::move(*found);
    old_homes.push_back(other.get());
  }
  auto put = shard::ask<put_alarm>(call, home, call.region, request.config, queue::QueueId{random64()}, start);
  NIXIE_CO_TRY(co_await put);
  for (shard::Shard* old : old_homes) {
    auto given_up = shard::ask<give_up_alarm>(call, *old, definition->arn.arn());
    NIXIE_CO_TRY(co_await given_up);
  }
  co_return Nothing();
}

Reply<Nothing> put_composite_alarm(Call& /*call*/, Nothing& /*request*/) {
  co_return std::unexpected(refuse_if(true, "composite alarms", "Give each metric alarm its own actions.").error());
}

Outcome<bool> set_state(Catalog& catalog, Turn& turn, const std::string& arn, const alarm::Status& status) {
  alarm::Alarm* alarm = watch_of(catalog).find(arn);
  if (alarm != nullptr)
    watch_of(catalog).set_state(*alarm, {status.state, status.reason, status.reason_data, turn.now}, turn);
  return alarm != nullptr;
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
  const alarm::Status status{*state, *request.reason, request.reason_data};
  auto set = shard::ask_every_shard<set_state>(call, alarm::alarm_arn(call.region, account_id, request.name), status);
  const auto found = co_await set;
  NIXIE_CO_TRY(found);
  if (std::count(found->begin(), found->end(), true) > 0) co_return Nothing();
  co_return aws::error(aws::Code::cloudwatch_resource_not_found, "There is no alarm named {} in {}.",
                       aws::excerpt(request.name), call.region);
}

enum class Change : std::uint8_t { enable, disable, erase };

Outcome<bool> apply_change(Catalog& catalog, Turn& turn, const AlarmArns& arns, const Change& change) {
  for (alarm::Alarm* alarm : alarms_named(catalog, arns)) {
    if (change == Change::erase) {
      watch_of(catalog).erase(*alarm, turn.now);
    } else {
      watch_of(catalog).enable_actions(*alarm, change == Change::enable, turn.now);
    }
  }
  return true;
}

// As on AWS, names that no alarm has are passed over.
template <Change Wanted>
Reply<Nothing> change_each(Call& call, NamesRequest& request) {
  const auto arns = arns_of(call, request.names);
  NIXIE_CO_TRY(arns);
  auto changed = shard::ask_every_shard<apply_change>(call, *arns, Wanted);
  NIXIE_CO_TRY(co_await changed);
  co_return Nothing();
}

}  // namespace

void add_alarms(Actions& actions) {
  actions.add<put_metric_alarm>("PutMetricAlarm");
  actions.add<put_composite_alarm>("PutCompositeAlarm");
  actions.add<set_alarm_state>("SetAlarmState");
  actions.add<change_each<Change::enable>>("EnableAlarmActions");
  actions.add<change_each<Change::disable>>("DisableAlarmActions");
  actions.add<change_each<Change::erase>>("DeleteAlarms");
}

}  // namespace nixie::api::cloudwatch
