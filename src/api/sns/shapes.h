#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "api/actions.h"
#include "api/shapes.h"
#include "topic/topics.h"

// What SNS's actions share.
namespace nixie::api::sns {

using topic::invalid_parameter;
using topic::Subscription;
using topic::Topic;
using topic::Topics;

struct TopicRequest {
  std::string arn;

  void describe(auto& field) { field("TopicArn", arn); }
};

struct AttributesReply {
  StringMap attributes;

  void describe(auto& field) { field("Attributes", attributes); }
};

struct SubscriptionReply {
  std::string arn;

  void describe(auto& field) { field("SubscriptionArn", arn); }
};

// `tags` with those of a request added and `removed` taken out.
[[nodiscard]] aws::Result<StringMap> changed_tags(StringMap tags, const std::vector<Tag>& added,
                                                  const std::vector<std::string>& removed = {});

[[nodiscard]] std::string arn_of_topic(const Call& call, std::string_view name);

// A topic's or a subscription's ARN, which must be of the call's region.
[[nodiscard]] aws::Result<queue::QueueName> name_in(const Call& call, std::string_view parameter, std::string_view arn);

// Both fail with sns_not_found if there is no such resource. They take an ARN as the request gives it.
Reply<> on_topic(Call& call, std::string_view arn, std::function<Step(Topics&, Topic&, queue::Turn&)> work,
                 std::string_view parameter = "TopicArn");
Reply<> on_subscription(Call& call, std::string_view arn,
                        std::function<Step(Topics&, Subscription&, queue::Turn&)> work);

// What ConfirmSubscription and its link do.
Reply<SubscriptionReply> confirm_with_token(Call& call, std::string_view topic_arn, std::string_view token,
                                            bool refuse_link);

// What the rounds of an action that ends something share.
class Ending {
 public:
  // The time of the first round.
  [[nodiscard]] Timestamp began(const queue::Turn& turn);

  // The end of a round's work on the shard.
  [[nodiscard]] Step note(queue::Outcome<bool> ended);

  [[nodiscard]] bool is_over() const { return over_; }

 private:
  Timestamp began_ = never;
  bool over_ = false;
};

// Runs as many rounds as it takes. What is missing has ended already.
Reply<Nothing> until_ended(std::function<Reply<>(Ending&)> round);

// Each adds the actions of the file that it is named after.
void add_listings(Actions& actions);
void add_publish(Actions& actions);
void add_subscriptions(Actions& actions);
void add_tags(Actions& actions);
void add_topics(Actions& actions);

}  // namespace nixie::api::sns
