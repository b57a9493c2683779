// RedriveMessages and DiscardMessages.
#include "queue/selection.h"

#include "api/own/pages.h"
#include "api/services.h"
#include "api/sqs/shapes.h"
#include "base/digest.h"
#include "triage/envelope.h"

namespace nixie::api::own {
namespace {

using aws::Code;

constexpr std::size_t most_entries = 1000;
constexpr std::size_t most_rewrapped_bytes = 32 << 20;

struct RedriveEntry {
  std::string ref;
  std::optional<std::string> body;
  std::optional<std::string> payload;
  std::optional<sqs::AttributeValues> attributes;

  void describe(auto& field) {
    field("Ref", ref);
    field("MessageBody", body);
    field("Payload", payload);
    field("MessageAttributes", attributes);
  }
};

struct RedriveRequest {
  std::string queue_url;
  std::optional<std::string> destination_arn;
  std::vector<RedriveEntry> entries;

  void describe(auto& field) {
    field("QueueUrl", queue_url);
    field("DestinationArn", destination_arn);
    field("Entries", entries);
  }
};

struct DiscardRequest {
  std::string queue_url;
  std::vector<std::string> refs;

  void describe(auto& field) {
    field("QueueUrl", queue_url);
    field("Refs", refs);
  }
};

struct FailedChoice {
  std::string ref;
  aws::Error error;

  void describe(auto& field) {
    field("Ref", ref);
    field("Code", aws::shape_of(error.code).query_code);
    field("Message", error.message);
  }
};

struct Tally {
  Tally(const char* verb, queue::Selection& selection) : done_name(verb) {
    for (queue::Choice& choice : selection.choices) {
      if (choice.error) failed.push_back({std::move(choice.ref), std::move(*choice.error)});
    }
    done = selection.choices.size() - failed.size();
  }

  const char* done_name;
  std::size_t done = 0;
  std::vector<FailedChoice> failed;

  void describe(auto& field) {
    field(done_name, done);
    field("Failed", failed);
  }
};

aws::Result<> check_count(std::string_view parameter, std::size_t count) {
  if (count >= 1 && count <= most_entries) return {};
  return aws::error(Code::invalid_parameter_value, "{} must hold 1 to {} entries, not {}.", parameter, most_entries,
                    count);
}

aws::Result<std::optional<queue::QueueName>> destination_of(const queue::QueueName& source,
                                                            const std::optional<std::string>& arn) {
  if (!arn) return std::nullopt;
  auto other = arn->size() <= 512 ? queue::QueueName::of_resource(*arn) : std::nullopt;
  if (other && other->service() == "lambda" && other->name().starts_with("function:")) return other;
  if (other && other->service() == "sns" && other->name().contains(':')) {
    if (source.is_fifo() || !other->name().contains(".fifo:")) return other;
    return aws::invalid_value("DestinationArn", *arn,
                              "A FIFO topic's subscription takes only a FIFO queue's messages.");
  }
  const auto named = sqs::queue_with_arn("DestinationArn", *arn);
  NIXIE_TRY(named);
  NIXIE_TRY(sqs::check_destination(source, *named));
  return *named;
}

// Gives the entry the body that has its payload inside the message's own envelopes. A message's content never changes,
// so it can be read ahead of the move.
Reply<> put_payload_in_body(Call& call, const queue::QueueName& name, RedriveEntry& entry) {
  if (entry.body) co_return aws::error(Code::invalid_parameter_value, "Give a MessageBody or a Payload, not both.");
  PageRequest wanted{.name = name, .ref = entry.ref};
  auto read = read_page(call, std::move(wanted));
  const auto page = co_await read;
  NIXIE_CO_TRY(page);
  if (page->messages.empty())
    co_return aws::error(Code::stale_selection, "The message is no longer in {}.", name.name());
  const queue::Content content = queue::Content::decode(page->messages.front().snapshot.message().content);
  auto body = triage::rewrap(content.body, *entry.payload);
  if (!body) co_return aws::error(Code::invalid_parameter_value, "The Payload does not fit: {}.", body.error().message);
  entry.body = std::move(*body);
  co_return {};
}

aws::Result<> read_replacements(RedriveEntry& entry, queue::Choice& choice) {
  if (entry.body) {
    if (entry.body->empty()) return aws::error(Code::invalid_parameter_value, "A MessageBody cannot be empty.");
    NIXIE_TRY(sqs::check_body(*entry.body));
    choice.body_md5 = md5(*entry.body).view();
    choice.body = std::move(entry.body);
  }
  if (entry.attributes) {
    auto attributes = sqs::from_wire(std::move(*entry.attributes));
    NIXIE_TRY(attributes);
    aws::trim_numbers(*attributes);
    choice.attributes = std::move(*attributes);
  }
  return {};
}

// Turns the fates of the choices into their errors. False if some are still on their way.
bool read_fates(queue::Selection& selection) {
  for (queue::Choice& choice : selection.choices) {
    if (!choice.ticket) continue;
    if (*choice.ticket == queue::Fate::on_its_way) return false;
    if (*choice.ticket == queue::Fate::refused) {
      choice.error = aws::Error{Code::queue_does_not_exist, "The message's destination does not exist, so it stays."};
    }
  }
  return true;
}

Reply<Tally> redrive_messages(Call& call, RedriveRequest& request) {
  const auto name = call.queue_at(request.queue_url);
  NIXIE_CO_TRY(name);
  NIXIE_CO_TRY(check_count("Entries", request.entries.size()));
  const auto destination = destination_of(*name, request.destination_arn);
  NIXIE_CO_TRY(destination);

  queue::Selection selection;
  if (*destination) {
    auto allowed = require_sending(call, *request.destination_arn);
    NIXIE_CO_TRY(co_await allowed);
  } else {
    auto listed = forbidden_homes(call, *name);
    auto forbidden = co_await listed;
    NIXIE_CO_TRY(forbidden);
    selection.forbidden = std::move(*forbidden);
  }

  // Checking and hashing a thousand bodies would be felt by the loop's other connections.
  auto background = call.in_background();
  co_await background;
  selection.choices.reserve(request.entries.size());
  std::size_t rewrapped_bytes = 0;
  for (RedriveEntry& entry : request.entries) {
    aws::Result<> read;
    if (entry.payload) {
      auto wrapped = put_payload_in_body(call, *name, entry);
      read = co_await wrapped;
      rewrapped_bytes += entry.body ? entry.body->size() : 0;
    }
    if (rewrapped_bytes > most_rewrapped_bytes) {
      co_return aws::error(Code::invalid_parameter_value, "In their envelopes the payloads pass 32 MiB. Send fewer.");
    }
    queue::Choice& choice = selection.choices.emplace_back(queue::Choice{.ref = std::move(entry.ref)});
    if (read) read = read_replacements(entry, choice);
    if (!read) choice.error = std::move(read.error());
  }

  bool settled = false;
  auto moved = call.on_queue(*name, [&](queue::Queue& queue, queue::Turn& turn) -> Step {
    NIXIE_TRY(redrive(queue, selection, *destination, turn));
    settled = read_fates(selection);
    return shard::Next{.again_after_departures = true};
  });
  NIXIE_CO_TRY(co_await moved);
  if (!settled)
    co_return aws::error(Code::service_unavailable, "The messages are still on their way. Send the same call again.");
  co_return Tally("Moved", selection);
}

Reply<Tally> discard_messages(Call& call, DiscardRequest& request) {
  const auto name = call.queue_at(request.queue_url);
  NIXIE_CO_TRY(name);
  NIXIE_CO_TRY(check_count("Refs", request.refs.size()));
  queue::Selection selection;
  for (std::string& ref : request.refs) selection.choices.push_back({.ref = std::move(ref)});
  auto discarded = call.on_queue(*name, [&](queue::Queue& queue, queue::Turn& turn) -> Step {
    NIXIE_TRY(discard(queue, selection, turn.now));
    return {};
  });
  NIXIE_CO_TRY(co_await discarded);
  co_return Tally("Discarded", selection);
}

}  // namespace

void add_selection(Actions& actions) {
  actions.add<redrive_messages>("RedriveMessages");
  actions.add<discard_messages>("DiscardMessages");
}

}  // namespace nixie::api::own
