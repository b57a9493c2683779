#pragma once

#include <optional>
#include <string_view>

#include "access/policy.h"

namespace nixie::access {

inline constexpr std::string_view role_names = "admin, operator, producer, consumer and viewer";

[[nodiscard]] std::optional<Policy> policy_of_role(std::string_view name);

}  // namespace nixie::access
