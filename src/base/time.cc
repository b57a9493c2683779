#include "base/time.h"

#include <algorithm>
#include <array>
#include <ctime>
#include <utility>

#include "base/text.h"

namespace nixie {

using namespace std::chrono_literals;

Timestamp wall_time() {
  return std::chrono::floor<Duration>(std::chrono::system_clock::now());
}

std::string format_utc(Timestamp time, const char* pattern) {
  const std::time_t seconds = epoch_seconds(time);
  std::tm fields{};
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), pattern, gmtime_r(&seconds, &fields))};
}

std::optional<Duration> parse_duration(std::string_view text) {
  constexpr Duration longest = 3650 * 24h;
  constexpr std::string_view digits = "0123456789";
  constexpr std::array<std::pair<std::string_view, Duration>, 5> units{
      {{"ms", 1ms}, {"s", 1s}, {"m", 1min}, {"h", 1h}, {"d", 24h}}};
  Duration total{};
  do {
    const std::string_view number = text.substr(0, text.find_first_not_of(digits));
    text.remove_prefix(number.size());
    const std::string_view name = text.substr(0, text.find_first_of(digits));
    text.remove_prefix(name.size());
    const auto count = parse_integer(number);
    const auto* unit = std::ranges::find_if(units, [&](const auto& u) { return equal_ignoring_case(u.first, name); });
    if (!count || unit == units.end() || *count > (longest - total) / unit->second) return std::nullopt;
    total += *count * unit->second;
  } while (!text.empty());
  return total;
}

}  // namespace nixie
