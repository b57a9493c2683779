#include "redrive/region/setup.h"

#include "base/text.h"
#include "redrive/region/survey.h"

namespace nixie::redrive {
namespace {

using client::QueueArn;
using client::QueueAttributes;
using Found = std::optional<client::QueueInfo>;

constexpr std::int64_t default_max_receives = 5;
constexpr Duration default_retention = std::chrono::days(4);

// `queue` has no account if only its name was given.
Refusable<Found> look_up(client::Sqs& sqs, const QueueArn& queue) {
  const auto arn = queue.account.empty() ? sqs.find_queue(queue.region, queue.resource) : queue;
  const auto info = arn ? sqs.describe(*arn) : std::unexpected(arn.error());
  if (info) return *info;
  if (info.error().kind == client::CallError::Kind::missing) return std::nullopt;
  return std::unexpected(Refusal(info.error()));
}

std::string dlq_name_for(const std::string& queue) {
  return client::is_fifo(queue) ? queue.substr(0, queue.size() - 5) + "-dlq.fifo" : queue + "-dlq";
}

// Creates the queue, or sets the attributes of the one that exists.
Refusable<QueueArn> apply(client::Sqs& sqs, const QueueArn& queue, const Found& found, QueueAttributes attributes) {
  if (found) {
    NIXIE_TRY(sqs.set_attributes(found->arn, attributes));
    return found->arn;
  }
  if (client::is_fifo(queue.resource)) attributes["FifoQueue"] = "true";
  auto created = sqs.create_queue(queue.region, queue.resource, attributes);
  NIXIE_TRY(created);
  return *created;
}

// It must keep messages for longer than `retention`.
Refusable<QueueArn> set_up_dlq(client::Sqs& sqs, QueueArn dlq, Duration retention, bool dry_run,
                               const Notify& on_change) {
  auto found = look_up(sqs, dlq);
  NIXIE_TRY(found);
  if (*found) dlq = (*found)->arn;
  if (*found && ((*found)->retention > retention || (*found)->retention >= longest_retention)) return dlq;
  const QueueAttributes attributes{{"MessageRetentionPeriod", std::to_string(longest_retention.count())}};
  auto applied = dry_run ? dlq : apply(sqs, dlq, *found, attributes);
  if (applied)
    on_change(fmt::format("{} {}, keeping messages for 14 days", *found ? "change" : "create", dlq.resource));
  return applied;
}

}  // namespace

Refusable<QueueArn> set_up(client::Sqs& sqs, const Setup& setup, const Notify& on_change) {
  const std::string& region = sqs.connection().settings().region;
  if (!setup.dlq.empty() && !is_alphanumeric_or(setup.dlq, "-_.")) return misuse("--dlq takes a queue's name here");
  if (setup.queue.empty())
    return set_up_dlq(sqs, {.region = region, .resource = setup.dlq}, {}, setup.dry_run, on_change);
  auto parsed = parse_queue(setup.queue, region);
  NIXIE_TRY(parsed);
  const QueueArn queue = parsed->value_or(QueueArn{.region = region, .resource = setup.queue});
  auto source = look_up(sqs, queue);
  NIXIE_TRY(source);
  if (*parsed && !*source) return failure("{} does not exist; to create a queue, give just its name", setup.queue);
  const std::optional<client::RedrivePolicy> policy = *source ? (*source)->policy : std::nullopt;

  QueueArn dlq = queue;
  dlq.resource = setup.dlq;
  if (setup.dlq.empty()) dlq.resource = policy ? policy->target.resource : dlq_name_for(queue.resource);
  if (dlq.resource == queue.resource) return misuse("a queue cannot be its own DLQ; name another with --dlq");
  if (client::is_fifo(dlq.resource) != client::is_fifo(queue.resource)) {
    return misuse("{} and {} must both end in .fifo, or neither", queue.resource, dlq.resource);
  }
  const auto made = set_up_dlq(sqs, dlq, *source ? (*source)->retention : default_retention, setup.dry_run, on_change);
  NIXIE_TRY(made);
  dlq = *made;

  const std::int64_t max_receives = setup.max_receives.value_or(policy ? policy->max_receives : default_max_receives);
  if (policy && policy->target.resource == dlq.resource && policy->max_receives == max_receives) return dlq;
  client::JsonWriter json;
  json.object().field("deadLetterTargetArn", dlq.text()).key("maxReceiveCount").number(max_receives);
  if (!setup.dry_run) NIXIE_TRY(apply(sqs, queue, *source, {{"RedrivePolicy", json.finish()}}));
  on_change(fmt::format("{} {}, dead-lettering to {} after {} receives", *source ? "change" : "create", queue.resource,
                        dlq.resource, max_receives));
  return dlq;
}

}  // namespace nixie::redrive
