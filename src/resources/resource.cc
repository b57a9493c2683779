#include "resources/resource.h"

#include <tuple>

namespace nixie::resources {

std::unexpected<Failure> Resource::mistake(std::string_view problem) const {
  // The first name in it, and the longest that starts there: "FilterPolicyScope" holds "FilterPolicy" too.
  std::size_t first = problem.size();
  int at = line;
  for (const auto& [setting, its_line] : lines) {
    if (const std::size_t place = problem.find(setting); place <= first)
      std::tie(first, at) = std::pair(place, its_line);
  }
  return failure("line {}: {}: {}", at, title, problem);
}

json::value value_at(const json::value& root, std::string_view pointer) {
  json::error_code ignored;
  const json::value* found = root.find_pointer(pointer, ignored);
  return found != nullptr ? *found : json::value();
}

}  // namespace nixie::resources
