#include "queue/access_policy.h"

#include <algorithm>
#include <array>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "access/policy.h"
#include "aws/arn.h"
#include "base/text.h"

namespace nixie::queue {
namespace {

namespace json = boost::json;
using aws::Code;

constexpr std::size_t max_policy_bytes = 20 * 1024;
constexpr std::size_t max_actions = 7;

// The other actions are the owner's alone.
constexpr std::array<std::string_view, 9> shareable_actions{"*",
                                                            "SendMessage",
                                                            "ReceiveMessage",
                                                            "DeleteMessage",
                                                            "ChangeMessageVisibility",
                                                            "PurgeQueue",
                                                            "GetQueueAttributes",
                                                            "GetQueueUrl",
                                                            "ListDeadLetterSourceQueues"};

constexpr std::array<std::string_view, 9> topic_actions{
    "GetTopicAttributes", "SetTopicAttributes",       "AddPermission", "RemovePermission", "DeleteTopic",
    "Subscribe",          "ListSubscriptionsByTopic", "Publish",       "Receive"};

aws::Result<std::string> bounded(const json::value& policy) {
  std::string text = json::serialize(policy);
  if (text.size() <= max_policy_bytes) return text;
  return aws::error(Code::over_limit, "Submitted policy is over max allowed size of {} bytes.", max_policy_bytes);
}

json::array& statements_of(json::value& policy) {
  json::value& statements = policy.as_object()["Statement"];
  if (statements.is_null()) statements.emplace_array();
  if (!statements.is_array()) statements = json::array(1, statements);
  return statements.get_array();
}

json::value* find_label(json::array& statements, std::string_view label) {
  return std::ranges::find_if(statements, [&](const json::value& statement) {
    const json::value* sid = statement.is_object() ? statement.get_object().if_contains("Sid") : nullptr;
    return sid != nullptr && sid->is_string() && sid->get_string() == label;
  });
}

json::value scalar_if_single(const json::array& items) {
  return items.size() == 1 ? items.front() : json::value(items);
}

}  // namespace

aws::Result<std::string> parse_access_policy(std::string_view json) {
  json::error_code error;
  const json::value policy = json::parse(json, error);
  if (error || !policy.is_object())
    return aws::error(Code::invalid_attribute_value, "Invalid value for the parameter Policy.");
  auto text = bounded(policy);
  NIXIE_TRY(text);
  if (const auto parsed = access::Policy::parse(*text, access::Policy::Owner::resource); !parsed) {
    return aws::error(Code::invalid_attribute_value, "Invalid value for the parameter Policy. Reason: {}.",
                      parsed.error().message);
  }
  return text;
}

aws::Result<std::string> with_permission(std::string_view policy, const QueueName& queue,
                                         const Permission& permission) {
  const auto& label = permission.label;
  if (label.empty()) return aws::missing_parameter("Label");
  if (permission.accounts.empty()) return aws::missing_parameter("AWSAccountIds");
  if (permission.actions.empty()) return aws::missing_parameter("Actions");
  if (label.size() > 80 || !is_alphanumeric_or(label, "_-")) {
    return aws::invalid_value("Label", label,
                              "Can only include alphanumeric characters, hyphens, or underscores. 1 to 80 in length.");
  }
  if (permission.actions.size() > max_actions) {
    return aws::error(Code::over_limit, "{} Actions were found, maximum allowed is {}.", permission.actions.size(),
                      max_actions);
  }
  json::array principals;
  for (const auto& account : permission.accounts) {
    if (account.size() != 12 || !std::ranges::all_of(account, is_ascii_digit)) {
      return aws::invalid_value("AWSAccountIds", account, "An account id is twelve digits.");
    }
    principals.emplace_back(aws::root_of(account, queue.region()));
  }
  const bool topic = queue.service() == "sns";
  const std::string service = topic ? "SNS:" : "SQS:";
  json::array actions;
  for (const auto& action : permission.actions) {
    if (std::ranges::count(topic ? topic_actions : shareable_actions, action) == 0) {
      return aws::invalid_value("ActionName", service + action,
                                topic ? "Policy statement action out of service scope!"
                                      : "Only the queue owner is allowed to invoke this action.");
    }
    actions.emplace_back(service + action);
  }

  json::value document = policy.empty()
                             ? json::value{{"Version", "2008-10-17"}, {"Id", queue.arn() + "/SQSDefaultPolicy"}}
                             : json::parse(policy);
  json::array& statements = statements_of(document);
  if (find_label(statements, label) != statements.end()) return aws::invalid_value("Label", label, "Already exists.");
  statements.emplace_back(json::object{{"Sid", label},
                                       {"Effect", "Allow"},
                                       {"Principal", json::object{{"AWS", scalar_if_single(principals)}}},
                                       {"Action", scalar_if_single(actions)},
                                       {"Resource", queue.arn()}});
  return bounded(document);
}

aws::Result<std::string> without_permission(std::string_view policy, std::string_view label) {
  if (label.empty()) return aws::missing_parameter("Label");
  json::value document = json::parse(policy.empty() ? "{}" : policy);
  json::array& statements = statements_of(document);
  const json::value* found = find_label(statements, label);
  if (found == statements.end()) return aws::invalid_value("Label", label, "can't find label.");
  statements.erase(found);
  return statements.empty() ? std::string() : json::serialize(document);
}

}  // namespace nixie::queue
