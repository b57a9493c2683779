#include "topic/subscribe.h"

#include <algorithm>

#include "aws/iso_time.h"
#include "base/digest.h"
#include "base/encoding.h"
#include "topic/envelope.h"
#include "topic/forwarding.h"

namespace nixie::topic {
namespace {

constexpr std::chrono::hours token_life{48};

std::string derive_from(std::string_view secret, std::string_view purpose) {
  return to_hex(hmac_sha256(secret, purpose).view());
}

bool is_same_secret(std::string_view given, std::string_view secret) {
  return !secret.empty() && equal_in_constant_time(given, secret);
}

aws::Result<> check_endpoint(const Topic& topic, const Application& application) {
  const Protocol protocol = application.protocol;
  if (topic.name.is_fifo() && protocol != Protocol::sqs) {
    return invalid_parameter(fmt::format("Invalid protocol type: {}", name_of(protocol)));
  }
  if (is_posted(protocol)) return {};
  const auto target = target_of(protocol, application.endpoint);
  if (!target) return invalid_parameter(protocol == Protocol::sqs ? "SQS endpoint ARN" : "Lambda endpoint ARN");
  if (target->is_fifo() && !topic.name.is_fifo()) {
    return invalid_parameter(
        "Invalid parameter: Endpoint Reason: FIFO SQS Queues can not be subscribed to standard SNS topics");
  }
  return {};
}

// Sends the endpoint a link that confirms its subscription.
void invite(Topics& topics, Subscription& subscription, queue::Turn& turn) {
  const Topic& topic = *subscription.topic;
  subscription.token_expires = turn.now + token_life;
  topics.store(subscription);
  const bool first = subscription.standing == Standing::pending;
  Envelope envelope{
      .type = first ? "SubscriptionConfirmation" : "UnsubscribeConfirmation",
      .message_id = topics.new_message_id(topic, turn.now).text(),
      .token = subscription.token,
      .topic_arn = topic.name.arn(),
      .message = first
                     ? fmt::format("You have chosen to subscribe to the topic {}.\nTo confirm the subscription, visit "
                                   "the SubscribeURL included in this message.",
                                   topic.name.arn())
                     : fmt::format("You have chosen to deactivate subscription {}.\nTo cancel this operation and "
                                   "restore the subscription, visit the SubscribeURL included in this message.",
                                   subscription.name.arn()),
      .subscribe_url = fmt::format("{}/?Action=ConfirmSubscription&TopicArn={}&Token={}", topics.base_url,
                                   topic.name.arn(), subscription.token),
      .timestamp = aws::iso_time(turn.now)};
  envelope.sign(*topics.signer(), topic.settings.signature_version, topics.base_url);
  const std::string content =
      queue::Content{.deduplication_id = Label{envelope.type, envelope.message_id}.text(), .body = envelope.json()}
          .encode_with_digest();
  forward(topics, subscription, {.content = content}, turn);
}

aws::Result<Subscription*> add_subscription(Topics& topics, Topic& topic, const Application& application,
                                            SubscriptionSettings settings, std::string_view secret, Timestamp now) {
  const auto too_many = [] {
    return aws::error(aws::Code::sns_subscription_limit_exceeded,
                      "The limits are {} subscriptions of a topic and {} in all. That of a webhook or a mail address "
                      "also counts as a queue.",
                      max_subscriptions_of_topic, max_subscriptions);
  };
  if (topic.subscriptions.size() >= max_subscriptions_of_topic ||
      topics.all_subscriptions().size() >= max_subscriptions) {
    return too_many();
  }
  const std::uint64_t id = hash64(derive_from(secret, "id"));
  const bool posted = is_posted(application.protocol);
  Subscription subscription{.id = QueueId{id},
                            .name = *QueueName::of_resource(topic.name.arn() + ":" + Uuid::derive(id, 0).text()),
                            .topic = &topic,
                            .protocol = application.protocol,
                            .endpoint = application.endpoint,
                            .target = target_of(application.protocol, application.endpoint),
                            .principal = application.principal,
                            .settings = std::move(settings),
                            .standing = posted ? Standing::pending : Standing::confirmed,
                            .token = posted ? derive_from(secret, "token") : "",
                            .proof = derive_from(secret, "proof").substr(0, 32)};
  if (posted && hidden_queue_of(topics, subscription, now) == nullptr) return too_many();
  return &topics.add(std::move(subscription));
}

}  // namespace

std::string new_secret() {
  return random_bytes(32);
}

aws::Result<Subscription*> subscribe(Topics& topics, Topic& topic, const Application& application,
                                     std::string_view secret, queue::Turn& turn) {
  NIXIE_TRY(check_endpoint(topic, application));
  const auto found = std::ranges::find_if(topic.subscriptions, [&](const Subscription* other) {
    return other->protocol == application.protocol && other->endpoint == application.endpoint;
  });
  Subscription* earlier = found == topic.subscriptions.end() ? nullptr : *found;
  const bool afresh = earlier == nullptr || earlier->standing == Standing::withdrawn;
  auto settings = (afresh ? SubscriptionSettings() : earlier->settings)
                      .with(application.attributes, topic.name, application.protocol, application.endpoint);
  if (!settings) return invalid_parameter("Attributes Reason: " + settings.error().message);
  if (!afresh && settings->given != earlier->settings.given) {
    return invalid_parameter("Attributes Reason: Subscription already exists with different attributes");
  }
  if (afresh && earlier != nullptr) topics.erase(*earlier, turn.now);
  const auto subscription =
      afresh ? add_subscription(topics, topic, application, std::move(*settings), secret, turn.now) : earlier;
  if (subscription && (*subscription)->standing == Standing::pending) invite(topics, **subscription, turn);
  return subscription;
}

aws::Result<Subscription*> confirm(Topics& topics, Topic& topic, std::string_view token, bool refuse_link,
                                   Timestamp now) {
  const auto found = std::ranges::find_if(topic.subscriptions, [&](const Subscription* subscription) {
    return now < subscription->token_expires && is_same_secret(token, subscription->token);
  });
  if (found == topic.subscriptions.end()) return invalid_parameter("Token");
  (*found)->standing = Standing::confirmed;
  (*found)->link_refused |= refuse_link;
  topics.store(**found);
  return *found;
}

std::string unsubscribe_url(const Topics& topics, const Subscription& subscription) {
  return fmt::format("{}/?Action=Unsubscribe&SubscriptionArn={}&Token={}", topics.base_url, subscription.name.arn(),
                     subscription.proof);
}

queue::Outcome<bool> unsubscribe(Topics& topics, Subscription& subscription, Timestamp began, queue::Turn& turn) {
  auto rescued = rescue_waiting(topics, subscription, began, turn);
  if (rescued.value_or(false)) topics.erase(subscription, turn.now);
  return rescued;
}

queue::Outcome<bool> delete_topic(Topics& topics, Topic& topic, Timestamp began, queue::Turn& turn) {
  for (const Subscription* subscription : topic.subscriptions) {
    auto rescued = rescue_waiting(topics, *subscription, began, turn);
    if (!rescued.value_or(false)) return rescued;
  }
  topics.erase(topic, turn.now);
  return true;
}

queue::Outcome<bool> withdraw(Topics& topics, Subscription& subscription, std::string_view proof,
                              std::string_view secret, Timestamp began, queue::Turn& turn) {
  if (!is_same_secret(proof, subscription.proof)) return invalid_parameter("Token");
  // Everyone who may read a queue sees the link in its messages.
  if (subscription.link_refused || !is_posted(subscription.protocol)) {
    return aws::error(
        aws::Code::sns_authorization_error,
        "This subscription was confirmed by a signed request, so only the Unsubscribe action can end it.");
  }
  if (subscription.standing != Standing::confirmed) return true;
  auto rescued = rescue_waiting(topics, subscription, began, turn);
  if (!rescued.value_or(false)) return rescued;
  topics.drop_waiting(subscription, turn.now);
  subscription.standing = Standing::withdrawn;
  subscription.token = derive_from(secret, "token");
  invite(topics, subscription, turn);
  return true;
}

}  // namespace nixie::topic
