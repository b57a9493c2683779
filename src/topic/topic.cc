#include "topic/topic.h"

#include <algorithm>

namespace nixie::topic {
namespace {

const char* flag_text(bool flag) {
  return flag ? "true" : "false";
}

}  // namespace

std::string Topic::access_policy() const {
  if (std::string own = settings.text_of("Policy"); !own.empty()) return own;
  return fmt::format(
      R"({{"Version":"2008-10-17","Id":"__default_policy_ID","Statement":[{{"Sid":"__default_statement_ID",)"
      R"("Effect":"Allow","Principal":{{"AWS":"*"}},"Action":["SNS:GetTopicAttributes","SNS:SetTopicAttributes",)"
      R"("SNS:AddPermission","SNS:RemovePermission","SNS:DeleteTopic","SNS:Subscribe","SNS:ListSubscriptionsByTopic",)"
      R"("SNS:Publish"],"Resource":"{}","Condition":{{"StringEquals":{{"AWS:SourceOwner":"{}"}}}}}}]}})",
      name.arn(), name.account());
}

StringMap Topic::attributes() const {
  const auto count = [&](Standing standing) {
    return std::to_string(std::ranges::count(subscriptions, standing, &Subscription::standing));
  };
  StringMap shown = settings.given;
  shown.insert({{"TopicArn", name.arn()},
                {"Owner", std::string(name.account())},
                {"DisplayName", ""},
                {"Policy", access_policy()},
                {"EffectiveDeliveryPolicy", settings.delivery.overridden_by({}).topic_json()},
                {"SubscriptionsConfirmed", count(Standing::confirmed)},
                {"SubscriptionsPending", count(Standing::pending)},
                {"SubscriptionsDeleted", count(Standing::withdrawn)}});
  if (name.is_fifo()) shown.emplace("ContentBasedDeduplication", "false");
  return shown;
}

DeliveryPolicy Subscription::delivery_policy() const {
  if (is_mail(protocol)) return {.retry = RetryPolicy::for_mail(), .request = RequestPolicy()};
  return topic->settings.delivery.overridden_by(settings.delivery);
}

std::string Subscription::endpoint_without_password() const {
  if (!is_posted(protocol) || is_mail(protocol)) return endpoint;
  const std::size_t start = endpoint.find("//") + 2;
  const std::size_t colon = endpoint.find(':', start);
  const std::size_t at = endpoint.rfind('@', endpoint.find_first_of("/?#", start));
  if (at == std::string::npos || colon > at) return endpoint;
  return endpoint.substr(0, colon + 1) + "****" + endpoint.substr(at);
}

StringMap Subscription::attributes() const {
  StringMap shown = settings.given;
  shown.insert({{"SubscriptionArn", name.arn()},
                {"TopicArn", topic->name.arn()},
                {"Owner", std::string(name.account())},
                {"Protocol", std::string(name_of(protocol))},
                {"Endpoint", endpoint_without_password()},
                {"RawMessageDelivery", "false"},
                {"PendingConfirmation", flag_text(standing != Standing::confirmed)},
                {"ConfirmationWasAuthenticated", flag_text(!is_posted(protocol) || link_refused)},
                {"SubscriptionPrincipal", principal},
                {"FilterPolicyScope", "MessageAttributes"}});
  if (!settings.filter) shown.erase("FilterPolicyScope");
  if (is_posted(protocol) && !is_mail(protocol)) {
    shown.emplace("EffectiveDeliveryPolicy", delivery_policy().subscription_json());
  }
  return shown;
}

}  // namespace nixie::topic
