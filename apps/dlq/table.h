#pragma once

#include <string>
#include <vector>

namespace nixie::dlq {

// The first row is the heading. A column of numbers is aligned to the right.
[[nodiscard]] std::string table(const std::vector<std::vector<std::string>>& rows);

}  // namespace nixie::dlq
