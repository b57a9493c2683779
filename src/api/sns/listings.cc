// ListTopics, ListSubscriptions and ListSubscriptionsByTopic.
#include <ranges>

#include "api/sns/shapes.h"

namespace nixie::api::sns {
namespace {

constexpr std::size_t page_size = 100;

struct ListRequest {
  std::string topic_arn;
  std::string token;

  void describe(auto& field) {
    field("TopicArn", topic_arn);
    field("NextToken", token);
  }
};

struct ListedTopic : TopicRequest {
  static constexpr const char* list_name = "Topics";

  explicit ListedTopic(const Topic& topic) : TopicRequest{topic.name.arn()} {}
  static const auto& source(const Topics& topics) { return topics.all(); }
};

struct ListedSubscription {
  static constexpr const char* list_name = "Subscriptions";

  explicit ListedSubscription(const Subscription& subscription)
      : arn(subscription.name.arn()),
        protocol(name_of(subscription.protocol)),
        endpoint(subscription.endpoint_without_password()),
        topic_arn(subscription.topic->name.arn()) {
    if (subscription.standing == topic::Standing::pending) arn = "PendingConfirmation";
    if (subscription.standing == topic::Standing::withdrawn) arn = "Deleted";
  }
  static const auto& source(const Topics& topics) { return topics.all_subscriptions(); }

  std::string arn;
  std::string_view protocol;
  std::string endpoint;
  std::string topic_arn;

  void describe(auto& field) {
    field("SubscriptionArn", arn);
    field("Owner", account_id);
    field("Protocol", protocol);
    field("Endpoint", endpoint);
    field("TopicArn", topic_arn);
  }
};

template <class Item>
struct Page {
  std::vector<Item> items;
  std::optional<std::string> token;

  void describe(auto& field) {
    field(Item::list_name, aws::EvenIfEmpty{items});
    field("NextToken", token);
  }
};

// A token is the last ARN of the page before.
template <class Item>
Reply<Page<Item>> list_page(Call& call, std::string prefix, std::string_view token) {
  const auto after = token.empty() ? prefix : from_base64(token);
  if (!after || !after->starts_with(prefix)) co_return invalid_parameter("NextToken");
  std::map<std::string, Item> found;
  auto read = call.on_every_shard([&](queue::Catalog& catalog, queue::Turn&) {
    const auto& all = Item::source(catalog.annex<Topics>());
    auto next = all.upper_bound(*after);
    for (std::size_t n = 0; n <= page_size && next != all.end() && next->first.starts_with(prefix); ++n, ++next) {
      found.try_emplace(next->first, next->second);
    }
    return Step();
  });
  NIXIE_CO_TRY(co_await read);
  Page<Item> page;
  for (auto& [arn, item] : found | std::views::take(page_size)) {
    page.items.push_back(std::move(item));
    if (page.items.size() == page_size && found.size() > page_size) page.token = to_base64(arn);
  }
  co_return page;
}

template <class Item>
Reply<Page<Item>> list_region(Call& call, ListRequest& request) {
  return list_page<Item>(call, arn_of_topic(call, ""), request.token);
}

Reply<Page<ListedSubscription>> list_subscriptions_by_topic(Call& call, ListRequest& request) {
  auto exists = on_topic(call, request.topic_arn, [](Topics&, Topic&, queue::Turn&) { return Step(); });
  NIXIE_CO_TRY(co_await exists);
  auto page = list_page<ListedSubscription>(call, request.topic_arn + ":", request.token);
  co_return co_await page;
}

}  // namespace

void add_listings(Actions& actions) {
  actions.add<list_region<ListedTopic>>("ListTopics");
  actions.add<list_region<ListedSubscription>>("ListSubscriptions");
  actions.add<list_subscriptions_by_topic>("ListSubscriptionsByTopic");
}

}  // namespace nixie::api::sns
