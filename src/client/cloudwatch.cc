#include "client/cloudwatch.h"

#include "client/query.h"

namespace nixie::client {
namespace {

void add_metric(pugi::xml_node metric, Alarm& alarm) {
  if (std::string_view(metric.child_value("Namespace")) != "AWS/SQS") return;
  for (const pugi::xml_node dimension : metric.child("Dimensions").children("member")) {
    if (std::string_view(dimension.child_value("Name")) != "QueueName") continue;
    alarm.metrics.push_back({dimension.child_value("Value"), metric.child_value("MetricName")});
  }
}

Alarm read_alarm(pugi::xml_node node) {
  Alarm alarm{node.child_value("AlarmName")};
  add_metric(node, alarm);
  for (const pugi::xml_node one : node.child("Metrics").children("member")) {
    add_metric(one.child("MetricStat").child("Metric"), alarm);
  }
  if (!node.child("ActionsEnabled").text().as_bool(true)) return alarm;
  for (const pugi::xml_node action : node.child("AlarmActions").children("member")) {
    alarm.actions.emplace_back(action.child_value());
  }
  return alarm;
}

}  // namespace

Called<std::vector<Alarm>> describe_alarms(Connection& connection, const std::string& region, const std::string& name) {
  Query query{Api::cloudwatch, "DescribeAlarms", region, "the region " + region, {{"MaxRecords", "100"}}};
  if (!name.empty()) query.parameters.emplace_back("AlarmNames.member.1", name);
  std::vector<Alarm> alarms;
  NIXIE_TRY(ask(connection, query, [&](pugi::xml_node result) {
    for (const pugi::xml_node one : result.child("MetricAlarms").children("member")) alarms.push_back(read_alarm(one));
  }));
  return alarms;
}

Called<void> put_alarm(Connection& connection, const std::string& region, const DepthAlarm& alarm) {
  Parameters parameters{
      {"AlarmName", alarm.name},
      {"AlarmDescription",
       fmt::format("{0} holds dead letters. To see why: dlq why --dlq {0} --region {1}", alarm.queue, region)},
      {"Namespace", "AWS/SQS"},
      {"MetricName", std::string(depth_metric)},
      {"Dimensions.member.1.Name", "QueueName"},
      {"Dimensions.member.1.Value", alarm.queue},
      {"Statistic", "Maximum"},
      {"Period", std::to_string(alarm.period.count())},
      {"EvaluationPeriods", "1"},
      {"ComparisonOperator", "GreaterThanThreshold"},
      {"Threshold", "0"},
      {"TreatMissingData", "notBreaching"},  // an idle queue stops reporting
      {"AlarmActions.member.1", alarm.topic}};
  return ask(connection, {Api::cloudwatch, "PutMetricAlarm", region, alarm.name, std::move(parameters)});
}

}  // namespace nixie::client
