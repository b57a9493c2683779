#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "redrive/target.h"
#include "redrive/wording.h"

namespace nixie::redrive {

struct Setup {
  std::string queue;  // a name, URL or ARN; empty to set up just the DLQ
  std::string dlq;    // a name; empty for the present one, or else one named after the queue
  std::optional<std::int64_t> max_receives;
  bool dry_run = false;
};

// Creates what is missing of a queue, its DLQ and its redrive policy, and reports each change as it is made. What is
// there stays, unless it was asked otherwise or the DLQ's retention is too short. Returns the DLQ, which has no
// account if a dry run would create it.
[[nodiscard]] Refusable<client::QueueArn> set_up(client::Sqs& sqs, const Setup& setup, const Notify& on_change);

}  // namespace nixie::redrive
