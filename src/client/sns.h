#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "aws/arn.h"
#include "aws/message_attributes.h"
#include "client/connection.h"

// SNS's actions. Those with a handler return at once; the others wait for the reply.
namespace nixie::client {

struct Subscription {
  std::string arn;  // not an ARN while it is unconfirmed
  std::string topic;
  std::string protocol;
  std::string endpoint;

  // A listing does not give these.
  bool raw = false;
  std::string dlq;  // an ARN; empty if it has none
};

struct Publication {
  std::string message;
  std::string subject;
  aws::MessageAttributes attributes;
  std::string group;
  std::string deduplication_id;
};

[[nodiscard]] inline bool is_subscription(const aws::Arn& arn) {
  return arn.service == "sns" && arn.resource.contains(':');
}

// The confirmed ones, with their attributes.
[[nodiscard]] Called<std::vector<Subscription>> describe_subscriptions(Connection& connection,
                                                                       const std::string& region);
[[nodiscard]] Called<Subscription> describe_subscription(Connection& connection, const aws::Arn& subscription);

// Unconfirmed ones too.
[[nodiscard]] Called<std::vector<Subscription>> list_subscriptions(Connection& connection, const aws::Arn& topic);

[[nodiscard]] Called<void> create_topic(Connection& connection, const aws::Arn& topic);
[[nodiscard]] Called<void> subscribe(Connection& connection, const aws::Arn& topic, const std::string& protocol,
                                     const std::string& endpoint);

// Never repeated, because a repeat could be a duplicate.
void publish(Connection& connection, const aws::Arn& topic, std::span<const Publication> entries,
             Handler<BatchResult> handler);

}  // namespace nixie::client
