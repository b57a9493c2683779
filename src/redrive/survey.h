#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/sqs.h"

// The queues of a region, and what is wrong with their dead-lettering.
namespace nixie::redrive {

struct Survey {
  std::map<std::string, client::QueueInfo> queues;          // by name
  std::map<std::string, std::vector<std::string>> sources;  // by the name of their DLQ, which may not exist
  std::map<std::string, std::string> unreadable;            // the reason, by name
};

[[nodiscard]] Fallible<Survey> survey_region(client::Sqs& sqs);

struct Finding {
  std::string check;
  std::string queue;
  std::string problem;
  std::string fix;
};

// What the configuration alone shows.
[[nodiscard]] std::vector<Finding> check_configuration(const Survey& survey);

// Looks at the oldest dead letters. Without Nixie's actions it can only sample: one receive that hides nothing.
[[nodiscard]] Fallible<std::vector<Finding>> check_expiry(client::Sqs& sqs, const client::QueueInfo& dlq,
                                                          bool on_nixie);

inline constexpr std::chrono::seconds longest_retention = std::chrono::days(14);

// Two units at most: "3d 4h", "12s".
[[nodiscard]] std::string describe_duration(Duration duration);

}  // namespace nixie::redrive
