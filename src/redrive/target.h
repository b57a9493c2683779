#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "client/sqs.h"
#include "redrive/feeders.h"
#include "redrive/refusal.h"

namespace nixie::redrive {

// The dead letters that a command is about.
struct Target {
  enum class Role : std::uint8_t { either, dlq, source, function };

  client::QueueInfo dlq;
  std::optional<aws::Arn> only;                          // the queue, function or subscription that was named
  std::optional<std::vector<client::QueueArn>> sources;  // empty if we may not list them
  std::shared_ptr<Feeders> feeders;
};

// A queue by name, URL or ARN. A bare name is looked up in `region`. Suggests near names for one that does not exist.
[[nodiscard]] Refusable<client::QueueInfo> find_queue(client::Sqs& sqs, const std::string& text,
                                                      const std::string& region);

// The same without a call, for a URL or an ARN; empty for a bare name.
[[nodiscard]] Refusable<std::optional<client::QueueArn>> parse_queue(const std::string& text,
                                                                     const std::string& region);

// A queue, a topic's ARN, or a function's ARN or "function:NAME". Needs no permission to read what is named by URL or
// ARN.
[[nodiscard]] Refusable<aws::Arn> find_destination(client::Sqs& sqs, const std::string& text,
                                                   const std::string& region);

[[nodiscard]] Refusable<Target> find_target(client::Sqs& sqs, const std::string& text, Target::Role role);

}  // namespace nixie::redrive
