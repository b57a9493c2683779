#include "resources/declaration.h"

#include <array>

#include <boost/json/serialize.hpp>

#include "alarm/built_in.h"
#include "api/call.h"
#include "aws/arn.h"
#include "base/json.h"
#include "base/text.h"
#include "resources/code.h"
#include "resources/entry.h"

namespace nixie::resources {
namespace {

using enum Entry::Type;

void read_tags(Entry& entry, Resource& resource) {
  if (const Yaml* tags = entry.find("tags", "nixie:")) resource.tags = entry.text_map(*tags);
}

void read_queue(Entry& entry, Resource& queue) {
  if (const Yaml* target = entry.find("dead_letter_queue", "RedrivePolicy")) {
    if (target->text == queue.name) entry.refuse(*target, "it cannot be its own dead_letter_queue");
    queue.settings["RedrivePolicy"] =
        json::serialize(json::object{{"deadLetterTargetArn", entry.reference("queue", *target)},
                                     {"maxReceiveCount", entry.value(entry.require("max_receive_count"), integer)}});
  } else if (const Yaml* count = entry.find("max_receive_count")) {
    entry.refuse(*count, "max_receive_count needs a dead_letter_queue");
  }
  entry.copy(integer, {"visibility_timeout", "message_retention_period", "delay_seconds",
                       "receive_message_wait_time_seconds", "maximum_message_size"});
  entry.copy(flag, {"content_based_deduplication"});
  entry.copy(text, {"deduplication_scope", "fifo_throughput_limit"});
  entry.copy(document, {"policy", "redrive_allow_policy"});
  read_tags(entry, queue);
}

void read_topic(Entry& entry, Resource& topic) {
  entry.copy(text, {"display_name", "fifo_throughput_scope"});
  entry.copy(flag, {"content_based_deduplication"});
  entry.copy(integer, {"signature_version", "maximum_message_size"});
  entry.copy(document, {"policy", "delivery_policy"});
  read_tags(entry, topic);
}

void read_subscription(Entry& entry, Subscription& subscription) {
  const Yaml& topic = entry.require("topic");
  subscription.topic_arn = entry.reference("topic", topic);
  for (const std::string_view kind : {"queue", "function", "url", "email", "email_json"}) {
    const Yaml* endpoint = entry.find(kind, "Endpoint");
    if (endpoint == nullptr) continue;
    if (!subscription.protocol.empty()) entry.refuse(*endpoint, "it has two endpoints. Make a subscription for each");
    const bool inside = kind == "queue" || kind == "function";
    subscription.endpoint = inside ? entry.reference(kind, *endpoint) : entry.text(*endpoint);
    subscription.protocol = kind == "queue"                                  ? "sqs"
                            : kind == "function"                             ? "lambda"
                            : kind == "email"                                ? "email"
                            : kind == "email_json"                           ? "email-json"
                            : to_lower(endpoint->text).starts_with("https:") ? "https"
                                                                             : "http";
  }
  if (subscription.protocol.empty()) entry.refuse(topic, "it needs a queue, function, url, email or email_json");
  subscription.arn = subscription.topic_arn + subscription.protocol + subscription.endpoint;
  if (const Yaml* target = entry.find("dead_letter_queue", "RedrivePolicy")) {
    subscription.settings["RedrivePolicy"] =
        json::serialize(json::object{{"deadLetterTargetArn", entry.reference("queue", *target)}});
  }
  entry.copy(flag, {"raw_message_delivery"});
  entry.copy(document, {"filter_policy", "delivery_policy"});
  entry.copy(text, {"filter_policy_scope"});
}

void read_function(Entry& entry, Function& function, const std::filesystem::path& folder) {
  const Yaml& code = entry.require("code", "zip");
  if (const std::string path = entry.text(code); !path.empty()) {
    auto zip = zip_of(folder / path);
    if (zip) function.zip = std::move(*zip);
    if (!zip) entry.refuse(code, zip.error().message);
  }
  const Yaml* named = entry.find("role");
  const std::string role = named != nullptr ? entry.text(*named) : function.name;
  function.settings["Role"] =
      role.starts_with("arn:") ? role : fmt::format("arn:aws:iam::{}:role/{}", api::account_id, role);
  entry.copy(text, {"runtime", "handler", "description"});
  entry.copy(integer, {"timeout", "memory_size"});
  if (const Yaml* variables = entry.find("environment"))
    function.settings["Environment"] = {{"Variables", entry.text_map(*variables)}};
  for (const auto& [key, kind] : {std::pair{"dead_letter_queue", "queue"}, {"dead_letter_topic", "topic"}}) {
    const Yaml* target = entry.find(key, "DeadLetterConfig");
    if (target == nullptr) continue;
    if (function.settings.contains("DeadLetterConfig")) entry.refuse(*target, "it has a dead_letter_queue already");
    function.settings["DeadLetterConfig"] = {{"TargetArn", entry.reference(kind, *target)}};
  }
  entry.copy(integer, {"maximum_retry_attempts", "maximum_event_age_in_seconds"}, function.event_policy);
  json::object destinations;
  for (const auto& [key, side] : {std::pair{"on_success", "OnSuccess"}, {"on_failure", "OnFailure"}}) {
    if (const Yaml* target = entry.find(key))
      destinations[side] = {{"Destination", entry.target(*target, {"queue", "topic", "function"})}};
  }
  if (!destinations.empty()) function.event_policy["DestinationConfig"] = std::move(destinations);
  entry.copy(integer, {"reserved_concurrent_executions"}, function.concurrency);
  read_tags(entry, function);
}

void read_trigger(Entry& entry, Trigger& trigger) {
  trigger.queue_arn = entry.reference("queue", entry.require("queue"));
  trigger.function_arn = entry.reference("function", entry.require("function"));
  trigger.arn = trigger.queue_arn + trigger.function_arn;
  entry.copy(flag, {"enabled"});
  entry.copy(integer, {"batch_size", "maximum_batching_window_in_seconds"});
  if (const Yaml* most = entry.find("maximum_concurrency"))
    trigger.settings["ScalingConfig"] = {{"MaximumConcurrency", entry.value(*most, integer)}};
  if (const Yaml* reports = entry.find("report_batch_item_failures")) {
    auto& types = trigger.settings["FunctionResponseTypes"].emplace_array();
    if (entry.value(*reports, flag) == json::value(true)) types.emplace_back("ReportBatchItemFailures");
  }
  if (const Yaml* patterns = entry.find("filters", "pattern")) {
    auto& filters = trigger.settings["FilterCriteria"].emplace_object()["Filters"].emplace_array();
    for (const Yaml& pattern : one_or_more(*patterns))
      filters.push_back(json::object{{"Pattern", entry.value(pattern, document)}});
  }
}

// PutMetricAlarm takes any name, as on AWS, and a misspelt one makes an alarm that never goes on.
bool is_never_reported(const json::object& members) {
  alarm::MetricId metric{.name = text_of(value_at(members, "/MetricName")),
                         .space = text_of(value_at(members, "/Namespace"))};
  for (const json::value& dimension : members.at("Dimensions").as_array())
    metric.dimensions.emplace(text_of(dimension.at("Name")), text_of(dimension.at("Value")));
  return alarm::is_reserved(metric.space) && !alarm::is_built_in(metric);
}

void read_alarm(Entry& entry, Resource& alarm) {
  json::array dimensions;
  for (const auto& [kind, space, dimension] : {std::tuple{"queue", "AWS/SQS", "QueueName"},
                                               {"topic", "AWS/SNS", "TopicName"},
                                               {"function", "AWS/Lambda", "FunctionName"}}) {
    const Yaml* name = entry.find(kind);
    if (name == nullptr) continue;
    if (!dimensions.empty()) entry.refuse(*name, "an alarm watches one queue, topic or function");
    (void)entry.reference(kind, *name);
    alarm.settings["Namespace"] = space;
    dimensions.push_back(json::object{{"Name", dimension}, {"Value", name->text}});
  }
  if (const Yaml* more = entry.find("dimensions")) {
    for (const auto& pair : entry.text_map(*more))
      dimensions.push_back(json::object{{"Name", pair.key()}, {"Value", pair.value()}});
  }
  alarm.settings["Dimensions"] = std::move(dimensions);
  alarm.settings["AlarmName"] = alarm.name;
  entry.copy(text,
             {"namespace", "statistic", "unit", "comparison_operator", "treat_missing_data", "alarm_description"});
  const Yaml& metric = entry.require("metric_name");
  alarm.settings["MetricName"] = entry.text(metric);
  if (is_never_reported(alarm.settings))
    entry.refuse(metric, "Nixie reports no metric of this name with these dimensions. Letter case matters");
  entry.copy(integer, {"period", "evaluation_periods", "datapoints_to_alarm"});
  entry.copy(number, {"threshold"});
  entry.copy(flag, {"actions_enabled"});
  for (const auto& [key, member] : {std::pair{"alarm_actions", "AlarmActions"},
                                    {"ok_actions", "OKActions"},
                                    {"insufficient_data_actions", "InsufficientDataActions"}}) {
    const Yaml* targets = entry.find(key, member);
    if (targets == nullptr) continue;
    auto& arns = alarm.settings[member].emplace_array();
    for (const Yaml& target : one_or_more(*targets)) arns.emplace_back(entry.target(target, {"topic", "function"}));
  }
  read_tags(entry, alarm);
}

// Reads the documents of one file.
class FileReader {
 public:
  explicit FileReader(std::filesystem::path folder) : folder_(std::move(folder)) {}

  Fallible<Declaration> read(const Yaml& root) {
    constexpr std::array<std::string_view, 7> keys{"region",        "queues",   "topics", "functions",
                                                   "subscriptions", "triggers", "alarms"};
    NIXIE_TRY(root.expect_map("a resource file", keys));
    NIXIE_TRY(open_scope(root));
    Declaration all{.region = scope_.region};
    NIXIE_TRY(read_section(root, "queue", all.queues, read_queue));
    NIXIE_TRY(read_section(root, "topic", all.topics, read_topic));
    NIXIE_TRY(read_section(root, "function", all.functions,
                           [&](Entry& entry, Function& function) { read_function(entry, function, folder_); }));
    NIXIE_TRY(read_section(root, "subscription", all.subscriptions, read_subscription));
    NIXIE_TRY(read_section(root, "trigger", all.triggers, read_trigger));
    NIXIE_TRY(read_section(root, "alarm", all.alarms, read_alarm));
    return all;
  }

 private:
  Fallible<> open_scope(const Yaml& root) {
    const Yaml* region = root.find("region");
    scope_ = {.region = region != nullptr ? to_lower(region->text) : "us-east-1"};
    if (region != nullptr && (region->text.empty() || !is_alphanumeric_or(region->text, "-")))
      return region->mistake("region takes a name such as eu-west-1");
    for (const std::string kind : {"queue", "topic", "function"}) {
      const Yaml* section = root.find(kind + "s");
      if (section == nullptr) continue;
      for (const Yaml& node : section->children) scope_.arns.insert(scope_.arn_of(kind, node.key));
    }
    return {};
  }

  template <class Item>
  Fallible<> read_section(const Yaml& root, const std::string& kind, std::vector<Item>& items, auto read_item) {
    const Yaml* section = root.find(kind + "s");
    if (section == nullptr) return {};
    const bool named = kind != "subscription" && kind != "trigger";
    if (section->kind != (named ? Yaml::Kind::map : Yaml::Kind::list)) {
      return named ? section->mistake("{}s is a map: write each name with a colon after it, and no hyphen before", kind)
                   : section->mistake("{}s is a list: start each with a hyphen", kind);
    }
    for (const Yaml& node : section->children) {
      Item& item = items.emplace_back();
      item.name = node.key;
      item.title = named ? fmt::format("{} '{}'", kind, aws::excerpt(node.key)) : "this " + kind;
      if (named) item.arn = scope_.arn_of(kind, node.key);
      Entry entry(node, scope_, item);
      read_item(entry, item);
      NIXIE_TRY(entry.finish());
      const auto [first, is_new] = lines_.emplace(item.arn, node.line);
      if (!is_new) return node.mistake("{} is declared on line {} too", item.title, first->second);
    }
    return {};
  }

  std::filesystem::path folder_;
  Scope scope_;
  std::map<std::string, int> lines_;  // by ARN
};

}  // namespace

Fallible<std::vector<Declaration>> read_declarations(const std::string& yaml, const std::filesystem::path& folder) {
  const auto roots = parse_yaml(yaml);
  NIXIE_TRY(roots);
  FileReader reader(folder);
  std::vector<Declaration> declarations;
  for (const Yaml& root : *roots) {
    auto declaration = reader.read(root);
    NIXIE_TRY(declaration);
    declarations.push_back(std::move(*declaration));
  }
  return declarations;
}

}  // namespace nixie::resources
