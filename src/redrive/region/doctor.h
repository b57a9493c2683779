#pragma once

#include <string>
#include <vector>

#include "redrive/region/survey.h"

// What is wrong with a region's dead-lettering.
namespace nixie::redrive {

struct Finding {
  std::string check;
  std::string subject;  // a queue's name, "function:NAME", or a subscription's label
  std::string problem;
  std::string fix;
};

// What the configuration alone shows.
[[nodiscard]] std::vector<Finding> check_configuration(const Survey& survey);

// Looks at the oldest dead letters. Without Nixie's actions it can only sample: one receive that hides nothing.
[[nodiscard]] Fallible<std::vector<Finding>> check_expiry(client::Sqs& sqs, const client::QueueInfo& dlq,
                                                          bool on_nixie);

}  // namespace nixie::redrive
