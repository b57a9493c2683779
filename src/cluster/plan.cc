#include "cluster/plan.h"

#include <functional>
#include <map>

namespace nixie::cluster {
namespace {

// A newcomer has had no time to dial the others, so its word does not count yet.
bool is_reachable(const Member& member, const View& view) {
  int balance = 0;
  for (const Member& voter : view.members) {
    if (&voter != &member && voter.joined_at + lease_span <= view.now)
      balance += std::ranges::count(voter.reaches, member.id) > 0 ? 1 : -1;
  }
  return balance >= 0;
}

// If none can be reached, the oldest takes everything, so that at least its own clients are served.
std::vector<std::string> candidates_of(const View& view) {
  std::vector<std::string> ids;
  for (const Member& member : view.members) {
    if (!member.leaving && is_reachable(member, view)) ids.push_back(member.id);
  }
  const auto oldest = std::ranges::find(view.members, false, &Member::leaving);
  if (ids.empty() && oldest != view.members.end()) ids.push_back(oldest->id);
  return ids;
}

}  // namespace

std::vector<std::string> plan_owners(const View& view) {
  std::vector<std::string> candidates = candidates_of(view);
  std::ranges::stable_sort(candidates, std::greater(),
                           [&](const auto& id) { return std::ranges::count(view.owners, id); });
  std::map<std::string, std::size_t> room;
  for (std::size_t shard = 0; shard < view.owners.size() && !candidates.empty(); ++shard)
    ++room[candidates[shard % candidates.size()]];

  std::vector<std::string> owners = view.owners;
  for (std::string& owner : owners) {
    if (room[owner] > 0) {
      --room[owner];
    } else {
      owner.clear();
    }
  }
  for (std::string& owner : owners) {
    const auto taker = std::ranges::max_element(room, {}, [](const auto& entry) { return entry.second; });
    if (!owner.empty() || taker->second == 0) continue;
    owner = taker->first;
    --taker->second;
  }
  return owners;
}

}  // namespace nixie::cluster
