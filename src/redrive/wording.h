#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"

namespace nixie::redrive {

// For what dlq tells its user.

// Tells the user something while a run goes on.
using Notify = std::function<void(const std::string&)>;

// Up to three of `names` that look like `name`, the nearest first.
[[nodiscard]] std::vector<std::string> near_names(std::string_view name, const std::vector<std::string>& names);

// Two units at most: "3d 4h", "12s".
[[nodiscard]] std::string describe_duration(Duration duration);

}  // namespace nixie::redrive
