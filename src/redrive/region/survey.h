#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/cloudwatch.h"
#include "client/lambda.h"
#include "client/sns.h"
#include "client/sqs.h"

// What a region has, as far as dead letters go.
namespace nixie::redrive {

// What dead-letters to one queue.
struct Sources {
  std::vector<std::string> queues;  // names
  std::vector<client::Subscription> subscriptions;
  std::vector<std::string> functions;  // ARNs
  std::vector<std::string> on_failure;

  // For people.
  [[nodiscard]] std::vector<std::string> labels() const;
};

// A list is absent if it could not be read.
struct Survey {
  std::string region;
  std::map<std::string, client::QueueInfo> queues;  // by name
  std::optional<std::vector<client::Subscription>> subscriptions;
  std::optional<std::vector<client::Function>> functions;
  std::optional<std::vector<client::FailureDestination>> destinations;
  std::optional<std::vector<client::Trigger>> triggers;
  std::optional<std::vector<client::Alarm>> alarms;

  std::map<std::string, Sources> sources;         // by the name of their DLQ, which may not exist
  std::map<std::string, std::string> unreadable;  // the reason, by the name of a queue or of a list
  std::vector<std::string> unserved;              // the lists that the server does not have

  // The name of the queue with this ARN, if it would be among `queues`.
  [[nodiscard]] std::optional<std::string> local_queue(std::string_view arn) const;
};

// Without triggers and alarms, unless `whole`.
[[nodiscard]] Fallible<Survey> survey_region(client::Sqs& sqs, bool whole);

// "events -> function:mailer". It leaves out what may be secret in a webhook's URL.
[[nodiscard]] std::string label_of(const client::Subscription& subscription);

inline constexpr std::chrono::seconds longest_retention = std::chrono::days(14);

}  // namespace nixie::redrive
