// DescribeQueues.
#include <algorithm>

#include "api/services.h"
#include "api/sqs/shapes.h"
#include "queue/catalog.h"
#include "queue/queue.h"

namespace nixie::api::own {
namespace {

constexpr std::size_t most_queues = 10'000;
constexpr std::size_t most_regions = 128;

struct DescribedQueue {
  queue::QueueName name;
  queue::Depth depth;
  Timestamp oldest;
  std::optional<queue::RedrivePolicy> redrive;

  void describe(auto& field) {
    field("Name", name.name());
    field("Arn", name.arn());
    field("Visible", depth.visible);
    field("InFlight", depth.in_flight);
    field("Delayed", depth.delayed);
    if (depth.total() > 0 && oldest != never) field("OldestAt", epoch_millis(oldest));
    if (!redrive) return;
    field("DeadLetterTargetArn", redrive->target.arn());
    field("MaxReceiveCount", redrive->max_receive_count);
  }
};

struct OverviewRequest {
  std::optional<std::int64_t> max_results;
  std::string token;

  void describe(auto& field) {
    field("MaxResults", max_results);
    field("NextToken", token);
  }
};

struct Overview {
  Timestamp now;
  std::vector<std::string> regions;
  std::vector<DescribedQueue> queues;
  std::optional<std::string> token;

  void describe(auto& field) {
    field("Now", epoch_millis(now));
    field("Regions", regions);
    field("NextToken", token);
    field("Queues", queues);
  }
};

// Looks at one name of each service and region.
void add_regions(const queue::Catalog& catalog, std::vector<std::string>& regions) {
  std::string after;
  for (bool found = true; std::exchange(found, false) && regions.size() < most_regions;) {
    catalog.for_each("", std::string(after), [&](const queue::Queue& queue) {
      const queue::QueueName& name = queue.name;
      if (!name.is_hidden() && std::ranges::count(regions, name.region()) == 0) regions.emplace_back(name.region());
      after = name.arn().substr(0, name.account().data() - name.arn().data()) + '\xff';
      found = true;
      return false;
    });
  }
}

void add_queues_after(queue::Catalog& catalog, std::string_view prefix, std::string_view after, std::size_t count,
                      Overview& overview) {
  std::vector<queue::QueueId> found;
  catalog.for_each(prefix, after, [&](const queue::Queue& queue) {
    found.push_back(queue.id);
    return found.size() < count;
  });
  for (const queue::QueueId id : found) {
    queue::Queue& queue = *catalog.find(id);
    const queue::Depth depth = depth_of(queue, overview.now);
    const Timestamp oldest = std::min(queue.backlog.open_by_age().next(), queue.backlog.closed().by_age().next());
    overview.queues.push_back({queue.name, depth, oldest, queue.config.redrive});
  }
}

// A thousand queues a step, so that the shard's other work gets its turns.
Reply<> add_queues_of(Call& call, shard::Shard& shard, std::string prefix, std::string after, std::size_t count,
                      Overview& overview) {
  while (count > 0) {
    const std::size_t before = overview.queues.size();
    const std::size_t wanted = std::min<std::size_t>(count, 1000);
    auto step = call.on_shard(shard, [&](queue::Catalog& catalog, queue::Turn& turn) {
      overview.now = turn.now;
      add_regions(catalog, overview.regions);
      add_queues_after(catalog, prefix, after, wanted, overview);
      return Step();
    });
    NIXIE_CO_TRY(co_await step);
    if (overview.queues.size() - before < wanted) break;
    count -= wanted;
    after = overview.queues.back().name.arn();
  }
  co_return {};
}

Reply<Overview> describe_queues(Call& call, OverviewRequest& request) {
  NIXIE_CO_TRY(sqs::check_between("MaxResults", request.max_results, 1, most_queues));
  const std::string prefix = queue::QueueName(call.region, account_id, "").arn();
  const auto after = from_base64(request.token);
  if (!after || !(after->empty() || after->starts_with(prefix))) {
    co_return aws::invalid_value("NextToken", request.token, "It does not come from this listing.");
  }
  const std::size_t most = request.max_results.value_or(1000);
  Overview overview;
  for (const auto& shard : call.shards) {
    auto added = add_queues_of(call, *shard, prefix, *after, most + 1, overview);
    NIXIE_CO_TRY(co_await added);
  }
  auto background = call.in_background();
  co_await background;
  std::ranges::sort(overview.regions);
  std::ranges::sort(overview.queues, {}, &DescribedQueue::name);
  if (overview.queues.size() > most) {
    overview.queues.erase(overview.queues.begin() + static_cast<std::ptrdiff_t>(most), overview.queues.end());
    overview.token = to_base64(overview.queues.back().name.arn());
  }
  co_return overview;
}

}  // namespace

void add_overview(Actions& actions) {
  actions.add<describe_queues>("DescribeQueues");
}

}  // namespace nixie::api::own
