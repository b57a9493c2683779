#include "functions/letters.h"

#include "aws/iso_time.h"
#include "base/backoff.h"
#include "base/digest.h"
#include "base/text.h"
#include "queue/departure.h"
#include "queue/queue.h"

namespace nixie::functions {
namespace {

constexpr Backoff refusal_backoff{std::chrono::seconds(1), std::chrono::minutes(5)};

// Leaves room for the rest within what a queue takes.
constexpr std::size_t most_record_bytes = aws::max_message_bytes - 512;

// While a letter waits, its first attributes say where it is going. An event has at most one attribute.
enum Label : std::uint8_t { route_label, qualifier_label, target_label, label_count };

constexpr std::string_view dead_letter_route = "DeadLetter";
constexpr std::string_view failure_route = "OnFailure";
constexpr std::string_view success_route = "OnSuccess";

// Empty if there is none.
std::string target_of(const Function& function, std::string_view qualifier, std::string_view route) {
  const Targets targets = function.targets(qualifier);
  if (route == dead_letter_route) return targets.dead_letter;
  return route == failure_route ? targets.on_failure : targets.on_success;
}

aws::MessageAttributes dead_letter_attributes(const Event& event, const Ending& ending) {
  const std::string message = aws::is_message_text(ending.error) ? ending.error : printable(ending.error);
  return {{"RequestID", "String", event.request_id},
          {"ErrorCode", "Number", std::to_string(ending.status)},
          {"ErrorMessage", "String", std::string(truncate_utf8(message, queue::max_error_bytes))}};
}

std::string destination_record(const Function& function, const Event& event, const Ending& ending, Timestamp now) {
  std::string record =
      fmt::format(R"({{"version":"1.0","timestamp":"{}","requestContext":{{"requestId":"{}","functionArn":"{}:{}",)"
                  R"("condition":"{}","approximateInvokeCount":{}}},"requestPayload":{})",
                  aws::iso_time(now), event.request_id, function.name.arn(),
                  Address{function.name, event.qualifier}.qualifier_or_latest(), ending.condition, ending.attempts,
                  as_json(event.payload));
  if (ending.last != nullptr) {
    std::string reply = as_json(ending.last->payload);
    if (record.size() + reply.size() > most_record_bytes) {
      reply = fmt::format(R"("The reply of {} bytes is too large for this record.")", ending.last->payload.size());
    }
    record += fmt::format(R"(,"responseContext":{{"statusCode":200,"executedVersion":"{}"{}}},"responsePayload":{})",
                          event.version->name(), ending.error.empty() ? "" : R"(,"functionError":"Unhandled")", reply);
  }
  return record + "}";
}

void post_letter(const Function& function, queue::Queue& events, queue::Slot& slot, queue::Message letter,
                 queue::Turn& turn) {
  queue::Content content = queue::Content::decode(letter.content);
  aws::MessageAttributes& labels = content.attributes;
  const std::string current = target_of(function, labels[qualifier_label].value, labels[route_label].value);
  const auto target = queue::QueueName::of_resource(current.empty() ? labels[target_label].value : current);
  labels.erase(labels.begin(), labels.begin() + label_count);
  const std::string bare = content.encode();
  letter.content = bare;
  depart(events, slot, target.value(), queue::Errand::dead_letter,
         {.source_sequence = slot.sequence, .message = letter}, turn);
}

}  // namespace

bool keeps_failures(const Function& function, std::string_view qualifier) {
  return !target_of(function, qualifier, dead_letter_route).empty() ||
         !target_of(function, qualifier, failure_route).empty();
}

void end_event(const Function& function, queue::Queue& events, queue::Slot& slot, const Event& event,
               const Ending& ending, queue::Turn& turn) {
  const bool failed = !ending.error.empty();
  const std::string source = Address{function.name, event.qualifier}.arn();
  const queue::Message original = event.snapshot.message();
  queue::Message letter;
  if (failed) {
    letter = {.redrives = original.redrives,
              .replays = original.replays,
              .death = queue::Death{queue::DeathReason::function_error, source, turn.now, slot.attempts()}};
    function.counters->note(Measure::async_events_dropped);
  }
  events.backlog.remove(slot);

  for (const std::string_view route : {dead_letter_route, failure_route, success_route}) {
    const std::string target = target_of(function, event.qualifier, route);
    if (target.empty() || failed == (route == success_route)) continue;
    // Only functions that are each other's destinations make such an event, by wrapping it again and again.
    if (route != dead_letter_route && event.payload.size() > max_payload_bytes) {
      function.counters->note(Measure::destination_delivery_failures);
      continue;
    }
    const std::string body = route == dead_letter_route ? aws::escape_noncharacters(std::string(event.payload))
                                                        : destination_record(function, event, ending, turn.now);
    queue::Content content{.body = body,
                           .attributes = {{"Route", "String", std::string(route)},
                                          {"Qualifier", "String", event.qualifier},
                                          {"Target", "String", target}}};
    if (route == dead_letter_route) {
      std::ranges::move(dead_letter_attributes(event, ending), std::back_inserter(content.attributes));
    }
    const std::string labelled = content.encode_with_digest();
    letter.content = labelled;
    post_letter(function, events, events.backlog.append({.sent_at = turn.now}, letter, turn.now), letter, turn);
  }
}

bool is_letter(const queue::Snapshot& snapshot) {
  return queue::Content::decode(snapshot.message().content).attributes.size() >= label_count;
}

// A letter first departs unreceived, so it is received an odd time on coming back, and an even time after its rest.
void resend_letter(const Function& function, queue::Queue& events, queue::Slot& slot, const queue::Snapshot& snapshot,
                   queue::Turn& turn) {
  const queue::Message letter = snapshot.message();
  if (slot.receive_count % 2 == 0) return post_letter(function, events, slot, letter, turn);
  const bool dead_letter = queue::Content::decode(letter.content).attributes[route_label].value == dead_letter_route;
  function.counters->note(dead_letter ? Measure::dead_letter_errors : Measure::destination_delivery_failures);
  events.backlog.update(slot, queue::Phase::delayed, turn.now + refusal_backoff.ceiling(slot.receive_count / 2));
}

}  // namespace nixie::functions
