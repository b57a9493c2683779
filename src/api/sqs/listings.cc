// ListQueues and ListDeadLetterSourceQueues.
#include <algorithm>

#include "api/services.h"
#include "api/sqs/shapes.h"
#include "queue/catalog.h"
#include "queue/queue.h"
#include "shard/ask.h"

namespace nixie::api::sqs {
namespace {

constexpr std::size_t most_results = 1000;

struct Paging {
  std::optional<std::int64_t> max_results;
  std::string token;

  void describe(auto& field) {
    field("MaxResults", max_results);
    field("NextToken", token);
  }
};

struct QueuesRequest {
  std::string prefix;
  Paging paging;

  void describe(auto& field) {
    field("QueueNamePrefix", prefix);
    paging.describe(field);
  }
};

struct SourcesRequest {
  std::string queue_url;
  Paging paging;

  void describe(auto& field) {
    field("QueueUrl", queue_url);
    paging.describe(field);
  }
};

struct Page {
  std::string_view list_name;
  bool even_if_empty = false;
  std::vector<std::string> urls;
  std::optional<std::string> token;

  void describe(auto& field) {
    if (even_if_empty || !urls.empty()) field(aws::Name{list_name, "QueueUrl"}, aws::EvenIfEmpty{urls});
    field("NextToken", token);
  }
};

// The queues whose names start with that of `prefix`, and that dead-letter to `target` if there is one.
struct Listing {
  queue::QueueName prefix;
  std::optional<queue::QueueName> target;
};

queue::Outcome<std::vector<queue::QueueName>> names_in(queue::Catalog& catalog, queue::Turn& /*turn*/,
                                                       const Listing& listing, const std::string& after,
                                                       const std::size_t& most) {
  std::vector<queue::QueueName> names;
  catalog.for_each(listing.prefix.arn(), after, [&](const queue::Queue& queue) {
    if (!listing.target || queue.config.dead_letters_to(*listing.target)) names.push_back(queue.name);
    return names.size() < most;
  });
  return names;
}

Reply<Page> list(Call& call, Page page, Paging paging, Listing listing) {
  NIXIE_CO_TRY(check_between("MaxResults", paging.max_results, 1, most_results));
  const auto after = from_base64(paging.token);
  if (!after || !(after->empty() || after->starts_with(listing.prefix.arn()))) {
    co_return aws::invalid_value("NextToken", paging.token, "It does not come from this listing.");
  }
  const auto most = static_cast<std::size_t>(paging.max_results.value_or(most_results));
  auto listed = shard::ask_every_shard<names_in>(call, listing, *after, most + 1);
  auto parts = co_await listed;
  NIXIE_CO_TRY(parts);
  std::vector<queue::QueueName> names;
  for (auto& part : *parts) std::ranges::move(part, std::back_inserter(names));
  std::ranges::sort(names);
  if (paging.max_results && names.size() > most) page.token = to_base64(names[most - 1].arn());
  for (std::size_t i = 0; i < std::min(most, names.size()); ++i) page.urls.push_back(call.url_of(names[i]));
  co_return page;
}

Reply<Page> list_queues(Call& call, QueuesRequest& request) {
  return list(call, {"QueueUrls"}, request.paging, {{call.region, account_id, request.prefix}});
}

Reply<Page> list_dead_letter_source_queues(Call& call, SourcesRequest& request) {
  const auto name = call.queue_at(request.queue_url);
  NIXIE_CO_TRY(name);
  auto found = call.on_queue(*name, [](queue::Queue&, queue::Turn&) { return Step(); });
  NIXIE_CO_TRY(co_await found);
  auto listed = list(call, {"queueUrls", true}, request.paging, {{name->region(), name->account(), ""}, *name});
  co_return co_await listed;
}

}  // namespace

void add_listings(Actions& actions) {
  actions.add<list_queues>("ListQueues");
  actions.add<list_dead_letter_source_queues>("ListDeadLetterSourceQueues");
}

}  // namespace nixie::api::sqs
