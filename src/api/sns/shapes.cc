#include "api/sns/shapes.h"

#include <algorithm>

#include "aws/arn.h"
#include "queue/tags.h"

namespace nixie::api::sns {

aws::Result<StringMap> changed_tags(StringMap tags, const std::vector<Tag>& added,
                                    const std::vector<std::string>& removed) {
  StringMap set;
  for (const Tag& tag : added) {
    if (!set.emplace(tag.key, tag.value).second) return invalid_parameter("Duplicated keys are not allowed.");
  }
  // Tags that are valid by themselves can only be too many.
  NIXIE_TRY(queue::with_plain_tags({}, set, {}));
  auto changed = queue::with_plain_tags(std::move(tags), set, removed);
  if (!changed) changed.error().code = aws::Code::sns_tag_limit_exceeded;
  return changed;
}

std::string arn_of_topic(const Call& call, std::string_view name) {
  return aws::arn_of("sns", call.region, account_id, name);
}

aws::Result<queue::QueueName> name_in(const Call& call, std::string_view parameter, std::string_view arn) {
  if (arn.empty()) return invalid_parameter(fmt::format("{} Reason: no value for required parameter", parameter));
  if (const auto elements = std::ranges::count(arn, ':') + 1; elements < 6) {
    return invalid_parameter(
        fmt::format("{} Reason: An ARN must have at least 6 elements, not {}", parameter, elements));
  }
  auto name = arn.size() <= 512 ? queue::QueueName::of_resource(arn) : std::nullopt;
  if (!name || name->service() != "sns" || name->region() != call.region) return invalid_parameter(parameter);
  return std::move(*name);
}

Reply<> on_topic(Call& call, std::string_view arn, std::function<Step(Topics&, Topic&, queue::Turn&)> work,
                 std::string_view parameter) {
  const auto name = name_in(call, parameter, arn);
  NIXIE_CO_TRY(name);
  auto visit = call.on_owner(*name, [&](queue::Catalog& catalog, queue::Turn& turn) -> Step {
    auto& topics = catalog.annex<Topics>();
    Topic* topic = topics.find(*name);
    return topic != nullptr ? work(topics, *topic, turn) : aws::error(aws::Code::sns_not_found, "Topic does not exist");
  });
  co_return co_await visit;
}

Reply<> on_subscription(Call& call, std::string_view arn,
                        std::function<Step(Topics&, Subscription&, queue::Turn&)> work) {
  const auto name = name_in(call, "SubscriptionArn", arn);
  NIXIE_CO_TRY(name);
  if (!name->name().contains(':')) co_return invalid_parameter("SubscriptionId");
  auto visit = call.on_owner(*name, [&](queue::Catalog& catalog, queue::Turn& turn) -> Step {
    auto& topics = catalog.annex<Topics>();
    Subscription* subscription = topics.find_subscription(*name);
    if (subscription == nullptr) return aws::error(aws::Code::sns_not_found, "Subscription does not exist");
    return work(topics, *subscription, turn);
  });
  co_return co_await visit;
}

Reply<Nothing> until_ended(std::function<Reply<>(Ending&)> round) {
  for (Ending ending; !ending.is_over();) {
    auto taken = round(ending);
    const aws::Result<> result = co_await taken;
    if (!result && result.error().code == aws::Code::sns_not_found) break;
    NIXIE_CO_TRY(result);
  }
  co_return Nothing();
}

Timestamp Ending::began(const queue::Turn& turn) {
  if (began_ == never) began_ = turn.now;
  return began_;
}

Step Ending::note(queue::Outcome<bool> ended) {
  NIXIE_TRY(ended);
  over_ = *ended;
  return {};
}

}  // namespace nixie::api::sns
