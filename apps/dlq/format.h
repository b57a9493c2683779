#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/time.h"

namespace nixie::dlq {

// "1,234"
[[nodiscard]] std::string grouped(std::uint64_t number);

// "2025-03-01 14:05:09 UTC"
[[nodiscard]] std::string utc(Timestamp time);

// At most `max_bytes` of it, and "..." if there is more.
[[nodiscard]] std::string shortened(std::string_view text, std::size_t max_bytes);

}  // namespace nixie::dlq
