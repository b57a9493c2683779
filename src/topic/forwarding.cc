#include "topic/forwarding.h"

#include <algorithm>
#include <utility>

#include "base/digest.h"
#include "base/text.h"
#include "queue/departure.h"
#include "queue/queue.h"
#include "queue/send.h"
#include "topic/envelope.h"

namespace nixie::topic {
namespace {

using namespace std::chrono_literals;
using queue::Measure;

// A function gets an event, but its subscription's dead letters are plain envelopes.
std::string with_body(std::string_view content, auto make_body) {
  queue::Content changed = queue::Content::decode(content);
  const std::string body = make_body(changed.body);
  changed.body = body;
  return changed.encode_with_digest();
}

void keep_dead_letter(Topics& topics, const Subscription& subscription, const queue::Message& message, Timestamp now) {
  if (subscription.standing == Standing::ended) return;
  queue::Queue* hidden = hidden_queue_of(topics, subscription, now);
  if (hidden == nullptr) return;
  const Timestamp due = now + std::clamp<Duration>(now - message.death->died_at, 10s, 5min);
  hidden->backlog.append({.sent_at = message.death->died_at, .hidden_until = due, .phase = queue::Phase::delayed},
                         message, now);
  topics.post_agenda().no_later_than(subscription.id, due);
}

// A queue of this shard takes the message in the publish's own commit, which saves storing a parcel. It must not
// overtake those that are on their way.
bool lands_at_once(Topics& topics, const Subscription& subscription, const queue::Message& message, Timestamp now) {
  queue::Catalog& catalog = topics.catalog();
  queue::Queue* near = subscription.protocol == Protocol::sqs ? catalog.find(*subscription.target) : nullptr;
  return near != nullptr && !catalog.commons().outbox.carries(subscription.id, queue::Errand::notification) &&
         notify(*near, message, now);
}

// Empty if the message landed.
std::string why_refused(const Subscription& subscription, const queue::Outbox::Parcel& parcel,
                        const queue::Message& message) {
  if (*parcel.fate == queue::Fate::refused)
    return fmt::format("The endpoint {} does not exist.", subscription.endpoint);
  const std::size_t size = queue::Content::size_of(message.content);
  if (size <= parcel.size_limit) return {};
  return fmt::format("The message has {} bytes, and the MaximumMessageSize of {} is {}.", size, subscription.endpoint,
                     parcel.size_limit);
}

void rescue(Topics& topics, const Subscription& subscription, queue::Message message,
            std::vector<queue::Attempt> attempts, Timestamp began, Timestamp now) {
  constexpr std::string_view ended = "The subscription ended before this was delivered.";
  if (message.death) attempts = message.death->attempts;
  // This ending has sent it once already, and it came back because the dead-letter queue does not exist.
  if (!attempts.empty() && attempts.back().error == ended && attempts.back().received_at >= began) return;
  if (attempts.size() == queue::max_attempts_kept) attempts.erase(attempts.begin());
  attempts.push_back({now, std::string(ended)});
  if (!message.death) return give_up(topics, subscription, std::move(message), std::move(attempts), now);
  message.death->attempts = std::move(attempts);
  send_dead_letter(topics, subscription, message);
}

}  // namespace

std::string Label::text() const {
  return fmt::format("{} {} {}", type, message_id, raw ? "raw" : "json");
}

Label Label::of(const queue::Content& content) {
  const auto words = split(content.deduplication_id, ' ');
  return words.size() == 3 ? Label{words[0], words[1], words[2] == "raw"} : Label{Envelope::notification};
}

queue::Queue* hidden_queue_of(Topics& topics, const Subscription& subscription, Timestamp now) {
  queue::Catalog& catalog = topics.catalog();
  if (queue::Queue* hidden = catalog.find(subscription.name)) return hidden;
  const QueueId id{hash64("hidden", std::to_underlying(subscription.id))};
  return catalog.create(id, subscription.name, {.retention = 14 * 24h}, now) ? catalog.find(id) : nullptr;
}

void forward(Topics& topics, const Subscription& subscription, const queue::Message& message, queue::Turn& turn) {
  if (!subscription.target) {
    topics.catalog().find(subscription.name)->backlog.append({.sent_at = turn.now}, message, turn.now);
    topics.post_agenda().no_later_than(subscription.id, turn.now);
    return;
  }
  if (lands_at_once(topics, subscription, message, turn.now))
    return topics.count(subscription, Measure::notifications_delivered);
  turn.departures.push_back(topics.catalog().commons().outbox.add({subscription.id, *subscription.target},
                                                                  queue::Errand::notification, {.message = message}));
}

void forward_again(Topics& topics, const Subscription& subscription, queue::Message message, queue::Turn& turn) {
  message.death.reset();
  std::string event;
  if (subscription.protocol == Protocol::lambda) {
    message.content = event = with_body(message.content, [&](std::string_view body) {
      return Envelope::of_json(body).event_json(subscription.name.arn());
    });
  }
  forward(topics, subscription, message, turn);
}

void give_up(Topics& topics, const Subscription& subscription, queue::Message message,
             std::vector<queue::Attempt> attempts, Timestamp now) {
  constexpr auto reason = queue::DeathReason::undeliverable;
  topics.count(subscription, Measure::notifications_failed);
  if (!subscription.settings.dead_letter_queue) return;
  ++topics.catalog().commons().meters.of(subscription.name).deaths.at(std::to_underlying(reason));
  std::string envelope;
  if (subscription.protocol == Protocol::lambda) {
    message.content = envelope =
        with_body(message.content, [](std::string_view body) { return Envelope::of_event(body).json(); });
  }
  message.death = queue::Death{reason, subscription.name.arn(), now, std::move(attempts)};
  send_dead_letter(topics, subscription, message);
}

void send_dead_letter(Topics& topics, const Subscription& subscription, const queue::Message& message) {
  if (const auto& target = subscription.settings.dead_letter_queue) {
    topics.catalog().commons().outbox.add({subscription.id, *target}, queue::Errand::dead_letter, {.message = message});
  }
}

queue::Outcome<bool> rescue_waiting(Topics& topics, const Subscription& subscription, Timestamp began,
                                    queue::Turn& turn) {
  queue::Queue* hidden = topics.catalog().find(subscription.name);
  if (hidden == nullptr || !subscription.settings.dead_letter_queue) return true;
  queue::Backlog& backlog = hidden->backlog;
  auto slots = backlog.run_from(0, backlog.end());
  NIXIE_TRY(slots);
  if (slots->empty()) return true;
  if (!has_room_to_depart(*hidden)) {
    return aws::error(aws::Code::sns_throttled, "Too many messages are on their way between queues. Try again.");
  }
  backlog.limit_to_step(*slots);
  const auto held = backlog.hold_bodies(*slots);
  NIXIE_TRY(held);
  for (queue::Slot* slot : *slots) {
    const queue::Snapshot letter = queue::Backlog::snapshot(*slot);
    const queue::Message message = letter.message();
    if (Label::of(queue::Content::decode(message.content)).type == Envelope::notification)
      rescue(topics, subscription, message, slot->attempts(), began, turn.now);
    backlog.remove(*slot);
  }
  return backlog.depth(turn.now).total() == 0;
}

void finish_forwarding(Topics& topics, const Subscription& subscription, const queue::Outbox::Parcel& parcel,
                       Timestamp now) {
  const bool dead = parcel.errand == queue::Errand::dead_letter;
  if (*parcel.fate == queue::Fate::landed && (dead || parcel.size_limit == 0)) {
    return topics.count(subscription, dead ? Measure::notifications_redriven : Measure::notifications_delivered,
                        parcel.sequences.size());
  }
  for (const queue::Traveller& traveller : queue::ParcelContents::decode(*parcel.record).travellers) {
    if (dead) {
      topics.count(subscription, Measure::notifications_failed_to_redrive);
      keep_dead_letter(topics, subscription, traveller.message, now);
    } else if (std::string error = why_refused(subscription, parcel, traveller.message); !error.empty()) {
      give_up(topics, subscription, traveller.message, {{now, std::move(error)}}, now);
    } else {
      topics.count(subscription, Measure::notifications_delivered);
    }
  }
}

}  // namespace nixie::topic
