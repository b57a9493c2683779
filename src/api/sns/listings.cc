// ListTopics, ListSubscriptions and ListSubscriptionsByTopic.
#include <ranges>

#include "api/sns/shapes.h"
#include "shard/ask.h"

namespace nixie::api::sns {
namespace {

constexpr std::size_t page_size = 100;

struct ListRequest {
  std::string token;

  void describe(auto& field) { field("NextToken", token); }
};

struct ListByTopicRequest : ListRequest {
  std::string topic_arn;

  void describe(auto& field) {
    ListRequest::describe(field);
    field("TopicArn", topic_arn);
  }
};

struct ListedTopic {
  static constexpr const char* list_name = "Topics";

  static const auto& source(const Topics& topics) { return topics.all(); }
  static ListedTopic of(const Topic& topic) { return {topic.name.arn()}; }

  std::string arn;

  void describe(auto& field) { field("TopicArn", arn); }
};

struct ListedSubscription {
  static constexpr const char* list_name = "Subscriptions";

  static const auto& source(const Topics& topics) { return topics.all_subscriptions(); }
  static ListedSubscription of(const Subscription& subscription) {
    ListedSubscription listed{subscription.name.arn(), std::string(name_of(subscription.protocol)),
                              subscription.endpoint_without_password(), subscription.topic->name.arn()};
    if (subscription.standing == topic::Standing::pending) listed.arn = "PendingConfirmation";
    if (subscription.standing == topic::Standing::withdrawn) listed.arn = "Deleted";
    return listed;
  }

  std::string arn;
  std::string protocol;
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

// One more than a page, to tell whether there is another.
template <class Item>
queue::Outcome<std::map<std::string, Item>> items_after(queue::Catalog& catalog, queue::Turn& /*turn*/,
                                                        const std::string& prefix, const std::string& after) {
  const auto& all = Item::source(catalog.annex<Topics>());
  std::map<std::string, Item> found;
  for (auto next = all.upper_bound(after);
       found.size() <= page_size && next != all.end() && next->first.starts_with(prefix); ++next) {
    found.emplace(next->first, Item::of(next->second));
  }
  return found;
}

// A token is the last ARN of the page before.
template <class Item>
Reply<Page<Item>> list_page(Call& call, std::string prefix, std::string_view token) {
  const auto after = token.empty() ? prefix : from_base64(token);
  if (!after || !after->starts_with(prefix)) co_return invalid_parameter("NextToken");
  auto asked = shard::ask_every_shard<items_after<Item>>(call, prefix, *after);
  auto answers = co_await asked;
  NIXIE_CO_TRY(answers);
  std::map<std::string, Item> found;
  for (auto& answer : *answers) found.merge(answer);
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

Reply<Page<ListedSubscription>> list_subscriptions_by_topic(Call& call, ListByTopicRequest& request) {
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
