// The right that each action needs before it starts. Rights on what a request only points to, such as a dead-letter
// queue, are required by the action itself, once it has parsed that.
#include "api/rules.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "aws/arn.h"
#include "aws/decode.h"
#include "base/text.h"

namespace nixie::api {
namespace {

enum class Naming {
  queue_url,
  bare_name,
  arn,
  subscription,  // whose rights are its topic's
  alarm,
  alarms,
  everything,
  later,  // nothing is needed, or the action requires it itself
};

struct Rule {
  std::string_view service;
  std::string_view actions;
  Naming naming;
  std::string_view parameters;
  std::string_view also_known_as;  // each is needed, unless the action is granted by its own name
};

constexpr auto rule_table = std::to_array<Rule>({
    {"sqs",
     "SendMessage ReceiveMessage DeleteMessage ChangeMessageVisibility GetQueueAttributes SetQueueAttributes "
     "PurgeQueue "
     "DeleteQueue AddPermission RemovePermission TagQueue UntagQueue ListQueueTags ListDeadLetterSourceQueues",
     Naming::queue_url, "QueueUrl"},
    {"sqs", "CreateQueue GetQueueUrl", Naming::bare_name, "QueueName"},
    {"sqs", "StartMessageMoveTask ListMessageMoveTasks", Naming::arn, "SourceArn"},
    {"sqs", "CancelMessageMoveTask", Naming::later},
    {"sqs", "ListQueues", Naming::everything},
    {"sts", "GetCallerIdentity", Naming::later},
    {"nixie", "ListMessages SummarizeMessages", Naming::queue_url, "QueueUrl", "sqs:ReceiveMessage"},
    {"nixie", "RedriveMessages", Naming::queue_url, "QueueUrl", "sqs:ReceiveMessage sqs:DeleteMessage"},
    {"nixie", "DiscardMessages", Naming::queue_url, "QueueUrl", "sqs:DeleteMessage"},
    {"nixie", "DescribeQueues", Naming::everything, "", "sqs:GetQueueAttributes"},
    {"nixie", "DescribeCluster", Naming::everything},
    {"sns", "CreateTopic", Naming::bare_name, "Name"},
    {"sns",
     "Publish DeleteTopic GetTopicAttributes SetTopicAttributes AddPermission RemovePermission Subscribe "
     "ConfirmSubscription ListSubscriptionsByTopic",
     Naming::arn, "TopicArn TargetArn"},
    {"sns", "TagResource UntagResource ListTagsForResource GetDataProtectionPolicy PutDataProtectionPolicy",
     Naming::arn, "ResourceArn"},
    {"sns", "Unsubscribe GetSubscriptionAttributes SetSubscriptionAttributes", Naming::subscription, "SubscriptionArn"},
    {"sns", "ListTopics ListSubscriptions", Naming::everything},
    {"cloudwatch", "PutMetricAlarm SetAlarmState", Naming::alarm, "AlarmName"},
    {"cloudwatch", "DeleteAlarms EnableAlarmActions DisableAlarmActions", Naming::alarms},
    {"cloudwatch", "TagResource UntagResource ListTagsForResource", Naming::arn, "ResourceARN"},
    {"cloudwatch",
     "DescribeAlarms DescribeAlarmsForMetric DescribeAlarmHistory GetMetricData GetMetricStatistics ListMetrics "
     "PutMetricData",
     Naming::everything},
});

const Rule* rule_for(const std::string& action) {
  static const auto rules = [] {
    std::unordered_map<std::string, const Rule*> all;
    for (const Rule& rule : rule_table) {
      for (const auto name : split(rule.actions, ' ')) all[fmt::format("{}:{}", rule.service, name)] = &rule;
    }
    return all;
  }();
  const auto found = rules.find(action);
  return found == rules.end() ? nullptr : found->second;
}

// Reading, and the flow of messages, are not audited.
bool is_routine(std::string_view action) {
  static constexpr auto starts =
      std::to_array<std::string_view>({"SendMessage", "ReceiveMessage", "DeleteMessage", "ChangeMessage", "Publish",
                                       "Invoke", "PutMetricData", "Get", "List", "Describe", "Summarize"});
  return action != "PublishVersion" &&
         std::ranges::any_of(starts, [&](std::string_view start) { return action.starts_with(start); });
}

struct AlarmNames {
  std::vector<std::string> names;

  void describe(auto& field) { field("AlarmNames", names); }
};

aws::Result<std::vector<std::string>> resources_of(const Call& call, const Rule& rule, const aws::Node& request) {
  const auto local = [&](std::string_view name, std::string_view kind = {}) {
    return aws::arn_of(rule.service == "nixie" ? "sqs" : rule.service, call.region, account_id,
                       std::string(kind).append(name));
  };
  std::vector<std::string> resources;
  if (rule.naming == Naming::later) return resources;
  if (rule.naming == Naming::alarms) {
    auto alarms = aws::Decoder(aws::UnknownMembers::ignore).decode<AlarmNames>(request);
    NIXIE_TRY(alarms);
    for (const std::string& name : alarms->names) resources.push_back(local(name, "alarm:"));
  }
  for (const std::string_view parameter : split(rule.parameters, ' ')) {
    const aws::Node* given = parameter.empty() ? nullptr : request.member(parameter);
    const std::string_view text = given != nullptr ? given->text : "";
    if (text.size() > 4096) return aws::invalid_value(parameter, text, "It is too long.");
    if (rule.naming == Naming::queue_url) {
      // A URL that names no queue is the action's to refuse.
      if (const auto name = call.queue_at(text)) resources.push_back(name->arn());
      return resources;
    }
    if (text.empty()) continue;
    if (rule.naming == Naming::arn) resources.emplace_back(text);
    if (rule.naming == Naming::subscription) resources.emplace_back(text.substr(0, text.rfind(':')));
    if (rule.naming == Naming::bare_name) resources.push_back(local(text));
    if (rule.naming == Naming::alarm) resources.push_back(local(text, "alarm:"));
  }
  if (resources.empty()) resources.push_back(local("*"));
  return resources;
}

}  // namespace

aws::Result<> declare(Call& call, std::string_view service, std::string_view action, const aws::Node& request) {
  const bool routine = is_routine(action);
  if (routine && !call.intent.key) return {};
  if (action.ends_with("Batch")) action.remove_suffix(std::string_view("Batch").size());
  const std::string name = std::string(service == "monitoring" ? "cloudwatch" : service).append(":").append(action);
  if (!routine) call.intent.action = name;
  const Rule* rule = rule_for(name);
  if (rule == nullptr) {
    if (!call.intent.key) return {};
    return aws::error(aws::Code::access_denied, "No key can be granted {}.", name);
  }
  auto resources = resources_of(call, *rule, request);
  NIXIE_TRY(resources);
  for (const std::string& resource : *resources) {
    for (const auto alias : split(rule->also_known_as, ' ')) call.intent.rights.push_back({name, resource, alias});
  }
  return {};
}

void declare(Call& call, std::string action, std::string resource) {
  if (!is_routine(std::string_view(action).substr(action.find(':') + 1))) call.intent.action = action;
  call.intent.rights.push_back({std::move(action), std::move(resource)});
}

}  // namespace nixie::api
