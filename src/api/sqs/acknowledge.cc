// DeleteMessage, ChangeMessageVisibility and their batch forms.
#include "queue/acknowledge.h"

#include "api/services.h"
#include "api/sqs/batch.h"

namespace nixie::api::sqs {
namespace {

using aws::Code;

struct Deletion {
  static constexpr std::string_view request_name = "DeleteMessageBatchRequestEntry";
  static constexpr std::string_view result_name = "DeleteMessageBatchResultEntry";

  std::string id;
  std::optional<std::string> handle;

  void describe(auto& field) {
    field("Id", id);
    field("ReceiptHandle", handle);
  }

  static aws::Result<queue::Verdict> verdict_of(const http::Request& /*request*/) { return {}; }

  queue::Outcome<> apply(queue::Queue& queue, const queue::Verdict& /*verdict*/, queue::Turn& turn) const {
    return delete_message(queue, *handle, turn.now);
  }
};

struct VisibilityChange {
  static constexpr std::string_view request_name = "ChangeMessageVisibilityBatchRequestEntry";
  static constexpr std::string_view result_name = "ChangeMessageVisibilityBatchResultEntry";

  std::string id;
  std::optional<std::string> handle;
  std::optional<std::int64_t> seconds;

  void describe(auto& field) {
    field("Id", id);
    field("ReceiptHandle", handle);
    field("VisibilityTimeout", seconds);
  }

  static aws::Result<queue::Verdict> verdict_of(const http::Request& request) {
    const std::string_view failure = request.header("x-nixie-failure").value_or("");
    const auto error = percent_decode(failure, Plus::literal);
    if (!error) return aws::invalid_value("x-nixie-failure", failure, "It must be percent-encoded: write % as %25.");
    const std::string_view dead_letter = request.header("x-nixie-dead-letter").value_or("false");
    const auto rejected = parse_boolean(dead_letter);
    if (!rejected) return aws::invalid_value("x-nixie-dead-letter", dead_letter, "It must be true or false.");
    return queue::Verdict{is_utf8(*error) ? *error : printable(*error), *rejected};
  }

  queue::Outcome<> apply(queue::Queue& queue, const queue::Verdict& verdict, queue::Turn& turn) const {
    if (!seconds) return aws::missing_parameter("VisibilityTimeout");
    const auto timeout = seconds_up_to("VisibilityTimeout", seconds, queue::max_visibility_timeout);
    NIXIE_TRY(timeout);
    return change_visibility(queue, *handle, **timeout, verdict, turn);
  }
};

template <class Entry>
struct SingleRequest {
  std::string queue_url;
  Entry entry;

  void describe(auto& field) {
    field("QueueUrl", queue_url);
    entry.describe(field);
  }
};

struct Acknowledged {
  std::string id;

  void describe(auto& field) { field("Id", id); }
};

using Results = std::vector<aws::Result<>>;

// A rejected message whose dead-letter queue turns out to be gone stays where it was, and the consumer is told.
void report_refusals(const queue::Turn& turn, Results& results) {
  if (std::ranges::none_of(turn.departures, [](const auto& fate) { return *fate == queue::Fate::refused; })) return;
  for (aws::Result<>& result : results) {
    if (!result) continue;
    result =
        aws::error(Code::invalid_parameter_value,
                   "The dead-letter queue does not exist, so the message stays in its queue and is visible again.");
  }
}

template <class Entry>
Reply<Results> apply_all(Call& call, std::string_view url, std::span<const Entry> entries) {
  const auto name = call.queue_at(url);
  NIXIE_CO_TRY(name);
  const auto verdict = Entry::verdict_of(call.request);
  NIXIE_CO_TRY(verdict);
  Results results;
  results.reserve(entries.size());
  auto applied = call.on_queue(*name, [&](queue::Queue& queue, queue::Turn& turn) -> Step {
    while (results.size() < entries.size()) {
      const Entry& entry = entries[results.size()];
      auto outcome = entry.handle ? entry.apply(queue, *verdict, turn) : aws::missing_parameter("ReceiptHandle");
      if (!outcome && std::holds_alternative<queue::Need>(outcome.error())) NIXIE_TRY(outcome);
      results.push_back(outcome ? aws::Result<>() : std::unexpected(std::get<aws::Error>(std::move(outcome.error()))));
    }
    report_refusals(turn, results);
    return shard::Next{.again_after_departures = true};
  });
  NIXIE_CO_TRY(co_await applied);
  co_return results;
}

template <class Entry>
Reply<Nothing> acknowledge_one(Call& call, SingleRequest<Entry>& request) {
  auto applied = apply_all<Entry>(call, request.queue_url, {&request.entry, 1});
  auto results = co_await applied;
  NIXIE_CO_TRY(results);
  NIXIE_CO_TRY(results->front());
  co_return Nothing();
}

template <class Entry>
Reply<BatchReply<Entry, Acknowledged>> acknowledge_batch(Call& call, BatchRequest<Entry>& request) {
  NIXIE_CO_TRY(request.check_entries());
  auto applied = apply_all<Entry>(call, request.queue_url, request.entries);
  auto results = co_await applied;
  NIXIE_CO_TRY(results);
  BatchReply<Entry, Acknowledged> reply;
  reply.successful.reserve(results->size());
  for (std::size_t i = 0; i < results->size(); ++i) {
    std::string& id = request.entries[i].id;
    if (aws::Result<>& result = (*results)[i]) {
      reply.successful.push_back({std::move(id)});
    } else {
      reply.failed.push_back({std::move(id), std::move(result.error())});
    }
  }
  co_return reply;
}

}  // namespace

void add_acknowledge(Actions& actions) {
  actions.add<acknowledge_one<Deletion>>("DeleteMessage");
  actions.add<acknowledge_batch<Deletion>>("DeleteMessageBatch");
  actions.add<acknowledge_one<VisibilityChange>>("ChangeMessageVisibility");
  actions.add<acknowledge_batch<VisibilityChange>>("ChangeMessageVisibilityBatch");
}

}  // namespace nixie::api::sqs
