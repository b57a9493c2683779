#include "redrive/origin.h"

#include <algorithm>

#include "base/text.h"
#include "redrive/notification.h"
#include "triage/dead_letter.h"

namespace nixie::redrive {
namespace {

using Candidates = Fallible<std::vector<std::string>>;

bool has_error_attributes(const client::Message& message) {
  const auto has = [&](std::string_view name) {
    return std::ranges::count(message.attributes, name, &aws::MessageAttribute::name) > 0;
  };
  return has("RequestID") && has("ErrorMessage");
}

Candidates subscriptions_that(Feeders& feeders, const auto& fit) {
  NIXIE_TRY(feeders.subscriptions());
  std::vector<std::string> arns;
  for (const client::Subscription& one : *feeders.subscriptions()) {
    if (fit(one)) arns.push_back(one.arn);
  }
  return arns;
}

// A notification names its topic, and its link to unsubscribe names the subscription.
Candidates senders_of(const Notification& notification, Feeders& feeders) {
  return subscriptions_that(feeders, [&](const client::Subscription& one) {
    return !one.raw && one.topic == notification.topic &&
           (notification.subscription.empty() || notification.subscription == one.arn);
  });
}

Candidates candidates_for(const Target& target, const client::Message& message) {
  Feeders& feeders = *target.feeders;
  const bool marked = has_error_attributes(message);
  const std::optional<triage::Envelope> envelope = triage::outer_envelope(message.body);
  if (envelope && envelope->wrapping.kind == triage::EnvelopeKind::destination_record && !marked) {
    const auto feeds = feeders.has_function(envelope->wrapping.sender);
    NIXIE_TRY(feeds);
    return std::vector<std::string>(*feeds ? 1 : 0, envelope->wrapping.sender);
  }
  const std::optional<Notification> notification = Notification::read(message.body);
  Candidates found = notification ? senders_of(*notification, feeders) : Candidates();
  if (found && found->empty() && marked) found = feeders.functions();
  if (!found || !found->empty() || notification) return found;

  if (!envelope)
    NIXIE_TRY(found = subscriptions_that(feeders, [](const client::Subscription& one) { return one.raw; }));
  const bool names_function = target.only && target.only->service == "lambda";
  if (!envelope && !marked) {
    if (!target.sources && !names_function) return failure("sqs:ListDeadLetterSourceQueues is not allowed");
    for (const client::QueueArn& queue : target.sources.value_or(std::vector<client::QueueArn>())) {
      found->push_back(queue.text());
    }
  }
  if (found->empty() && names_function) found->push_back(target.only->text());
  return found;
}

}  // namespace

std::string_view recorded_origin(const client::Message& message) {
  const std::string_view queue = message.source_arn();
  return queue.empty() && message.death ? message.death->source_arn : queue;
}

Fallible<std::string> infer_origin(const Target& target, const client::Message& message) {
  constexpr std::string_view unknown = "it does not say where it came from";
  Candidates candidates = candidates_for(target, message);
  if (!candidates) return failure("{}, and {}", unknown, candidates.error().message);
  if (candidates->size() == 1) return std::move(candidates->front());
  if (candidates->empty()) return failure("{}, and nothing that uses the DLQ sends such messages", unknown);
  for (std::string& arn : *candidates) arn = std::string(triage::source_name(arn));
  return failure("{}, and the DLQ serves {}", unknown, join(*candidates));
}

Fallible<bool> feeds(const std::string& origin, const Target& target) {
  const auto arn = aws::Arn::parse(origin);
  if (!arn || arn == target.only) return arn.has_value();
  if (arn->service == "lambda") {
    const auto found = target.feeders->has_function(origin);
    NIXIE_TRY(found);
    return *found;
  }
  const bool nearby = arn->account == target.dlq.arn.account && arn->region == target.dlq.arn.region;
  if (client::is_subscription(*arn)) {
    if (arn->region != target.dlq.arn.region) return false;
    const auto subscription = target.feeders->subscription(*arn);
    NIXIE_TRY(subscription);
    return (*subscription)->dlq == target.dlq.arn.text();
  }
  return target.sources ? std::ranges::count(*target.sources, *arn) > 0 : nearby && arn->service == "sqs";
}

}  // namespace nixie::redrive
