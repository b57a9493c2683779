#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "base/result.h"

namespace nixie::topic {

// Retries come in four phases: at once, after the least delay, along a curve, and after the greatest delay.
struct RetryPolicy {
  std::int64_t least_seconds = 20;
  std::int64_t most_seconds = 20;
  std::int64_t retries = 3;  // in all phases
  std::int64_t at_most_delay = 0;
  std::int64_t at_once = 0;
  std::int64_t at_least_delay = 0;
  std::string curve = "linear";

  // The wait before a retry, counted from zero; empty once they have run out.
  [[nodiscard]] std::optional<std::chrono::seconds> wait_before(std::int64_t retry) const;

  // What AWS does for e-mail: 50 retries over six hours.
  [[nodiscard]] static RetryPolicy for_mail() { return {10, 600, 50, 38, 0, 2, "exponential"}; }

  void describe(auto& field) {
    field("minDelayTarget", least_seconds);
    field("maxDelayTarget", most_seconds);
    field("numRetries", retries);
    field("numMaxDelayRetries", at_most_delay);
    field("numNoDelayRetries", at_once);
    field("numMinDelayRetries", at_least_delay);
    field("backoffFunction", curve);
  }
};

struct ThrottlePolicy {
  std::optional<std::int64_t> per_second;

  void describe(auto& field) { field("maxReceivesPerSecond", per_second); }
};

struct RequestPolicy {
  std::string content_type = "text/plain; charset=UTF-8";

  void describe(auto& field) { field("headerContentType", content_type); }
};

// How webhooks are called: the DeliveryPolicy attribute of a topic or of a subscription.
struct DeliveryPolicy {
  std::optional<RetryPolicy> retry;
  std::optional<ThrottlePolicy> throttle;
  std::optional<RequestPolicy> request;
  bool forbids_overrides = false;  // only a topic's

  [[nodiscard]] static Fallible<DeliveryPolicy> of_topic(const std::string& json);
  [[nodiscard]] static Fallible<DeliveryPolicy> of_subscription(const std::string& json);

  // A topic's policy as it applies to a subscription. The result has `retry` and `request`.
  [[nodiscard]] DeliveryPolicy overridden_by(const DeliveryPolicy& own) const;

  [[nodiscard]] std::string topic_json() const;
  [[nodiscard]] std::string subscription_json() const;
};

}  // namespace nixie::topic
