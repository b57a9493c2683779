#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/lambda.h"
#include "client/sns.h"

namespace nixie::redrive {

// The subscriptions and functions that dead-letter to one queue. Their dead letters name no source, so only the
// configuration can tell. Each look-up is made once, when it is first needed. A server without the service has none.
class Feeders {
 public:
  // If the user `named` a source, that is taken for the only one of its kind wherever we may not look.
  Feeders(client::Connection& connection, aws::Arn dlq, std::optional<aws::Arn> named)
      : connection_(connection), dlq_(std::move(dlq)), named_(std::move(named)) {}

  [[nodiscard]] const client::Called<std::vector<client::Subscription>>& subscriptions();

  // The ARNs of those whose DeadLetterConfig names the queue.
  [[nodiscard]] const client::Called<std::vector<std::string>>& functions();

  // Whether the queue is the function's DLQ or one of its on-failure destinations.
  [[nodiscard]] client::Called<bool> has_function(const std::string& arn);

  // Wherever its dead letters go. The result lives as long as this object.
  [[nodiscard]] client::Called<const client::Subscription*> subscription(const aws::Arn& arn);

  // False only if it is certain that there are none.
  [[nodiscard]] bool may_exist();

 private:
  client::Called<std::vector<client::Subscription>> find_subscriptions();
  client::Called<std::vector<std::string>> find_functions();
  client::Called<bool> look_at_function(const std::string& arn);
  [[nodiscard]] bool can_do_without(const client::CallError& error) const;

  client::Connection& connection_;
  aws::Arn dlq_;
  std::optional<aws::Arn> named_;
  std::optional<client::Called<std::vector<client::Subscription>>> subscriptions_;
  std::optional<client::Called<std::vector<std::string>>> functions_;
  std::vector<client::Function> all_functions_;
  std::map<std::string, client::Called<bool>> by_function_;
  std::map<aws::Arn, client::Called<client::Subscription>> by_subscription_;
};

// Whether the error of a listing means that the server has no such service.
[[nodiscard]] inline bool is_unserved(const client::CallError& error) {
  return error.kind == client::CallError::Kind::refused || error.kind == client::CallError::Kind::missing;
}

}  // namespace nixie::redrive
