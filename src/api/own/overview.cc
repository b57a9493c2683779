// DescribeQueues.
#include <algorithm>
#include <set>

#include "api/services.h"
#include "api/sqs/shapes.h"
#include "queue/advance.h"
#include "queue/catalog.h"
#include "queue/queue.h"
#include "shard/ask.h"

namespace nixie::api::own {
namespace {

constexpr std::size_t most_queues = 10'000;
constexpr std::size_t most_regions = 128;

struct DescribedQueue {
  std::string arn;
  queue::Depth depth;
  Timestamp oldest;
  queue::Sequence end = 0;
  std::string dead_letter_target;  // empty if it has none
  std::uint32_t max_receive_count = 0;

  void describe(auto& field) {
    field("Name", std::string_view(arn).substr(arn.rfind(':') + 1));
    field("Arn", arn);
    field("Visible", depth.visible);
    field("InFlight", depth.in_flight);
    field("Delayed", depth.delayed);
    if (depth.total() > 0 && oldest != never) field("OldestAt", epoch_millis(oldest));
    field("ArrivalMark", std::to_string(end));
    if (dead_letter_target.empty()) return;
    field("DeadLetterTargetArn", dead_letter_target);
    field("MaxReceiveCount", max_receive_count);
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
  std::set<std::string> regions;
  std::vector<DescribedQueue> queues;
  std::optional<std::string> token;

  void describe(auto& field) {
    field("Now", epoch_millis(now));
    field("Regions", std::vector(regions.begin(), regions.end()));
    field("NextToken", token);
    field("Queues", queues);
  }
};

// Looks at one name of each service and region.
void add_regions(const queue::Catalog& catalog, std::set<std::string>& regions) {
  std::string after;
  for (bool found = true; std::exchange(found, false) && regions.size() < most_regions;) {
    catalog.for_each("", std::string(after), [&](const queue::Queue& queue) {
      const queue::QueueName& name = queue.name;
      if (!name.is_hidden()) regions.emplace(name.region());
      after = name.arn().substr(0, name.account().data() - name.arn().data()) + '\xff';
      found = true;
      return false;
    });
  }
}

queue::Outcome<Overview> overview_of_shard(queue::Catalog& catalog, queue::Turn& turn, const std::string& prefix,
                                           const std::string& after, const std::size_t& count) {
  Overview overview{turn.now};
  add_regions(catalog, overview.regions);
  std::vector<queue::QueueId> found;
  catalog.for_each(prefix, after, [&](const queue::Queue& queue) {
    found.push_back(queue.id);
    return found.size() < count;
  });
  for (const queue::QueueId id : found) {
    queue::Queue& queue = *catalog.find(id);
    const auto& policy = queue.config.redrive;
    overview.queues.push_back({queue.name.arn(), depth_of(queue, turn.now), queue.backlog.oldest_arrival(),
                               queue.backlog.end(), policy ? policy->target.arn() : "",
                               policy ? policy->max_receive_count : 0});
  }
  return overview;
}

// A thousand queues a step, so that the shard's other work gets its turns.
Reply<> add_queues_of(Call& call, shard::Shard& shard, std::string prefix, std::string after, std::size_t count,
                      Overview& overview) {
  while (count > 0) {
    const std::size_t wanted = std::min<std::size_t>(count, 1000);
    auto asked = shard::ask<overview_of_shard>(call, shard, prefix, after, wanted);
    auto part = co_await asked;
    NIXIE_CO_TRY(part);
    overview.now = std::max(overview.now, part->now);
    overview.regions.merge(part->regions);
    std::ranges::move(part->queues, std::back_inserter(overview.queues));
    if (part->queues.size() < wanted) break;
    count -= wanted;
    after = overview.queues.back().arn;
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
  std::ranges::sort(overview.queues, {}, &DescribedQueue::arn);
  if (overview.queues.size() > most) {
    overview.queues.resize(most);
    overview.token = to_base64(overview.queues.back().arn);
  }
  co_return overview;
}

}  // namespace

void add_overview(Actions& actions) {
  actions.add<describe_queues>("DescribeQueues");
}

}  // namespace nixie::api::own
