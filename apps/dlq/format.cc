#include "format.h"

#include <algorithm>

#include "base/text.h"

namespace nixie::dlq {

std::string grouped(std::uint64_t number) {
  return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string utc(Timestamp time) {
  constexpr Timestamp end_of_year_9999 = from_epoch_millis(253'402'300'799'000);
  return format_utc(std::clamp(time, Timestamp(), end_of_year_9999), "%Y-%m-%d %H:%M:%S UTC");
}

std::string shortened(std::string_view text, std::size_t max_bytes) {
  return fmt::format("{}{}", truncate_utf8(text, max_bytes), text.size() > max_bytes ? "..." : "");
}

}  // namespace nixie::dlq
