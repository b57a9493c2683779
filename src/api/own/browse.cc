// ListMessages and SummarizeMessages.
#include "queue/browse.h"

#include <algorithm>
#include <array>
#include <semaphore>

#include "api/services.h"
#include "api/sqs/received.h"
#include "base/digest.h"
#include "queue/receipt_handle.h"
#include "triage/summarizer.h"

namespace nixie::api::own {
namespace {

using aws::Code;
using queue::Phase;

constexpr std::size_t most_results = 1000;
constexpr std::ptrdiff_t most_summaries_at_once = 8;
constexpr std::array<std::string_view, 3> state_names{"visible", "delayed", "in-flight"};  // by Phase

struct Scope {
  std::string queue_url;
  std::optional<std::string> source_arn;

  void describe(auto& field) {
    field("QueueUrl", queue_url);
    field("SourceArn", source_arn);
  }

  [[nodiscard]] aws::Result<queue::QueueName> queue(const Call& call) const {
    if (source_arn) NIXIE_TRY(sqs::queue_with_arn("SourceArn", *source_arn));
    return call.queue_at(queue_url);
  }

  [[nodiscard]] bool includes(const queue::Message& message) const {
    return !source_arn || (message.death && message.death->source_arn == *source_arn);
  }
};

struct ListRequest {
  Scope scope;
  std::optional<std::int64_t> max_results;
  std::vector<std::string> states;
  std::optional<std::string> token;

  void describe(auto& field) {
    scope.describe(field);
    field("MaxResults", max_results);
    field("States", states);
    field("NextToken", token);
  }
};

struct ShownAttempt {
  queue::Attempt attempt;

  void describe(auto& field) {
    field("ReceivedAt", epoch_millis(attempt.received_at));
    if (!attempt.error.empty()) field("Error", attempt.error);
  }
};

std::vector<ShownAttempt> shown(std::vector<queue::Attempt> attempts) {
  std::vector<ShownAttempt> list;
  list.reserve(attempts.size());
  for (auto& attempt : attempts) list.push_back({std::move(attempt)});
  return list;
}

struct ShownDeath {
  queue::Death death;

  void describe(auto& field) {
    field("Reason", name_of(death.reason));
    field("SourceArn", death.source_arn);
    field("DiedAt", epoch_millis(death.died_at));
    field("Attempts", shown(std::move(death.attempts)));
  }
};

// Shaped as it is written, so that a page is not held twice.
struct Listed {
  const queue::QueueName* name;
  queue::QueueId id;
  std::chrono::seconds retention;
  queue::Browsed browsed;
  queue::Message message;

  void describe(auto& field) {
    static const sqs::AttributeChoice all{{"All"}, {"All"}};
    const queue::Snapshot& snapshot = browsed.snapshot;
    field("Ref", queue::ReceiptHandle{id, snapshot.sequence}.text(*name));
    field("State", state_names.at(std::to_underlying(snapshot.phase)));
    sqs::ShownMessage(snapshot, message, name->is_fifo(), all).describe(field);
    field("ExpiresAt", epoch_millis(snapshot.sent_at + retention));
    if (snapshot.phase != Phase::visible) field("VisibleAt", epoch_millis(snapshot.hidden_until));
    field("Redrives", message.redrives);
    field("Attempts", shown(std::move(browsed.attempts)));
    if (message.death) field("Death", ShownDeath{std::move(*message.death)});
  }
};

struct Listing {
  std::unique_ptr<queue::QueueName> name;
  std::vector<Listed> messages;
  std::optional<std::string> token;

  void describe(auto& field) {
    field("NextToken", token);
    field("Messages", messages);
  }
};

std::string token_of(const queue::BrowseCursor& cursor) {
  std::string bytes;
  ByteWriter out(bytes);
  out.fixed(std::to_underlying(cursor.queue)).fixed(cursor.next).fixed(cursor.end);
  out.fixed(hash64(bytes));
  return to_base64(bytes);
}

aws::Result<std::optional<queue::BrowseCursor>> cursor_of(const std::optional<std::string>& token) {
  if (!token) return std::nullopt;
  if (const std::string bytes = from_base64(*token).value_or(""); bytes.size() == 32) {
    ByteReader in(bytes);
    const queue::BrowseCursor cursor{queue::QueueId{in.fixed()}, in.fixed(), in.fixed()};
    if (token_of(cursor) == *token) return cursor;
  }
  return aws::invalid_value("NextToken", *token, "It does not come from ListMessages.");
}

aws::Result<std::vector<Phase>> phases_of(const std::vector<std::string>& states) {
  std::vector<Phase> phases;
  for (const std::string& state : states) {
    const auto* name = std::ranges::find(state_names, state);
    if (name == state_names.end())
      return aws::invalid_value("States", state, "The states are visible, in-flight and delayed.");
    const auto phase = static_cast<Phase>(name - state_names.begin());
    if (std::ranges::count(phases, phase) == 0) phases.push_back(phase);
  }
  return phases.empty() ? std::vector{Phase::visible, Phase::delayed, Phase::in_flight} : phases;
}

// Ends in the background: going through a page takes long enough to be felt by a loop's other connections.
Reply<queue::BrowsePage> read_page(Call& call, queue::QueueName name, std::optional<queue::BrowseCursor> cursor,
                                   std::size_t most, std::vector<Phase> phases) {
  queue::BrowsePage page;
  auto read = call.on_queue(std::move(name), [&](queue::Queue& queue, queue::Turn& turn) -> Step {
    auto browsed = browse(queue, cursor, most, phases, turn.now);
    NIXIE_TRY(browsed);
    page = std::move(*browsed);
    return {};
  });
  NIXIE_CO_TRY(co_await read);
  auto background = call.in_background();
  co_await background;
  co_return page;
}

Reply<Listing> list_messages(Call& call, ListRequest& request) {
  const auto name = request.scope.queue(call);
  NIXIE_CO_TRY(name);
  NIXIE_CO_TRY(sqs::check_between("MaxResults", request.max_results, 1, most_results));
  const auto cursor = cursor_of(request.token);
  NIXIE_CO_TRY(cursor);
  const auto phases = phases_of(request.states);
  NIXIE_CO_TRY(phases);
  auto read = read_page(call, *name, *cursor, request.max_results.value_or(100), *phases);
  auto page = co_await read;
  NIXIE_CO_TRY(page);

  Listing listing{.name = std::make_unique<queue::QueueName>(*name)};
  if (page->rest) listing.token = token_of(*page->rest);
  listing.messages.reserve(page->messages.size());
  for (queue::Browsed& browsed : page->messages) {
    queue::Message message = browsed.snapshot.message();
    if (!request.scope.includes(message)) continue;
    listing.messages.push_back(
        {listing.name.get(), page->queue, page->retention, std::move(browsed), std::move(message)});
  }
  co_return listing;
}

void summarize(triage::Summarizer& summarizer, const queue::BrowsePage& page, const Scope& scope) {
  for (const auto& [snapshot, attempts] : page.messages) {
    const queue::Message message = snapshot.message();
    if (!scope.includes(message)) continue;
    const queue::Content content = queue::Content::decode(message.content);
    const std::string id = message.id.text();
    triage::DeadLetter letter{.id = id,
                              .body = content.body,
                              .attributes = content.attributes,
                              .group = content.group_id,
                              .receives = snapshot.receive_count,
                              .sent = snapshot.sent_at,
                              .expires = snapshot.sent_at + page.retention};
    if (const auto& death = message.death) {
      letter.source = death->source_arn.substr(death->source_arn.rfind(':') + 1);
      letter.died = death->died_at;
      letter.reason = name_of(death->reason);
      for (const queue::Attempt& attempt : death->attempts) {
        if (!attempt.error.empty()) letter.error = attempt.error;
      }
    }
    summarizer.add(letter);
  }
}

Reply<aws::RawJson> summarize_messages(Call& call, Scope& scope) {
  const auto name = scope.queue(call);
  NIXIE_CO_TRY(name);
  static std::counting_semaphore<> places(most_summaries_at_once);
  if (!places.try_acquire()) {
    co_return aws::error(Code::request_throttled, "{} summaries are running, which is the limit. Try again.",
                         most_summaries_at_once);
  }
  const std::unique_ptr<std::counting_semaphore<>, void (*)(std::counting_semaphore<>*)> place(
      &places, [](std::counting_semaphore<>* taken) { taken->release(); });

  triage::Summarizer summarizer;
  std::optional<queue::BrowseCursor> cursor;
  do {
    auto read = read_page(call, *name, cursor, queue::segment_span, *phases_of({}));
    const auto page = co_await read;
    NIXIE_CO_TRY(page);
    summarize(summarizer, *page, scope);
    cursor = page->rest;
    if (cursor && *call.request.abandoned) co_return aws::error(Code::request_throttled, "The client hung up.");
  } while (cursor);
  co_return aws::RawJson{to_json(summarizer.report())};
}

}  // namespace

void add_browse(Actions& actions) {
  actions.add<list_messages>("ListMessages");
  actions.add<summarize_messages>("SummarizeMessages");
}

}  // namespace nixie::api::own
