// DescribeCluster.
#include "api/services.h"
#include "cluster/peers.h"

namespace nixie::api::own {
namespace {

struct DescribedNode {
  cluster::Member member;
  std::vector<std::size_t> shards;

  void describe(auto& field) {
    field("Id", member.id);
    field("Url", member.url);
    field("Version", member.version);
    field("LeaseExpiresAt", epoch_millis(member.expires_at));
    field("Leaving", member.leaving);
    field("Shards", aws::EvenIfEmpty{shards});
  }
};

struct DescribedCluster {
  bool clustered = false;
  Timestamp now;
  std::size_t shards = 0;
  std::vector<DescribedNode> nodes;

  void describe(auto& field) {
    field("Clustered", clustered);
    field("Now", epoch_millis(now));
    field("Shards", shards);
    field("Nodes", nodes);
  }
};

Reply<DescribedCluster> describe_cluster(Call& call, Nothing& /*request*/) {
  DescribedCluster reply{call.backend.peers != nullptr, wall_time(), call.shards.size()};
  if (!reply.clustered) co_return reply;
  const auto view = call.backend.peers->view();
  if (!view) co_return aws::error(aws::Code::service_unavailable, "This node cannot reach the database.");
  reply.now = view->now;
  for (const cluster::Member& member : view->members) {
    DescribedNode& node = reply.nodes.emplace_back(DescribedNode{member});
    for (std::size_t shard = 0; shard < view->owners.size(); ++shard) {
      if (view->owners[shard] == member.id) node.shards.push_back(shard);
    }
  }
  co_return reply;
}

}  // namespace

void add_cluster(Actions& actions) {
  actions.add<describe_cluster>("DescribeCluster");
}

}  // namespace nixie::api::own
