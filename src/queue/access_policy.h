#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "aws/error.h"
#include "queue/ids.h"

// The Policy attribute, kept as compact JSON. An empty string is no policy.
namespace nixie::queue {

[[nodiscard]] aws::Result<std::string> parse_access_policy(std::string_view json);

struct Permission {
  std::string label;
  std::vector<std::string> accounts;
  std::vector<std::string> actions;
};

[[nodiscard]] aws::Result<std::string> with_permission(std::string_view policy, const QueueName& queue,
                                                       const Permission& permission);
[[nodiscard]] aws::Result<std::string> without_permission(std::string_view policy, std::string_view label);

}  // namespace nixie::queue
