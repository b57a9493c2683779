#include "redrive/region/doctor.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "client/nixie.h"
#include "redrive/wording.h"
#include "triage/dead_letter.h"

namespace nixie::redrive {
namespace {

using namespace std::chrono_literals;

bool aws_allows(std::string_view name) {
  return name.size() <= 80 && is_alphanumeric_or(name.substr(0, name.size() - (client::is_fifo(name) ? 5 : 0)), "-_");
}

class Examination {
 public:
  explicit Examination(const Survey& survey) : survey_(survey) {
    for_each(survey.functions, [&](const client::Function& one) { functions_[client::unqualified(one.arn)] = &one; });
    for_each(survey.destinations,
             [&](const auto& one) { with_destination_.insert(client::unqualified(one.function)); });
    for_each(survey.alarms, [&](const client::Alarm& alarm) {
      for (const auto& [queue, metric] : alarm.metrics) alarms_[queue].emplace_back(&alarm, metric);
    });
  }

  std::vector<Finding> run() {
    for (const auto& [name, queue] : survey_.queues) check_queue(queue);
    for_each(survey_.subscriptions, [&](const auto& one) { check_subscription(one); });
    for_each(survey_.functions, [&](const auto& one) { check_target(function_name(one.arn), "DLQ", one.dlq); });
    for_each(survey_.destinations, [&](const client::FailureDestination& one) {
      check_target(function_name(one.function), "on-failure destination", one.destination);
    });
    for_each(survey_.triggers, [&](const auto& one) { check_trigger(one); });
    return std::move(findings_);
  }

 private:
  template <class T>
  static void for_each(const std::optional<std::vector<T>>& list, const auto& visit) {
    if (list) std::ranges::for_each(*list, visit);
  }

  static std::string function_name(std::string_view arn) { return std::string(triage::source_name(arn)); }

  void add(Finding finding) { findings_.push_back(std::move(finding)); }

  // Null for one that is not known.
  [[nodiscard]] const client::Function* function(std::string_view arn) const {
    const auto found = functions_.find(client::unqualified(arn));
    return found == functions_.end() ? nullptr : found->second;
  }

  [[nodiscard]] bool is_missing(const std::string& queue) const {
    return !survey_.queues.contains(queue) && !survey_.unreadable.contains(queue);
  }

  void check_queue(const client::QueueInfo& queue) {
    const std::string& name = queue.arn.resource;
    if (!aws_allows(name)) add({"name", name, "AWS would refuse this name", "use up to 80 letters, digits, - and _"});
    const auto sources = survey_.sources.find(name);
    if (queue.policy) {
      check_policy(queue);
    } else if (sources == survey_.sources.end()) {
      add({"no-dlq", name, "it has no DLQ, so a failing message is retried until it expires", "dlq setup " + name});
    }
    if (sources != survey_.sources.end() && survey_.alarms) check_alarms(name, sources->second);
  }

  void check_policy(const client::QueueInfo& queue) {
    const std::string& name = queue.arn.resource;
    const std::string& target = queue.policy->target.resource;
    const std::string setup = "dlq setup " + name;
    if (queue.policy->max_receives == 1) {
      add({"max-receives", name, "maxReceiveCount is 1, so one slow or restarted consumer kills a message",
           setup + " --max-receives 5"});
    }
    if (is_missing(target)) add({"dangling-target", name, fmt::format("its DLQ {} does not exist", target), setup});
    const auto dlq = survey_.queues.find(target);
    // A FIFO queue's dead letters get a new clock.
    if (dlq == survey_.queues.end() || dlq->second.retention > queue.retention || client::is_fifo(name)) return;
    add({"retention", name,
         fmt::format("it keeps messages {} and its DLQ {} only {}, counted from the first send, so a dead letter can "
                     "expire as it arrives",
                     describe_duration(queue.retention), target, describe_duration(dlq->second.retention)),
         queue.retention < longest_retention ? setup : "shorten the MessageRetentionPeriod of " + name});
  }

  void check_alarms(const std::string& dlq, const Sources& sources) {
    std::vector<const client::Alarm*> useful;
    for (const auto& [alarm, metric] : alarms_[dlq]) {
      // SNS and Lambda send their dead letters, but a queue's are moved.
      const bool counts_sends = metric == "NumberOfMessagesSent";
      if (metric == client::depth_metric || metric == "ApproximateAgeOfOldestMessage" ||
          metric == "NumberOfDeadLetterArrivals" || (counts_sends && sources.queues.empty())) {
        useful.push_back(alarm);
      } else if (counts_sends) {
        add({"alarm-metric", dlq,
             fmt::format("the alarm {} watches NumberOfMessagesSent, which does not count a queue's dead letters",
                         alarm->name),
             fmt::format("make it watch {}", client::depth_metric)});
      }
    }
    const std::string fix = sources.queues.empty()
                                ? fmt::format("dlq setup --dlq {} --notify ADDRESS", dlq)
                                : fmt::format("dlq setup {} --notify ADDRESS", sources.queues.front());
    if (useful.empty())
      return add({"no-alarm", dlq, "no alarm watches it, so its dead letters can expire unseen", fix});
    if (std::ranges::all_of(useful, [](const client::Alarm* alarm) { return alarm->actions.empty(); })) {
      add({"silent-alarm", dlq, fmt::format("the alarm {} has no action that is enabled", useful.front()->name), fix});
    }
  }

  void check_target(const std::string& subject, std::string_view role, const std::string& arn) {
    const auto queue = survey_.local_queue(arn);
    if (!queue || !is_missing(*queue)) return;
    add({"dangling-target", subject, fmt::format("its {} {} does not exist", role, *queue),
         "dlq setup --dlq " + *queue});
  }

  void check_subscription(const client::Subscription& subscription) {
    const std::string label = label_of(subscription);
    check_target(label, "DLQ", subscription.dlq);
    const std::string& protocol = subscription.protocol;
    if (subscription.dlq.empty() && (protocol == "sqs" || protocol == "lambda" || protocol.starts_with("http"))) {
      add({"no-dlq", label, "it has no DLQ, so a notification that cannot be delivered is dropped",
           "give the subscription a RedrivePolicy: " + subscription.arn});
    }
    if (const auto queue = survey_.local_queue(subscription.endpoint); queue && is_missing(*queue)) {
      add({"dangling-target", label, "its queue does not exist",
           "create the queue, or unsubscribe " + subscription.arn});
    }
    const client::Function* invoked = function(subscription.endpoint);
    if (invoked == nullptr || !invoked->dlq.empty() || !survey_.destinations ||
        with_destination_.contains(client::unqualified(invoked->arn))) {
      return;
    }
    add({"function-dlq", function_name(invoked->arn),
         fmt::format("the topic {} invokes it, and it has no DLQ or on-failure destination, so an event that it fails "
                     "on is dropped{}",
                     triage::source_name(subscription.topic),
                     subscription.dlq.empty() ? "" : ". The subscription's DLQ gets only what SNS cannot hand over"),
         fmt::format("aws lambda update-function-configuration --function-name {} --dead-letter-config TargetArn={}",
                     invoked->arn, subscription.dlq.empty() ? "QUEUE_ARN" : subscription.dlq)});
  }

  void check_trigger(const client::Trigger& trigger) {
    const client::Function* invoked = function(trigger.function);
    const auto queue = survey_.queues.find(survey_.local_queue(trigger.source).value_or(""));
    if (invoked == nullptr || queue == survey_.queues.end() || queue->second.visibility >= invoked->timeout) return;
    add({"visibility", queue->first,
         fmt::format("it hides a message for {} and {} may run for {}, so a message can be delivered again while it is "
                     "worked on",
                     describe_duration(queue->second.visibility), function_name(invoked->arn),
                     describe_duration(invoked->timeout)),
         fmt::format("set its VisibilityTimeout to {}, six times the function's timeout",
                     invoked->timeout.count() * 6)});
  }

  const Survey& survey_;
  std::map<std::string_view, const client::Function*> functions_;  // by ARN
  std::set<std::string_view> with_destination_;
  std::map<std::string, std::vector<std::pair<const client::Alarm*, std::string>>>
      alarms_;  // with the metric, by queue
  std::vector<Finding> findings_;
};

client::Called<std::vector<client::Message>> oldest_messages(client::Sqs& sqs, const client::QueueInfo& dlq) {
  using Messages = std::vector<client::Message>;
  return sqs.connection().wait<Messages>(
      [&](client::Handler<Messages> handler) { sqs.receive(dlq.arn, {.wait = 1s}, std::move(handler)); });
}

}  // namespace

std::vector<Finding> check_configuration(const Survey& survey) {
  return Examination(survey).run();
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

}  // namespace nixie::redrive
