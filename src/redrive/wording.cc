#include "redrive/wording.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"

namespace nixie::redrive {

namespace {

using namespace std::chrono_literals;

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i <= b.size(); ++i) {
      const std::size_t replaced = diagonal + (ascii_lower(c) == ascii_lower(b[i - 1]) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::vector<std::string> near_names(std::string_view name, const std::vector<std::string>& names) {
  name = name.substr(0, 100);
  std::multimap<std::size_t, std::string> ranked;
  for (const std::string& other : names) {
    const std::size_t distance = edit_distance(name, other);
    if (distance <= std::max<std::size_t>(2, name.size() / 4) || other.contains(name)) ranked.emplace(distance, other);
  }
  std::vector<std::string> near;
  for (auto one = ranked.begin(); one != ranked.end() && near.size() < 3; ++one) near.push_back(one->second);
  return near;
}

std::string describe_duration(Duration duration) {
  constexpr std::array<std::pair<Duration, char>, 4> units{{{24h, 'd'}, {1h, 'h'}, {1min, 'm'}, {1s, 's'}}};
  for (std::size_t i = 0; i + 1 < units.size(); ++i) {
    const auto& [unit, letter] = units[i];
    if (duration < unit) continue;
    const std::int64_t rest = duration % unit / units[i + 1].first;
    const std::string whole = fmt::format("{}{}", duration / unit, letter);
    return rest == 0 ? whole : fmt::format("{} {}{}", whole, rest, units[i + 1].second);
  }
  return fmt::format("{}s", std::max(duration, 0ms) / 1s);
}

}  // namespace nixie::redrive
