#include "resources/steps.h"

#include <algorithm>
#include <thread>

#include "base/digest.h"
#include "base/encoding.h"
#include "resources/own_client.h"

namespace nixie::resources {
namespace {

constexpr int status_invalid = 400;
constexpr int status_not_found = 404;
constexpr int status_conflict = 409;

// Requests that are under way together share a sync of the disk.
constexpr std::size_t requests_at_once = 32;

bool is_refused(const Answer<json::value>& answer, int status) {
  return !answer && answer.error().status == status;
}

json::object merged(json::object members, const json::object& more) {
  for (const auto& member : more) members[member.key()] = member.value();
  return members;
}

json::object as_attributes(const json::object& settings) {
  json::object attributes;
  for (const auto& setting : settings) attributes[setting.key()] = text_of(setting.value());
  return attributes;
}

json::array as_tag_list(const json::object& tags) {
  json::array list;
  for (const auto& tag : tags) list.push_back(json::object{{"Key", tag.key()}, {"Value", tag.value()}});
  return list;
}

Answer<> create_queue(const OwnClient& client, const Resource& queue) {
  json::object attributes = as_attributes(queue.settings);
  attributes.erase("RedrivePolicy");
  json::object fixed;
  if (queue.name.ends_with(".fifo")) fixed["FifoQueue"] = "true";
  const auto created =
      client.sqs("CreateQueue", {{"QueueName", queue.name}, {"Attributes", merged(fixed, attributes)}});
  if (created) return {};
  // It exists with other attributes, or else the refusal stands.
  if (!client.sqs("GetQueueUrl", {{"QueueName", queue.name}})) NIXIE_TRY(created);
  NIXIE_TRY(client.sqs("SetQueueAttributes", {{"QueueUrl", queue.name}, {"Attributes", attributes}}));
  return {};
}

// Tags come last, as some of Nixie's need the DLQ.
Answer<> join_queue(const OwnClient& client, const Resource& queue) {
  if (const json::value* policy = queue.settings.if_contains("RedrivePolicy")) {
    const json::object attributes{{"RedrivePolicy", *policy}};
    NIXIE_TRY(client.sqs("SetQueueAttributes", {{"QueueUrl", queue.name}, {"Attributes", attributes}}));
  }
  if (!queue.tags.empty()) NIXIE_TRY(client.sqs("TagQueue", {{"QueueUrl", queue.name}, {"Tags", queue.tags}}));
  return {};
}

Answer<> put_topic(const OwnClient& client, const Resource& topic) {
  json::object fixed;
  if (topic.name.ends_with(".fifo")) fixed["FifoTopic"] = "true";
  NIXIE_TRY(client.sns("CreateTopic", {{"Name", topic.name}, {"Attributes", fixed}}));
  for (const auto& setting : topic.settings) {
    NIXIE_TRY(
        client.sns("SetTopicAttributes",
                   {{"TopicArn", topic.arn}, {"AttributeName", setting.key()}, {"AttributeValue", setting.value()}}));
  }
  if (topic.tags.empty()) return {};
  NIXIE_TRY(client.sns("TagResource", {{"ResourceArn", topic.arn}, {"Tags", as_tag_list(topic.tags)}}));
  return {};
}

Answer<> put_subscription(const OwnClient& client, const Subscription& subscription) {
  const json::object request{{"TopicArn", subscription.topic_arn},
                             {"Protocol", subscription.protocol},
                             {"Endpoint", subscription.endpoint},
                             {"ReturnSubscriptionArn", true}};
  // With its attributes, so that a new one is never without its filter.
  const auto created = client.sns("Subscribe", merged(request, {{"Attributes", subscription.settings}}));
  if (created) return {};
  if (!is_refused(created, status_invalid) || !created.error().message.contains("already exists")) NIXIE_TRY(created);
  const auto existing = client.sns("Subscribe", request);
  NIXIE_TRY(existing);
  std::vector<std::string> names;
  for (const auto& setting : subscription.settings) names.emplace_back(setting.key());
  // A nested filter can be in force only while the scope is the body.
  std::ranges::sort(names);
  if (value_at(subscription.settings, "/FilterPolicyScope") == "MessageBody") std::ranges::reverse(names);
  for (const std::string& name : names) {
    NIXIE_TRY(client.sns("SetSubscriptionAttributes", {{"SubscriptionArn", value_at(*existing, "/SubscriptionArn")},
                                                       {"AttributeName", name},
                                                       {"AttributeValue", subscription.settings.at(name)}}));
  }
  return {};
}

// An update replaces the function's warm workers, so what is the same is left alone.
Answer<> deploy_function(const OwnClient& client, const Function& function, const std::string& path) {
  const auto code = [&] { return json::object{{"ZipFile", to_base64(function.zip)}}; };
  const auto current = client.lambda("GET", "/2015-03-31" + path + "/configuration");
  if (is_refused(current, status_not_found)) {
    const auto created = client.lambda("POST", "/2015-03-31/functions",
                                       merged(function.settings, {{"FunctionName", function.name}, {"Code", code()}}));
    if (!is_refused(created, status_conflict)) NIXIE_TRY(created);
    return {};
  }
  NIXIE_TRY(current);
  if (merged(current->as_object(), function.settings) != current->as_object())
    NIXIE_TRY(client.lambda("PUT", "/2015-03-31" + path + "/configuration", function.settings));
  if (text_of(value_at(*current, "/CodeSha256")) != to_base64(sha256(function.zip).view()))
    NIXIE_TRY(client.lambda("PUT", "/2015-03-31" + path + "/code", code()));
  return {};
}

Answer<> put_function(const OwnClient& client, const Function& function) {
  const std::string path = "/functions/" + percent_encode(function.arn);
  NIXIE_TRY(deploy_function(client, function, path));
  if (!function.event_policy.empty())
    NIXIE_TRY(client.lambda("POST", "/2019-09-25" + path + "/event-invoke-config", function.event_policy));
  if (!function.concurrency.empty())
    NIXIE_TRY(client.lambda("PUT", "/2017-10-31" + path + "/concurrency", function.concurrency));
  if (!function.tags.empty())
    NIXIE_TRY(client.lambda("POST", "/2017-03-31/tags/" + percent_encode(function.arn), {{"Tags", function.tags}}));
  return {};
}

Answer<> put_trigger(const OwnClient& client, const Trigger& trigger) {
  const std::string path = "/2015-03-31/event-source-mappings";
  const auto created = client.lambda(
      "POST", path,
      merged(trigger.settings, {{"EventSourceArn", trigger.queue_arn}, {"FunctionName", trigger.function_arn}}));
  if (created) return {};
  if (!is_refused(created, status_conflict)) NIXIE_TRY(created);
  const auto listed =
      client.lambda("GET", fmt::format("{}?EventSourceArn={}&FunctionName={}", path, percent_encode(trigger.queue_arn),
                                       percent_encode(trigger.function_arn)));
  NIXIE_TRY(listed);
  const std::string uuid = text_of(value_at(*listed, "/EventSourceMappings/0/UUID"));
  NIXIE_TRY(client.lambda("PUT", fmt::format("{}/{}", path, uuid), trigger.settings));
  return {};
}

Answer<> put_alarm(const OwnClient& client, const Resource& alarm) {
  NIXIE_TRY(client.cloudwatch("PutMetricAlarm", alarm.settings));
  if (alarm.tags.empty()) return {};
  NIXIE_TRY(client.cloudwatch("TagResource", {{"ResourceARN", alarm.arn}, {"Tags", as_tag_list(alarm.tags)}}));
  return {};
}

// Items are taken in order, so the refusal that is reported is the first in the file.
template <class Item>
Fallible<> for_each(const OwnClient& client, const std::vector<Item>& items,
                    Answer<> (*step)(const OwnClient&, const Item&)) {
  std::vector<Answer<>> answers(items.size());
  std::atomic<std::size_t> next = 0;
  std::vector<std::jthread> threads(std::min(requests_at_once, items.size()));
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (std::size_t index = next++; index < items.size(); index = next++) {
        answers[index] = step(client, items[index]);
        if (!answers[index]) next = items.size();
      }
    });
  }
  for (std::jthread& thread : threads) thread.join();
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (!answers[index]) return items[index].mistake(answers[index].error().message);
  }
  return {};
}

}  // namespace

Fallible<> take_steps(const api::Front& front, Executor& loop, const std::vector<Declaration>& declarations) {
  for (const Declaration& declared : declarations) {
    const OwnClient client(front, loop, declared.region);
    NIXIE_TRY(for_each(client, declared.queues, create_queue));
    NIXIE_TRY(for_each(client, declared.queues, join_queue));
    NIXIE_TRY(for_each(client, declared.topics, put_topic));
    NIXIE_TRY(for_each(client, declared.functions, put_function));
    NIXIE_TRY(for_each(client, declared.subscriptions, put_subscription));
    NIXIE_TRY(for_each(client, declared.triggers, put_trigger));
    NIXIE_TRY(for_each(client, declared.alarms, put_alarm));
  }
  return {};
}

}  // namespace nixie::resources
