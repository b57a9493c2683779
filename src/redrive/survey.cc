#include "redrive/survey.h"

#include <array>

#include "base/text.h"
#include "client/nixie.h"

namespace nixie::redrive {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_survey_calls = 16;

bool aws_allows(std::string_view name) {
  return name.size() <= 80 && is_alphanumeric_or(name.substr(0, name.size() - (client::is_fifo(name) ? 5 : 0)), "-_");
}

void check_policy(const Survey& survey, const client::QueueInfo& queue, std::vector<Finding>& findings) {
  const std::string& name = queue.arn.resource;
  const std::string& target = queue.policy->target.resource;
  const std::string setup = "dlq setup " + name;
  if (queue.policy->max_receives == 1) {
    findings.push_back({"max-receives", name, "maxReceiveCount is 1, so one slow or restarted consumer kills a message",
                        setup + " --max-receives 5"});
  }
  const auto dlq = survey.queues.find(target);
  if (dlq == survey.queues.end()) {
    if (survey.unreadable.contains(target)) return;
    findings.push_back({"dangling-target", name, fmt::format("its DLQ {} does not exist", target), setup});
  } else if (dlq->second.retention <= queue.retention && !client::is_fifo(name)) {
    // A FIFO queue's dead letters get a new clock.
    const std::string shorten = fmt::format("shorten the MessageRetentionPeriod of {}", name);
    findings.push_back(
        {"retention", name,
         fmt::format("it keeps messages {} and its DLQ {} only {}, counted from the first send, so a dead "
                     "letter can expire as it arrives",
                     describe_duration(queue.retention), target, describe_duration(dlq->second.retention)),
         queue.retention < longest_retention ? setup : shorten});
  }
}

client::Called<std::vector<client::Message>> oldest_messages(client::Sqs& sqs, const client::QueueInfo& dlq) {
  using Messages = std::vector<client::Message>;
  return sqs.connection().wait<Messages>(
      [&](client::Handler<Messages> handler) { sqs.receive(dlq.arn, {.wait = 1s}, std::move(handler)); });
}

}  // namespace

Fallible<Survey> survey_region(client::Sqs& sqs) {
  auto queues = sqs.list_queues(sqs.connection().settings().region);
  NIXIE_TRY(queues);
  Survey survey;
  std::size_t calls = 0;
  for (const client::QueueArn& queue : *queues) {
    while (calls >= max_survey_calls) sqs.connection().run(1s);
    ++calls;
    sqs.describe(queue, [&](client::Called<client::QueueInfo> info) {
      --calls;
      if (info) {
        survey.queues.emplace(queue.resource, std::move(*info));
      } else if (info.error().kind != client::CallError::Kind::no_such_queue) {
        survey.unreadable.emplace(queue.resource, info.error().message);
      }
    });
  }
  while (calls > 0) sqs.connection().run(1s);
  for (const auto& [name, queue] : survey.queues) {
    if (queue.policy) survey.sources[queue.policy->target.resource].push_back(name);
  }
  return survey;
}

std::vector<Finding> check_configuration(const Survey& survey) {
  std::vector<Finding> findings;
  for (const auto& [name, queue] : survey.queues) {
    if (!aws_allows(name)) {
      findings.push_back({"name", name, "AWS would refuse this name", "use up to 80 letters, digits, - and _"});
    }
    if (queue.policy) {
      check_policy(survey, queue, findings);
    } else if (!survey.sources.contains(name)) {
      findings.push_back(
          {"no-dlq", name, "it has no DLQ, so a failing message is retried until it expires", "dlq setup " + name});
    }
  }
  return findings;
}

Fallible<std::vector<Finding>> check_expiry(client::Sqs& sqs, const client::QueueInfo& dlq, bool on_nixie) {
  const std::string& name = dlq.arn.resource;
  Timestamp first = never;
  if (on_nixie && dlq.depth.total() > 0) {
    auto report = client::summarize_messages(sqs, dlq.arn, "");
    NIXIE_TRY(report);
    for (const triage::Cause& cause : report->causes) first = std::min(first, cause.expires.value_or(never));
  } else if (dlq.depth.visible > 0 && !dlq.policy) {  // with a policy, a receive could dead-letter a message onward
    auto messages = oldest_messages(sqs, dlq);
    NIXIE_TRY(messages);
    for (const client::Message& message : *messages) {
      if (const auto sent = message.sent()) first = std::min(first, *sent + dlq.retention);
    }
  }
  const Timestamp now = sqs.connection().server_time();
  if (first > now + std::min<Duration>(24h, dlq.retention / 2)) return {};
  return std::vector<Finding>{{"expiring", name, "its oldest message expires in " + describe_duration(first - now),
                               fmt::format("dlq drain --dlq {0} --out {0}.jsonl, or redrive them", name)}};
}

std::string describe_duration(Duration duration) {
  constexpr std::array<std::pair<Duration, char>, 4> units{{{24h, 'd'}, {1h, 'h'}, {1min, 'm'}, {1s, 's'}}};
  for (std::size_t i = 0; i + 1 < units.size(); ++i) {
    const auto& [unit, letter] = units[i];
    if (duration < unit) continue;
    const std::int64_t rest = duration % unit / units[i + 1].first;
    const std::string whole = fmt::format("{}{}", duration / unit, letter);
    return rest == 0 ? whole : fmt::format("{} {}{}", whole, rest, units[i + 1].second);
  }
  return fmt::format("{}s", std::max(duration, 0ms) / 1s);
}

}  // namespace nixie::redrive
