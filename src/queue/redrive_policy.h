#pragma once

#include <string>
#include <string_view>

#include "aws/error.h"
#include "queue/config.h"

// The JSON of the RedrivePolicy and RedriveAllowPolicy attributes.
namespace nixie::queue {

[[nodiscard]] aws::Result<RedrivePolicy> parse_redrive_policy(std::string_view json, const QueueName& source);
[[nodiscard]] aws::Result<RedriveAllowPolicy> parse_redrive_allow_policy(std::string_view json);

[[nodiscard]] std::string to_json(const RedrivePolicy& policy);
[[nodiscard]] std::string to_json(const RedriveAllowPolicy& policy);

// The last checks of the policy that `source` sets as `json`. `target` is null if there is no such queue.
[[nodiscard]] aws::Result<> check_dead_letter_target(std::string_view json, const QueueName& source,
                                                     const QueueConfig* target);

}  // namespace nixie::queue
