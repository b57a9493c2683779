// Subscribe, ConfirmSubscription, Unsubscribe and a subscription's attributes.
#include "access/keyring.h"
#include "api/rights.h"
#include "api/sns/shapes.h"
#include "aws/arn.h"
#include "base/byte_order_mark.h"
#include "base/text.h"
#include "delivery/addresses.h"
#include "delivery/postroom.h"
#include "shard/ask.h"
#include "topic/subscribe.h"

namespace nixie::api::sns {
namespace {

struct SubscribeRequest {
  std::string topic_arn;
  std::string protocol;
  topic::Application application;
  bool return_arn = false;

  void describe(auto& field) {
    field("TopicArn", topic_arn);
    field("Protocol", protocol);
    field("Endpoint", application.endpoint);
    field("Attributes", application.attributes);
    field("ReturnSubscriptionArn", return_arn);
  }
};

struct ConfirmRequest {
  std::string topic_arn;
  std::string token;
  bool authenticate_on_unsubscribe = false;

  void describe(auto& field) {
    field("TopicArn", topic_arn);
    field("Token", token);
    field("AuthenticateOnUnsubscribe", authenticate_on_unsubscribe);
  }
};

struct SubscriptionRequest {
  std::string arn;

  void describe(auto& field) { field("SubscriptionArn", arn); }
};

struct SetSubscriptionRequest {
  std::string arn;
  std::string attribute_name;
  std::string attribute_value;

  void describe(auto& field) {
    field("SubscriptionArn", arn);
    field("AttributeName", attribute_name);
    field("AttributeValue", attribute_value);
  }
};

aws::Result<topic::Protocol> checked_protocol(const Call& call, const SubscribeRequest& request) {
  const std::string name = to_lower(request.protocol);
  const std::string& endpoint = request.application.endpoint;
  if (name == "sms" || name == "application" || name == "firehose") {
    return invalid_parameter(
        "Protocol Reason: Nixie does not support SMS, mobile push or Firehose. Use sqs, lambda, http, https, email or "
        "email-json.");
  }
  const auto protocol = topic::protocol_named(name);
  if (!protocol) {
    return invalid_parameter("Amazon SNS does not support this protocol string: " + aws::excerpt(request.protocol));
  }
  if (is_mail(*protocol)) {
    if (!delivery::is_mail_address(endpoint)) return invalid_parameter("Email address");
    if (!call.backend.postroom.sends_mail()) {
      return invalid_parameter(
          "Protocol Reason: This server sends no e-mail. Start nixie with --smtp-url and --mail-from.");
    }
  } else if (is_posted(*protocol)) {
    if (const auto url = delivery::check_webhook_url(endpoint, name); !url)
      return invalid_parameter(url.error().message);
  }
  return *protocol;
}

queue::Outcome<std::optional<topic::Signer>> signer_or(queue::Catalog& catalog, queue::Turn& /*turn*/,
                                                       const std::optional<topic::Signer>& offer) {
  auto& topics = catalog.annex<Topics>();
  if (offer) topics.adopt(*offer);
  return topics.signer();
}

// The first shard has the server's key, and the others copy it. It is made for the first subscription rather than at
// the first start, which it would slow.
Reply<topic::Signer> fetch_signer(Call& call) {
  for (std::optional<topic::Signer> offer;;) {
    auto asked = shard::ask<signer_or>(call, *call.shards.front(), offer);
    auto signer = co_await asked;
    NIXIE_CO_TRY(signer);
    if (*signer) co_return std::move(**signer);
    auto background = call.in_background();
    co_await background;
    // Once for all the requests that race here.
    static const topic::Signer fresh = topic::Signer::generate();
    offer = fresh;
  }
}

// The caller must be allowed to send wherever these attributes make the server send.
Reply<> require_attributes(Call& call, const StringMap& attributes) {
  const auto policy = attributes.find("RedrivePolicy");
  if (policy == attributes.end()) co_return {};
  // One that cannot be read is refused with the other attributes.
  const auto target = topic::dead_letter_queue_in(without_byte_order_mark(policy->second));
  if (!target) co_return {};
  auto required = require_sending(call, target->arn());
  co_return co_await required;
}

Reply<SubscriptionReply> subscribe_endpoint(Call& call, SubscribeRequest& request) {
  const auto protocol = checked_protocol(call, request);
  NIXIE_CO_TRY(protocol);
  request.application.protocol = *protocol;
  request.application.principal = call.intent.key ? call.intent.key->principal : aws::root_of(account_id, call.region);
  if (const auto target = topic::target_of(*protocol, request.application.endpoint)) {
    auto required = require_sending(call, target->arn());
    NIXIE_CO_TRY(co_await required);
  }
  auto required = require_attributes(call, request.application.attributes);
  NIXIE_CO_TRY(co_await required);
  const std::string secret = topic::new_secret();
  std::optional<topic::Signer> signer;
  SubscriptionReply reply;
  const auto work = [&](Topics& topics, Topic& topic, queue::Turn& turn) -> Step {
    if (signer) topics.adopt(*signer);
    if (!topics.signer()) return {};
    const auto subscription = subscribe(topics, topic, request.application, secret, turn);
    NIXIE_TRY(subscription);
    const bool named = request.return_arn || (*subscription)->standing == topic::Standing::confirmed;
    reply.arn = named ? (*subscription)->name.arn() : "pending confirmation";
    return {};
  };
  for (;;) {
    auto subscribed = on_topic(call, request.topic_arn, work);
    NIXIE_CO_TRY(co_await subscribed);
    if (!reply.arn.empty()) co_return reply;
    auto fetched = fetch_signer(call);
    auto shared = co_await fetched;
    NIXIE_CO_TRY(shared);
    signer = std::move(*shared);
  }
}

Reply<SubscriptionReply> confirm_subscription(Call& call, ConfirmRequest& request) {
  return confirm_with_token(call, request.topic_arn, request.token, request.authenticate_on_unsubscribe);
}

Reply<Nothing> unsubscribe(Call& call, SubscriptionRequest& request) {
  return until_ended([&](Ending& ending) {
    return on_subscription(call, request.arn, [&](Topics& topics, Subscription& subscription, queue::Turn& turn) {
      return ending.note(topic::unsubscribe(topics, subscription, ending.began(turn), turn));
    });
  });
}

Reply<AttributesReply> get_subscription_attributes(Call& call, SubscriptionRequest& request) {
  AttributesReply reply;
  auto read = on_subscription(call, request.arn, [&](Topics&, Subscription& subscription, queue::Turn&) {
    reply.attributes = subscription.attributes();
    return Step();
  });
  NIXIE_CO_TRY(co_await read);
  co_return reply;
}

Reply<Nothing> set_subscription_attributes(Call& call, SetSubscriptionRequest& request) {
  const StringMap changes{{request.attribute_name, request.attribute_value}};
  auto required = require_attributes(call, changes);
  NIXIE_CO_TRY(co_await required);
  auto changed =
      on_subscription(call, request.arn, [&](Topics& topics, Subscription& subscription, queue::Turn&) -> Step {
        auto settings =
            subscription.settings.with(changes, subscription.topic->name, subscription.protocol, subscription.endpoint);
        if (!settings) return invalid_parameter(settings.error().message);
        subscription.settings = std::move(*settings);
        topics.store(subscription);
        return {};
      });
  NIXIE_CO_TRY(co_await changed);
  co_return Nothing();
}

}  // namespace

Reply<SubscriptionReply> confirm_with_token(Call& call, std::string_view topic_arn, std::string_view token,
                                            bool refuse_link) {
  SubscriptionReply reply;
  auto confirmed = on_topic(call, topic_arn, [&](Topics& topics, Topic& topic, queue::Turn& turn) -> Step {
    const auto subscription = confirm(topics, topic, token, refuse_link, turn.now);
    NIXIE_TRY(subscription);
    reply.arn = (*subscription)->name.arn();
    return {};
  });
  NIXIE_CO_TRY(co_await confirmed);
  co_return reply;
}

void add_subscriptions(Actions& actions) {
  actions.add<subscribe_endpoint>("Subscribe");
  actions.add<confirm_subscription>("ConfirmSubscription");
  actions.add<unsubscribe>("Unsubscribe");
  actions.add<get_subscription_attributes>("GetSubscriptionAttributes");
  actions.add<set_subscription_attributes>("SetSubscriptionAttributes");
}

}  // namespace nixie::api::sns
