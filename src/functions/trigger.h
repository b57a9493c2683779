#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "functions/address.h"
#include "functions/settings.h"

namespace nixie::functions {

// An event source mapping. It belongs to the shard of its queue, and outlives both the queue and the function.
struct Trigger {
  std::string uuid;
  std::string queue_arn;
  std::string function_arn;  // perhaps qualified
  bool enabled = true;
  std::int64_t batch_size = 10;
  std::int64_t window_seconds = 0;
  bool reports_item_failures = false;
  std::vector<std::string> patterns;
  std::optional<std::int64_t> max_concurrency;
  StringMap tags;
  Timestamp modified_at;

  // The ARNs must be valid.
  [[nodiscard]] queue::QueueName queue() const { return queue::QueueName::from_arn(queue_arn).value(); }
  [[nodiscard]] Address function() const { return Address::from_arn(function_arn).value(); }
  [[nodiscard]] std::string arn() const;

  [[nodiscard]] aws::Result<> validate() const;

  bool operator==(const Trigger&) const = default;

  void describe(auto& field) {
    field("UUID", uuid);
    field("Queue", queue_arn);
    field("Function", function_arn);
    field("Enabled", enabled);
    field("BatchSize", batch_size);
    field("Window", window_seconds);
    field("ReportsItemFailures", reports_item_failures);
    field("Patterns", patterns);
    field("MaxConcurrency", max_concurrency);
    field("Tags", tags);
    field("Modified", modified_at);
  }
};

[[nodiscard]] std::string trigger_arn(std::string_view region, std::string_view account, std::string_view uuid);

}  // namespace nixie::functions
