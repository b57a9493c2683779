#include "cluster/plan.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace nixie::cluster {
namespace {

View view_of(int nodes) {
  View view{.now = Timestamp() + 10 * lease_span, .owners = std::vector<std::string>(shard_count)};
  std::vector<std::string> ids;
  ids.reserve(nodes);
  for (int i = 0; i < nodes; ++i) ids.push_back(std::to_string(i));
  for (const std::string& id : ids) view.members.push_back({.id = id, .reaches = ids});
  return view;
}

std::size_t share_of(const View& view, const std::string& id) {
  return std::ranges::count(plan_owners(view), id);
}

RC_GTEST_PROP(Plan, IsEvenAndSettledAndTakesNoShardFromANodeThatGainsOne, ()) {
  const int nodes = *rc::gen::resize(100, rc::gen::inRange(1, 20));
  View view = view_of(nodes);
  for (std::string& owner : view.owners) {
    if (const int node = *rc::gen::inRange(0, nodes + 1); node > 0) owner = std::to_string(node - 1);
  }
  const auto planned = plan_owners(view);
  RC_ASSERT(std::ranges::count(planned, "") == 0);
  for (const Member& member : view.members) {
    const std::size_t share = std::ranges::count(planned, member.id);
    RC_ASSERT(share >= shard_count / nodes && share <= (shard_count + nodes - 1) / nodes);
    std::size_t kept = 0;
    for (std::size_t i = 0; i < shard_count; ++i)
      kept += planned[i] == member.id && view.owners[i] == member.id ? 1 : 0;
    RC_ASSERT(kept == std::min<std::size_t>(share, std::ranges::count(view.owners, member.id)));
  }
  view.owners = planned;
  RC_ASSERT(plan_owners(view) == planned);
}

TEST(Plan, ANodeThatIsLeavingOrCutOffGetsNothing) {
  View view = view_of(3);
  view.members[0].leaving = true;
  EXPECT_EQ(share_of(view, "0"), 0);
  view = view_of(3);
  view.members[0].reaches = {};
  view.members[1].reaches = view.members[2].reaches = {"1", "2"};
  EXPECT_EQ(share_of(view, "0"), 0);
  EXPECT_EQ(share_of(view, "1"), shard_count / 2);
}

TEST(Plan, WhenNoNodeReachesAnotherTheOldestTakesAll) {
  View view = view_of(3);
  for (Member& member : view.members) member.reaches = {};
  EXPECT_EQ(share_of(view, "0"), shard_count);
}

}  // namespace
}  // namespace nixie::cluster
