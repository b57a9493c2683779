#include "redrive/target.h"

#include <algorithm>

#include "base/text.h"
#include "client/endpoint.h"
#include "redrive/wording.h"

namespace nixie::redrive {
namespace {

using client::QueueArn;
using SourceQueues = std::optional<std::vector<QueueArn>>;

constexpr std::string_view function_prefix = "function:";

std::vector<std::string> names_of(const std::vector<QueueArn>& queues) {
  std::vector<std::string> names;
  names.reserve(queues.size());
  for (const QueueArn& queue : queues) names.push_back(queue.resource);
  return names;
}

std::string hint_for(const std::string& name, const std::vector<std::string>& known) {
  std::vector<std::string> near = near_names(name, known);
  std::erase(near, name);
  return near.empty() ? "`dlq ls` lists the dead-letter queues" : fmt::format("did you mean {}?", join(near));
}

std::unexpected<Failure> not_found(client::Sqs& sqs, const client::CallError& error, const std::string& name,
                                   const std::string& region) {
  // Nixie says so if the queue is in another region.
  if (error.kind != client::CallError::Kind::missing || error.message.contains("exists in"))
    return std::unexpected<Failure>(error);
  return failure("there is no queue {} in {}, or you may not see it; {}", name, region,
                 hint_for(name, names_of(sqs.list_queues(region).value_or(std::vector<QueueArn>()))));
}

Refusable<SourceQueues> sources_of(client::Sqs& sqs, const QueueArn& dlq) {
  auto sources = sqs.list_sources(dlq);
  if (sources) return std::move(*sources);
  if (sources.error().kind == client::CallError::Kind::transient) return std::unexpected(Refusal(sources.error()));
  return std::nullopt;
}

Refusable<QueueArn> locate_queue(client::Sqs& sqs, const std::string& text, const std::string& region) {
  auto parsed = parse_queue(text, region);
  NIXIE_TRY(parsed);
  // A URL's host is otherwise ignored, and AWS may have a queue of the same name.
  if (const auto url = client::Url::parse(text);
      url && !url->aws_region() && sqs.connection().settings().endpoint().empty()) {
    return misuse("{} is not on AWS; name its server with --endpoint-url", text);
  }
  if (*parsed) return **parsed;
  auto queue = sqs.find_queue(region, text);
  if (!queue) return not_found(sqs, queue.error(), text, region);
  return *queue;
}

// Its ARN has the version or alias only if `text` has.
Refusable<client::Function> find_function(client::Connection& connection, std::string text, std::string region) {
  if (text.starts_with(function_prefix)) text.erase(0, function_prefix.size());
  if (!is_alphanumeric_or(text, "-_.:$") || text.find_first_not_of('.') == std::string::npos) {
    return misuse("\"{}\" is not the name or ARN of a function", text);
  }
  if (const auto arn = aws::Arn::parse(text)) region = arn->region;
  auto function = client::describe_function(connection, region, text);
  if (!function && function.error().kind == client::CallError::Kind::missing) {
    std::vector<std::string> names;
    for (const auto& one : client::list_functions(connection, region).value_or(std::vector<client::Function>())) {
      names.push_back(one.arn.substr(one.arn.rfind(':') + 1));
    }
    return failure("there is no function {} in {}; {}", text, region, hint_for(text, names));
  }
  NIXIE_TRY(function);
  const std::size_t name = text.contains(function_prefix) ? text.find(function_prefix) + function_prefix.size() : 0;
  const std::size_t qualifier = std::min(text.find(':', name), text.size());
  function->arn = fmt::format("{}{}", client::unqualified(function->arn), text.substr(qualifier));
  return *function;
}

Refusable<Target> target_of_source(client::Sqs& sqs, const aws::Arn& source, const std::string& dlq_arn) {
  auto dlq = find_queue(sqs, dlq_arn, "");
  NIXIE_TRY(dlq);
  auto sources = sources_of(sqs, dlq->arn);
  NIXIE_TRY(sources);
  return Target{*dlq, source, *sources, std::make_shared<Feeders>(sqs.connection(), dlq->arn, source)};
}

Refusable<Target> target_of_function(client::Sqs& sqs, const std::string& text) {
  client::Connection& connection = sqs.connection();
  const auto function = find_function(connection, text, connection.settings().region);
  NIXIE_TRY(function);
  const aws::Arn arn = *aws::Arn::parse(function->arn);
  if (function->dlq.contains(":sqs:")) return target_of_source(sqs, arn, function->dlq);

  const auto destinations = client::list_failure_destinations(connection, arn.region, {*function});
  NIXIE_TRY(destinations);
  const std::string version =
      client::unqualified(function->arn) == function->arn ? function->arn + ":$LATEST" : function->arn;
  std::string elsewhere = function->dlq;
  for (const auto& [owner, destination] : *destinations) {
    if (owner != version && owner != function->arn) continue;
    if (destination.contains(":sqs:")) return target_of_source(sqs, arn, destination);
    elsewhere = destination;
  }
  if (elsewhere.empty()) return failure("{} has no dead-letter queue and no on-failure destination", arn.resource);
  return failure("the failed events of {} go to {}, which is not a queue", arn.resource, elsewhere);
}

Refusable<Target> target_of_subscription(client::Sqs& sqs, const aws::Arn& arn) {
  const auto subscription = client::describe_subscription(sqs.connection(), arn);
  NIXIE_TRY(subscription);
  if (subscription->dlq.empty()) return failure("{} has no dead-letter queue", arn.text());
  return target_of_source(sqs, arn, subscription->dlq);
}

}  // namespace

Refusable<std::optional<QueueArn>> parse_queue(const std::string& text, const std::string& region) {
  if (auto arn = QueueArn::parse(text)) {
    if (arn->service == "sqs") return arn;
    return misuse("{} is not a queue", text);
  }
  if (const auto url = client::Url::parse(text)) {
    if (auto queue = client::queue_at(text, url->aws_region().value_or(region))) return queue;
    return misuse("{} is not a queue's URL, which ends in /ACCOUNT/NAME", text);
  }
  if (!text.empty() && is_alphanumeric_or(text, "-_.")) return std::nullopt;
  return misuse("\"{}\" is not the name, URL or ARN of a queue", text);
}

Refusable<aws::Arn> find_destination(client::Sqs& sqs, const std::string& text, const std::string& region) {
  if (text.starts_with(function_prefix)) {
    const auto function = find_function(sqs.connection(), text, region);
    NIXIE_TRY(function);
    return *aws::Arn::parse(function->arn);
  }
  auto arn = aws::Arn::parse(text);
  if (!arn || arn->service == "sqs") return locate_queue(sqs, text, region);
  if (arn->service == "lambda" || (arn->service == "sns" && !client::is_subscription(*arn))) return *arn;
  return misuse("{} is not a queue, a topic or a function", text);
}

Refusable<client::QueueInfo> find_queue(client::Sqs& sqs, const std::string& text, const std::string& region) {
  auto queue = locate_queue(sqs, text, region);
  NIXIE_TRY(queue);
  auto info = sqs.describe(*queue);
  if (!info) return not_found(sqs, info.error(), queue->resource, queue->region);
  return *info;
}

Refusable<Target> find_target(client::Sqs& sqs, const std::string& text, Target::Role role) {
  using Role = Target::Role;
  const auto arn = aws::Arn::parse(text);
  const bool names_function = text.starts_with(function_prefix) || (arn && arn->service == "lambda");
  if (role == Role::function || (role == Role::either && names_function)) return target_of_function(sqs, text);
  if (role == Role::either && arn && client::is_subscription(*arn)) return target_of_subscription(sqs, *arn);

  auto queue = find_queue(sqs, text, sqs.connection().settings().region);
  NIXIE_TRY(queue);
  const std::string& name = queue->arn.resource;
  auto sources = role == Role::source ? SourceQueues() : sources_of(sqs, queue->arn);
  NIXIE_TRY(sources);
  const bool may_be_dlq = !*sources || !(*sources)->empty();
  if (role == Role::either && queue->policy && may_be_dlq) {
    return misuse(
        "{0} {1} a dead-letter queue, and has one of its own. Say which you mean: --dlq {2} for the messages in "
        "it, or --queue-url {2} for its dead letters in {3}",
        name, *sources ? "is" : "may be", text, queue->policy->target.resource);
  }
  Target whole{*queue, std::nullopt, *sources, std::make_shared<Feeders>(sqs.connection(), queue->arn, std::nullopt)};
  if (role == Role::either && !queue->policy && !may_be_dlq && !whole.feeders->may_exist()) {
    return misuse(
        "{0} has no dead-letter queue, and nothing dead-letters to it. To read it anyway, use --dlq {1}; "
        "--queue-url names a source queue",
        name, text);
  }
  if (role == Role::dlq || (role == Role::either && !queue->policy)) return whole;
  if (!queue->policy) return failure("{0} has no dead-letter queue; `dlq setup {0}` gives it one", name);
  return target_of_source(sqs, queue->arn, queue->policy->target.text());
}

}  // namespace nixie::redrive
