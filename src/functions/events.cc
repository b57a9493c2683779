#include "functions/events.h"

#include <algorithm>

#include "base/backoff.h"
#include "base/digest.h"
#include "functions/lease.h"
#include "functions/letters.h"
#include "queue/queue.h"
#include "queue/receive.h"
#include "queue/send.h"

namespace nixie::functions {
namespace {

using namespace std::chrono_literals;
using queue::Phase;
using queue::Slot;

constexpr std::int64_t usual_retries = 2;
constexpr Duration usual_max_age = 6h;
constexpr Duration retry_step = 60s;  // the waits are one step, then two
constexpr Backoff interruption_backoff{1s, 5min};
constexpr Duration look_again_while_paused = 10s;

// No digest is ever shown for an event.
std::string event_content(std::string_view qualifier, std::string_view payload) {
  static constexpr Digest<16> no_digest;
  queue::Content content{.body_md5 = no_digest.view(), .body = payload};
  if (!qualifier.empty()) content.attributes.push_back({"Qualifier", "String", std::string(qualifier)});
  return content.encode();
}

Event event_of(const Function& function, const queue::Snapshot& snapshot) {
  const queue::Message message = snapshot.message();
  const queue::Content content = queue::Content::decode(message.content);
  Event event{snapshot, message.id.text(), content.attributes.empty() ? "" : content.attributes[0].value, content.body};
  event.version = function.resolve(event.qualifier, hash64(message.id.low, snapshot.receive_count));
  return event;
}

// Before an arrival. The last one's turn is far off if many are waiting, so its body need not stay cached.
void uncache_last_event(queue::Backlog& backlog, Timestamp now) {
  if (backlog.depth(now).visible < queue::segment_span) return;
  if (Slot* last = backlog.find(backlog.end() - 1).value_or(nullptr)) last->chunk->bodies.release();
}

std::size_t failures_of(const Slot& slot) {
  return std::ranges::count_if(slot.attempts(), [](const queue::Attempt& attempt) { return !attempt.error.empty(); });
}

// An event with nowhere else to go is not dropped for an age that nobody chose, such as a night with the server off.
Timestamp expiry_of(const Function& function, const Event& event, const Slot& slot) {
  if (const auto chosen = function.event_policy(event.qualifier).max_age_seconds) {
    return slot.sent_at + std::chrono::seconds(*chosen);
  }
  return keeps_failures(function, event.qualifier) ? slot.sent_at + usual_max_age : never;
}

bool keeps_any_failures(const Function& function) {
  const auto keeps = [&](const auto& entry) { return keeps_failures(function, entry.first); };
  return std::ranges::any_of(function.event_policies, keeps) || std::ranges::any_of(function.former_targets, keeps) ||
         std::ranges::any_of(function.versions,
                             [](const auto& entry) { return !entry.second->settings.dead_letter_target.empty(); });
}

// Whether the event may run. If not, it has been ended or put off.
bool admit_event(const Function& function, queue::Queue& events, Slot& slot, const Event& event, queue::Turn& turn) {
  const auto give_up = [&](std::string_view condition, int status, std::string message) {
    const std::size_t attempts = failures_of(slot);
    note_failure(events, slot, fmt::format("{}: {}", condition, message));
    end_event(function, events, slot, event, {condition, attempts, status, std::move(message)}, turn);
    return false;
  };
  if (!event.version && keeps_failures(function, event.qualifier)) {
    return give_up("RetriesExhausted", 404, Address{function.name, event.qualifier}.not_found().error().message);
  }
  if (turn.now > expiry_of(function, event, slot)) {
    return give_up("EventAgeExceeded", 429, "The event grew too old before it could run.");
  }
  if (event.version && function.reserved_concurrency != 0) return true;
  if (event.version) function.counters->note(Measure::throttles);
  if (keeps_failures(function, event.qualifier)) return give_up("ZeroReservedConcurrency", 429, "Rate Exceeded.");
  events.backlog.update(slot, Phase::delayed, turn.now + look_again_while_paused);
  return false;
}

void retry_or_give_up(const Function& function, queue::Queue& events, Slot& slot, const Event& event,
                      const Completion& completion, queue::Turn& turn) {
  const Fault fault = Fault::of(completion.payload);
  note_failure(events, slot, fault.text());
  const std::size_t failures = failures_of(slot);
  // From the attempt's own start and length, so that a test which moves the clock cannot race with this.
  const Timestamp ended = std::min(turn.now, slot.received_at + std::chrono::floor<Duration>(completion.took));
  const Timestamp due = ended + retry_step * static_cast<int>(failures);
  const bool exhausted =
      std::cmp_greater(failures, function.event_policy(event.qualifier).retries.value_or(usual_retries));
  if (!exhausted && due <= expiry_of(function, event, slot)) return events.backlog.update(slot, Phase::delayed, due);
  const Ending ending{exhausted ? "RetriesExhausted" : "EventAgeExceeded", failures, 200,
                      fault.message.empty() ? fault.text() : fault.message, &completion};
  end_event(function, events, slot, event, ending, turn);
}

}  // namespace

queue::QueueConfig event_queue_config() {
  // No event ever expires unseen, and no lease ends before the longest invocation can.
  return {.retention = std::chrono::years(100), .visibility_timeout = queue::max_visibility_timeout};
}

aws::Result<Uuid> submit_event(const Function& function, queue::Queue& events, std::string_view qualifier,
                               std::string_view payload, queue::Turn& turn) {
  const std::array outgoing{queue::Outgoing{.content = event_content(qualifier, payload)}};
  uncache_last_event(events.backlog, turn.now);
  const auto sent = send(events, outgoing, turn);
  NIXIE_TRY(sent);
  function.counters->note(Measure::async_events_received);
  return sent->front()->id;
}

void accept_event(const Function& function, queue::Queue& events, std::string_view qualifier,
                  const queue::Message& message, Timestamp now) {
  std::string_view payload = queue::Content::decode(message.content).body;
  if (message.redrives > 0) payload = event_in_record(payload, function.name).value_or(payload);
  const std::string content = event_content(qualifier, payload);
  uncache_last_event(events.backlog, now);
  arrive(events, {.message = {.redrives = message.redrives, .replays = message.replays, .content = content}}, now);
  function.counters->note(Measure::async_events_received);
}

queue::Outcome<Handout> take_events(const Function& function, queue::Queue& events, std::size_t most,
                                    std::size_t admitted, queue::Turn& turn) {
  if (const auto reserved = function.reserved_concurrency;
      reserved && (*reserved > 0 || !keeps_any_failures(function))) {
    if (std::cmp_greater_equal(admitted, *reserved)) return Handout{.throttled = true};
    most = std::min(most, static_cast<std::size_t>(*reserved) - admitted);
  }
  const auto received = receive(events, {.max_messages = most}, turn);
  NIXIE_TRY(received);
  Handout handout{.idle = received->empty()};
  for (const queue::Snapshot& snapshot : *received) {
    Slot& slot = **events.backlog.find(snapshot.sequence);
    if (is_letter(snapshot)) {
      resend_letter(function, events, slot, snapshot, turn);
    } else if (Event event = event_of(function, snapshot); admit_event(function, events, slot, event, turn)) {
      handout.events.push_back(std::move(event));
    }
  }
  return handout;
}

queue::Outcome<> finish_event(const Function& function, queue::Queue& events, const Event& event,
                              const Completion& completion, queue::Turn& turn) {
  const auto found = Lease(event.snapshot).find_in(events);
  NIXIE_TRY(found);
  if (*found == nullptr) return {};
  Slot& slot = **found;
  if (completion.kind == Completion::Kind::interrupted) {
    events.backlog.update(slot, Phase::delayed, turn.now + interruption_backoff.ceiling(slot.receive_count - 1));
  } else if (completion.kind == Completion::Kind::function_error) {
    retry_or_give_up(function, events, slot, event, completion, turn);
  } else {
    end_event(function, events, slot, event, {"Success", failures_of(slot) + 1, 200, "", &completion}, turn);
  }
  return {};
}

void prepare_event_queue(queue::Queue& events) {
  queue::Backlog& backlog = events.backlog;
  // Workers are slower than the disk, so a backlog gains nothing from being in memory.
  backlog.keep_fewer_arrivals(queue::segment_span);
  for (const queue::SegmentNumber number : backlog.segment_numbers()) {
    for (Slot* slot : backlog.slots_of(number).value_or(std::vector<Slot*>())) {
      if (slot->phase == Phase::in_flight) backlog.update(*slot, Phase::visible);
    }
  }
}

}  // namespace nixie::functions
