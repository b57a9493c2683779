#include "api/metrics/cluster_gauges.h"

#include "cluster/peers.h"

namespace nixie::api {

void expose_cluster(Exposition& page, const cluster::Peers& peers) {
  const auto view = peers.view();
  page.metric("nixie_database_up", "gauge", "1 while this node can renew its lease.").add("", view ? 1 : 0);
  if (!view) return;
  auto& leases = page.metric("nixie_cluster_lease_seconds", "gauge", "What is left of each node's lease.");
  auto& owners = page.metric("nixie_cluster_shard_owner", "gauge", "1 for the node that owns a shard.");
  for (const cluster::Member& member : view->members) {
    const std::string node = Exposition::labels({{"node", member.url}});
    leases.add(node, std::chrono::duration<double>(member.expires_at - view->now).count());
    for (std::size_t shard = 0; shard < view->owners.size(); ++shard) {
      if (view->owners[shard] == member.id) owners.add(fmt::format(R"({},shard="{}")", node, shard), 1);
    }
  }
  page.metric("nixie_cluster_unowned_shards", "gauge", "Shards that no node owns.")
      .add("", static_cast<double>(std::ranges::count(view->owners, "")));
}

}  // namespace nixie::api
