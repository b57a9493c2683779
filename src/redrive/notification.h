#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/message.h"
#include "client/sns.h"
#include "triage/envelope.h"

// The forms that a dead letter takes for a topic, a function or a webhook.
namespace nixie::redrive {

// What SNS's envelope says of itself.
struct Notification {
  std::string id;
  std::string topic;
  std::string subscription;  // empty if it does not say

  // Empty for any other body.
  [[nodiscard]] static std::optional<Notification> read(std::string_view body);
};

// A notification is published as what it holds, or subscribers would get an envelope in an envelope.
[[nodiscard]] client::Publication publication_of(const client::Message& message);

// The body, or the event inside a destination's record.
[[nodiscard]] std::string event_of(const client::Message& message);

// The event that SNS would have made of a notification. A subscription's DLQ holds just the envelope.
[[nodiscard]] std::string event_of(const client::Message& message, const client::Subscription& subscription);

// Those that SNS would have sent.
[[nodiscard]] std::vector<std::string> webhook_headers(const client::Message& message,
                                                       const client::Subscription& subscription);

}  // namespace nixie::redrive
