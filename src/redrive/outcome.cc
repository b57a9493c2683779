#include "redrive/outcome.h"

#include <utility>

namespace nixie::redrive {

namespace {

constexpr std::size_t max_reasons = 10;

}  // namespace

void Reasons::add(const std::string& reason, const std::string& id, std::uint64_t count) {
  Entry& entry = entries[entries.size() < max_reasons || entries.contains(reason) ? reason : "other reasons"];
  if (entry.count == 0) entry.example = id;
  entry.count += count;
}

void Outcome::add_pass(Outcome pass) {
  Outcome before = std::exchange(*this, std::move(pass));
  delivered += before.delivered;
  selected += before.selected;
  seen += before.delivered;
  in_doubt.merge(before.in_doubt);
  for (const auto& [arn, count] : before.destinations) destinations[arn] += count;
  newcomers = bounced = 0;
}

}  // namespace nixie::redrive
