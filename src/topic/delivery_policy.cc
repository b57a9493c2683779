#include "topic/delivery_policy.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "aws/decode.h"
#include "aws/encode.h"
#include "base/text.h"

namespace nixie::topic {
namespace {

constexpr std::int64_t most_retry_seconds = 3600;
constexpr std::int64_t most_retries = 100;

struct HttpDefaults {
  DeliveryPolicy policy;

  void describe(auto& field) {
    field("defaultHealthyRetryPolicy", policy.retry);
    field("disableSubscriptionOverrides", policy.forbids_overrides);
    field("defaultThrottlePolicy", policy.throttle);
    field("defaultRequestPolicy", policy.request);
  }
};

struct TopicPolicy {
  HttpDefaults http;

  void describe(auto& field) { field("http", http); }
};

// AWS still shows two members that it no longer acts on, and clients send them back.
struct SubscriptionPolicy {
  DeliveryPolicy policy;
  std::optional<RetryPolicy> sickly;
  bool guaranteed = false;

  void describe(auto& field) {
    field("healthyRetryPolicy", policy.retry);
    field("sicklyRetryPolicy", sickly);
    field("throttlePolicy", policy.throttle);
    field("requestPolicy", policy.request);
    field("guaranteed", guaranteed);
  }
};

Fallible<> check_retries(RetryPolicy& retry) {
  constexpr std::array<std::string_view, 4> curves{"linear", "arithmetic", "geometric", "exponential"};
  retry.curve = to_lower(retry.curve);
  if (std::ranges::count(curves, retry.curve) == 0) {
    return failure("backoffFunction must be linear, arithmetic, geometric or exponential");
  }
  if (retry.least_seconds < 1 || retry.most_seconds < retry.least_seconds || retry.most_seconds > most_retry_seconds) {
    return failure("The delays must keep 1 <= minDelayTarget <= maxDelayTarget <= {}", most_retry_seconds);
  }
  const auto [least, most] = std::minmax({retry.retries, retry.at_once, retry.at_least_delay, retry.at_most_delay});
  if (least < 0 || most > most_retries) return failure("Each number of retries must be from 0 to {}", most_retries);
  if (retry.at_once + retry.at_least_delay + retry.at_most_delay > retry.retries) {
    return failure("numRetries must be at least the sum of the other numbers of retries");
  }
  std::int64_t total = 0;
  for (std::int64_t i = 0; const auto wait = retry.wait_before(i); ++i) total += wait->count();
  if (total <= most_retry_seconds) return {};
  return failure("The retries would take {} seconds, and the limit is {}", total, most_retry_seconds);
}

Fallible<DeliveryPolicy> checked_policy(DeliveryPolicy policy) {
  if (policy.retry) NIXIE_TRY(check_retries(*policy.retry));
  if (policy.throttle && policy.throttle->per_second.value_or(1) < 1) {
    return failure("maxReceivesPerSecond must be at least 1");
  }
  if (const std::string type = policy.request.value_or(RequestPolicy()).content_type;
      !type.contains('/') || type.size() > 256 || !is_alphanumeric_or(type, "/+-.;= ")) {
    return failure("headerContentType must be a media type, such as application/json");
  }
  return policy;
}

}  // namespace

std::optional<std::chrono::seconds> RetryPolicy::wait_before(std::int64_t retry) const {
  using std::chrono::seconds;
  if (retry >= retries) return std::nullopt;
  if (retry < at_once) return seconds(0);
  if (retry >= retries - at_most_delay) return seconds(most_seconds);
  const auto step = static_cast<double>(retry - at_once - at_least_delay);
  if (step <= 0) return seconds(least_seconds);

  const auto last = static_cast<double>(retries - at_once - at_least_delay - at_most_delay - 1);
  const auto least = static_cast<double>(least_seconds);
  const auto most = static_cast<double>(most_seconds);
  if (curve == "geometric") return seconds(std::llround(least * std::pow(most / least, step / last)));
  double share = step / last;
  if (curve == "arithmetic") share *= (step + 1) / (last + 1);
  if (curve == "exponential") share = (std::exp2(step) - 1) / (std::exp2(last) - 1);
  return seconds(std::llround(least + (most - least) * share));
}

Fallible<DeliveryPolicy> DeliveryPolicy::of_topic(const std::string& json) {
  const auto read = aws::from_json<TopicPolicy>(json, aws::UnknownMembers::refuse);
  return read ? checked_policy(read->http.policy) : failure("{}", read.error().message);
}

Fallible<DeliveryPolicy> DeliveryPolicy::of_subscription(const std::string& json) {
  const auto read = aws::from_json<SubscriptionPolicy>(json, aws::UnknownMembers::refuse);
  if (!read) return failure("{}", read.error().message);
  if (read->sickly || read->guaranteed) return failure("sicklyRetryPolicy and guaranteed are not supported");
  return checked_policy(read->policy);
}

DeliveryPolicy DeliveryPolicy::overridden_by(const DeliveryPolicy& own) const {
  const auto choose = [&](const auto& mine, const auto& theirs) {
    return theirs && !forbids_overrides ? theirs : mine;
  };
  return {choose(retry, own.retry).value_or(RetryPolicy()), choose(throttle, own.throttle),
          choose(request, own.request).value_or(RequestPolicy()), forbids_overrides};
}

std::string DeliveryPolicy::topic_json() const {
  return aws::to_json(TopicPolicy{{*this}});
}

std::string DeliveryPolicy::subscription_json() const {
  return aws::to_json(SubscriptionPolicy{*this});
}

}  // namespace nixie::topic
