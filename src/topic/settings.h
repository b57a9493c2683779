#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "aws/error.h"
#include "filter/pattern.h"
#include "queue/config.h"
#include "topic/delivery_policy.h"

// The attributes that users set on topics and subscriptions. Only `given` is stored; the rest is read from it.
namespace nixie::topic {

using queue::QueueName;

// SNS's error for nearly every mistake.
[[nodiscard]] std::unexpected<aws::Error> invalid_parameter(std::string_view what);

enum class Protocol : std::uint8_t { sqs, lambda, http, https, email, email_json };

[[nodiscard]] std::string_view name_of(Protocol protocol);
[[nodiscard]] std::optional<Protocol> protocol_named(std::string_view name);

// Such an endpoint is outside the server: it must agree to the subscription, and its messages wait in a hidden queue.
[[nodiscard]] constexpr bool is_posted(Protocol protocol) {
  return protocol >= Protocol::http;
}
[[nodiscard]] constexpr bool is_mail(Protocol protocol) {
  return protocol >= Protocol::email;
}

// Empty unless `endpoint` is the ARN of a queue or a function, as the protocol asks.
[[nodiscard]] std::optional<QueueName> target_of(Protocol protocol, std::string_view endpoint);

struct TopicSettings {
  StringMap given;
  bool content_based_deduplication = false;
  bool deduplicate_per_group = false;
  int signature_version = 1;
  std::size_t max_message_bytes = 256 << 10;
  DeliveryPolicy delivery;

  // Empty if it is not set.
  [[nodiscard]] std::string text_of(std::string_view attribute) const;

  // These settings with some attributes changed. An empty value removes one.
  [[nodiscard]] Fallible<TopicSettings> with(const StringMap& changes, const QueueName& topic) const;
};

// The queue that a subscription's RedrivePolicy names.
[[nodiscard]] Fallible<QueueName> dead_letter_queue_in(std::string_view redrive_policy);

struct SubscriptionSettings {
  StringMap given;
  bool raw = false;
  std::optional<filter::Pattern> filter;
  bool filters_body = false;
  std::optional<QueueName> dead_letter_queue;
  DeliveryPolicy delivery;

  // Likewise.
  [[nodiscard]] Fallible<SubscriptionSettings> with(const StringMap& changes, const QueueName& topic, Protocol protocol,
                                                    std::string_view endpoint) const;
};

}  // namespace nixie::topic
