#pragma once

#include <string>
#include <string_view>

#include "topic/topics.h"

// How a subscription begins and ends. `secret` is always fresh randomness from the caller, such as `new_secret` gives.
namespace nixie::topic {

inline constexpr std::size_t max_subscriptions = 100'000;
inline constexpr std::size_t max_subscriptions_of_topic = 10'000;

// Not pure.
[[nodiscard]] std::string new_secret();

struct Application {
  Protocol protocol = Protocol::sqs;
  std::string endpoint;  // a URL or a mail address has been checked
  StringMap attributes;
  std::string principal;
};

// The topics must have a signer. Returns the subscription that the endpoint already has, if the attributes agree.
// A webhook or a mail address that has not confirmed is sent a request to.
[[nodiscard]] aws::Result<Subscription*> subscribe(Topics& topics, Topic& topic, const Application& application,
                                                   std::string_view secret, queue::Turn& turn);

// With `refuse_link`, only the Unsubscribe action can end the subscription.
[[nodiscard]] aws::Result<Subscription*> confirm(Topics& topics, Topic& topic, std::string_view token, bool refuse_link,
                                                 Timestamp now);

[[nodiscard]] std::string unsubscribe_url(const Topics& topics, const Subscription& subscription);

// The ways to end subscriptions. Letters that still wait go to their dead-letter queues first, a batch in each call, so
// each returns false until it has been called often enough. `began` is the time of the first call.
[[nodiscard]] queue::Outcome<bool> unsubscribe(Topics& topics, Subscription& subscription, Timestamp began,
                                               queue::Turn& turn);
[[nodiscard]] queue::Outcome<bool> delete_topic(Topics& topics, Topic& topic, Timestamp began, queue::Turn& turn);

// What that link does, for a webhook or a mail address. It is told, and given a link that undoes this.
[[nodiscard]] queue::Outcome<bool> withdraw(Topics& topics, Subscription& subscription, std::string_view proof,
                                            std::string_view secret, Timestamp began, queue::Turn& turn);

}  // namespace nixie::topic
