// ListMessages.
#include <algorithm>
#include <array>

#include "api/own/pages.h"
#include "api/services.h"
#include "api/sqs/received.h"
#include "base/digest.h"
#include "base/text.h"
#include "queue/receipt_handle.h"
#include "triage/envelope.h"
#include "triage/predicate.h"
#include "triage/search.h"

namespace nixie::api::own {
namespace {

using queue::Phase;

constexpr std::size_t most_results = 1000;
constexpr int most_reads = 16;  // of about 1 MiB each, for one reply
constexpr std::size_t enough_bytes = 256 << 10;
constexpr std::size_t most_search_bytes = 4096;
constexpr std::array<std::string_view, 3> state_names{"visible", "delayed", "in-flight"};  // by Phase

struct ListRequest {
  SourceScope scope;
  std::optional<std::int64_t> max_results;
  std::vector<std::string> states;
  std::optional<std::string> where;
  std::optional<bool> include_undecided;
  std::optional<std::string> search;
  std::optional<std::string> ref;
  std::optional<bool> refs_only;
  std::optional<std::string> token;

  void describe(auto& field) {
    scope.describe(field);
    field("MaxResults", max_results);
    field("States", states);
    field("Where", where);
    field("IncludeUndecided", include_undecided);
    field("Search", search);
    field("Ref", ref);
    field("RefsOnly", refs_only);
    field("NextToken", token);
  }
};

// What a listing asks of a message's content.
struct ContentFilter {
  std::optional<triage::Predicate> where;
  bool include_undecided = false;
  std::string search;  // in lower case

  static aws::Result<ContentFilter> of(const ListRequest& request) {
    ContentFilter filter{request.where ? triage::Predicate::parse(*request.where) : std::nullopt,
                         request.include_undecided.value_or(false), to_lower(request.search.value_or(""))};
    if (request.where && !filter.where) {
      return aws::invalid_value("Where", *request.where,
                                "The server runs only the part of jq that causes are written in, like "
                                ".body.mode == \"bad\" and .source != null. dlq --where runs all of jq.");
    }
    if (filter.search.size() > most_search_bytes) {
      return aws::invalid_value("Search", *request.search, "It is longer than 4,096 bytes.");
    }
    return filter;
  }

  [[nodiscard]] bool is_set() const { return where || !search.empty(); }

  [[nodiscard]] bool passes(const queue::Browsed& browsed, const queue::Message& message) const {
    const DecodedLetter letter(browsed.snapshot, message, {});
    if (where && !where->selects(letter.view()).value_or(include_undecided)) return false;
    const auto in_error = [&](const queue::Attempt& attempt) { return triage::mentions(attempt.error, search); };
    return search.empty() || triage::mentions(letter.view(), search) ||
           std::ranges::any_of(browsed.attempts, in_error) ||
           (message.death && std::ranges::any_of(message.death->attempts, in_error));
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

struct ShownEnvelope {
  triage::Wrapping wrapping;

  void describe(auto& field) {
    constexpr std::array<std::string_view, 3> kinds{"notification", "sns-event", "destination-record"};
    field("Kind", kinds.at(std::to_underlying(wrapping.kind)));
    field("Sender", wrapping.sender);
  }
};

// Shaped as it is written, so that a page is not held twice.
struct Listed {
  const queue::QueueName* name;
  queue::QueueId id;
  std::chrono::seconds retention;
  queue::Browsed browsed;
  queue::Message message;
  bool ref_only;

  void describe(auto& field) {
    static const sqs::AttributeChoice all{{"All"}, {"All"}};
    const queue::Snapshot& snapshot = browsed.snapshot;
    field("Ref", queue::ReceiptHandle{id, snapshot.sequence}.text(*name));
    if (ref_only) return;
    field("State", state_names.at(std::to_underlying(snapshot.phase)));
    sqs::ShownMessage content(snapshot, message, name->is_fifo(), all);
    content.describe(field);
    if (auto unwrapped = triage::unwrap(content.body)) {
      field("Payload", unwrapped->payload);
      field("Envelopes", std::vector<ShownEnvelope>(unwrapped->wrappings.begin(), unwrapped->wrappings.end()));
    }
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
  std::size_t skipped = 0;

  void describe(auto& field) {
    field("NextToken", token);
    if (skipped > 0) field("Skipped", skipped);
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
  return phases.empty() ? std::vector(present_phases.begin(), present_phases.end()) : phases;
}

Reply<Listing> list_messages(Call& call, ListRequest& request) {
  const auto name = request.scope.queue(call);
  NIXIE_CO_TRY(name);
  NIXIE_CO_TRY(sqs::check_between("MaxResults", request.max_results, 1, most_results));
  const auto cursor = cursor_of(request.token);
  NIXIE_CO_TRY(cursor);
  const auto phases = phases_of(request.states);
  NIXIE_CO_TRY(phases);
  const auto filter = ContentFilter::of(request);
  NIXIE_CO_TRY(filter);
  if (request.ref && request.token) co_return aws::invalid_value("NextToken", *request.token, "One Ref has no pages.");
  const std::size_t most = request.max_results.value_or(100);
  const bool refs_only = request.refs_only.value_or(false);
  // A filter that few messages pass would otherwise take a call for every few of them.
  const bool sifts = filter->is_set() || request.scope.source_arn;
  PageRequest next{*name, *cursor, sifts ? queue::segment_span : most, *phases, request.ref};
  Listing listing{.name = std::make_unique<queue::QueueName>(*name)};
  std::size_t bytes = 0;
  for (int reads_left = sifts || refs_only ? most_reads : 1; reads_left > 0; --reads_left) {
    auto read = read_page(call, next);
    auto page = co_await read;
    NIXIE_CO_TRY(page);
    next.cursor = request.ref ? std::nullopt : page->rest;
    for (queue::Browsed& browsed : page->messages) {
      if (listing.messages.size() == most) {
        next.cursor = {page->queue, browsed.snapshot.sequence, page->end};
        break;
      }
      queue::Message message = browsed.snapshot.message();
      if (!request.scope.includes(message)) continue;
      if (filter->is_set() && !filter->passes(browsed, message)) {
        ++listing.skipped;
        continue;
      }
      bytes += refs_only ? 0 : message.content.size();
      listing.messages.push_back(
          {listing.name.get(), page->queue, page->retention, std::move(browsed), std::move(message), refs_only});
    }
    if (!next.cursor || listing.messages.size() == most || bytes >= enough_bytes) break;
  }
  if (next.cursor) listing.token = token_of(*next.cursor);
  co_return listing;
}

}  // namespace

void add_browse(Actions& actions) {
  actions.add<list_messages>("ListMessages");
}

}  // namespace nixie::api::own
