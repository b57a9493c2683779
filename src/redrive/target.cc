#include "redrive/target.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "client/endpoint.h"

namespace nixie::redrive {
namespace {

using client::QueueArn;
using Sources = std::optional<std::vector<QueueArn>>;

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i <= b.size(); ++i) {
      const std::size_t replaced = diagonal + (ascii_lower(c) == ascii_lower(b[i - 1]) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::unexpected<Failure> not_found(client::Sqs& sqs, const client::CallError& error, const std::string& name,
                                   const std::string& region) {
  // Nixie says so if the queue is in another region.
  if (error.kind != client::CallError::Kind::no_such_queue || error.message.contains("exists in"))
    return std::unexpected<Failure>(error);
  std::vector<std::string> near = near_names(name, names_of(sqs.list_queues(region).value_or(std::vector<QueueArn>())));
  std::erase(near, name);
  const std::string hint =
      near.empty() ? "`dlq ls` lists the dead-letter queues" : fmt::format("did you mean {}?", join(near));
  return failure("there is no queue {} in {}, or you may not see it; {}", name, region, hint);
}

Refusable<Sources> sources_of(client::Sqs& sqs, const QueueArn& dlq) {
  auto sources = sqs.list_sources(dlq);
  if (sources) return std::move(*sources);
  if (sources.error().kind == client::CallError::Kind::transient) return std::unexpected(Refusal(sources.error()));
  return std::nullopt;
}

}  // namespace

std::string join(const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) text.append(text.empty() ? "" : ", ").append(word);
  return text;
}

std::vector<std::string> names_of(const std::vector<QueueArn>& queues) {
  std::vector<std::string> names;
  names.reserve(queues.size());
  for (const QueueArn& queue : queues) names.push_back(queue.resource);
  return names;
}

std::vector<std::string> near_names(std::string_view name, const std::vector<std::string>& names) {
  name = name.substr(0, 100);
  std::multimap<std::size_t, std::string> ranked;
  for (const std::string& other : names) {
    const std::size_t distance = edit_distance(name, other);
    if (distance <= std::max<std::size_t>(2, name.size() / 4) || other.contains(name)) ranked.emplace(distance, other);
  }
  std::vector<std::string> near;
  for (auto one = ranked.begin(); one != ranked.end() && near.size() < 3; ++one) near.push_back(one->second);
  return near;
}

Refusable<std::optional<QueueArn>> parse_queue(const std::string& text, const std::string& region) {
  if (const auto arn = QueueArn::parse(text)) {
    if (arn->service == "sqs") return arn;
    return misuse("{} is not a queue; this release of dlq works with queues, not topics or functions", text);
  }
  if (const auto url = client::Url::parse(text)) {
    if (auto queue = client::queue_at(text, url->aws_region().value_or(region))) return queue;
    return misuse("{} is not a queue's URL, which ends in /ACCOUNT/NAME", text);
  }
  if (!text.empty() && is_alphanumeric_or(text, "-_.")) return std::nullopt;
  return misuse("\"{}\" is not the name, URL or ARN of a queue", text);
}

Refusable<QueueArn> find_destination(client::Sqs& sqs, const std::string& text, const std::string& region) {
  auto parsed = parse_queue(text, region);
  NIXIE_TRY(parsed);
  // A URL's host is otherwise ignored, and AWS may have a queue of the same name.
  if (const auto url = client::Url::parse(text);
      url && !url->aws_region() && sqs.connection().settings().endpoint.empty()) {
    return misuse("{} is not on AWS; name its server with --endpoint-url", text);
  }
  if (*parsed) return **parsed;
  auto queue = sqs.find_queue(region, text);
  if (!queue) return not_found(sqs, queue.error(), text, region);
  return *queue;
}

Refusable<client::QueueInfo> find_queue(client::Sqs& sqs, const std::string& text, const std::string& region) {
  auto queue = find_destination(sqs, text, region);
  NIXIE_TRY(queue);
  auto info = sqs.describe(*queue);
  if (!info) return not_found(sqs, info.error(), queue->resource, queue->region);
  return *info;
}

Refusable<Target> find_target(client::Sqs& sqs, const std::string& text, Target::Role role) {
  using Role = Target::Role;
  auto queue = find_queue(sqs, text, sqs.connection().settings().region);
  NIXIE_TRY(queue);
  const std::string& name = queue->arn.resource;
  auto sources = role == Role::source ? Sources() : sources_of(sqs, queue->arn);
  NIXIE_TRY(sources);
  const bool may_be_dlq = !*sources || !(*sources)->empty();
  if (role == Role::either && queue->policy && may_be_dlq) {
    return misuse(
        "{0} {1} a dead-letter queue, and has one of its own. Say which you mean: --dlq {2} for the messages in "
        "it, or --queue-url {2} for its dead letters in {3}",
        name, *sources ? "is" : "may be", text, queue->policy->target.resource);
  }
  if (role == Role::either && !queue->policy && !may_be_dlq) {
    return misuse(
        "{0} has no dead-letter queue, and is no queue's dead-letter queue. To read it anyway, as for a "
        "function's or a subscription's DLQ, use --dlq {1}; --queue-url names a source queue",
        name, text);
  }
  if (role == Role::dlq || (role == Role::either && may_be_dlq)) return Target{*queue, std::nullopt, *sources};
  if (!queue->policy) return failure("{0} has no dead-letter queue; `dlq setup {0}` gives it one", name);

  auto dlq = find_queue(sqs, queue->policy->target.text(), "");
  NIXIE_TRY(dlq);
  NIXIE_TRY(sources = sources_of(sqs, dlq->arn));
  return Target{*dlq, queue->arn, *sources};
}

}  // namespace nixie::redrive
