#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "queue/deduplication.h"
#include "topic/settings.h"

namespace nixie::topic {

using queue::QueueId;

struct Subscription;

struct Topic {
  Topic(QueueId topic_id, QueueName topic_name, Changes& changes)
      : id(topic_id), name(std::move(topic_name)), deduplication(id, changes) {}

  const QueueId id;
  const QueueName name;
  TopicSettings settings;
  StringMap tags;
  std::vector<Subscription*> subscriptions;

  // Of a FIFO topic.
  queue::Sequence next_sequence = 0;
  queue::DeduplicationWindow deduplication;

  // Its own, or else the default.
  [[nodiscard]] std::string access_policy() const;

  // As GetTopicAttributes shows them.
  [[nodiscard]] StringMap attributes() const;
};

enum class Standing : std::uint8_t {
  confirmed,
  pending,
  withdrawn,  // through its link; its token brings it back
  ended,      // gone for its users, and kept until the messages that are on their way have been answered for
};

struct Subscription {
  QueueId id{};  // the source of its lanes
  QueueName name;
  Topic* topic = nullptr;  // null only if it has ended, and the topic has been deleted
  Protocol protocol = Protocol::sqs;
  std::string endpoint;
  std::optional<QueueName> target;  // the endpoint, if it is a queue or a function
  std::string principal;
  SubscriptionSettings settings;

  Standing standing = Standing::confirmed;
  std::string token;  // that confirms it
  Timestamp token_expires;
  std::string proof;          // in its link to unsubscribe
  bool link_refused = false;  // AuthenticateOnUnsubscribe

  // Not stored: how many letters it has been sent in the second that ends at `paced_until`.
  Timestamp paced_until;
  std::int64_t paced = 0;

  [[nodiscard]] DeliveryPolicy delivery_policy() const;
  [[nodiscard]] std::string endpoint_without_password() const;

  // As GetSubscriptionAttributes shows them.
  [[nodiscard]] StringMap attributes() const;
};

}  // namespace nixie::topic
