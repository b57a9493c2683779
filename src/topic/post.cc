#include "topic/post.h"

#include <algorithm>
#include <array>

#include "queue/advance.h"
#include "queue/departure.h"
#include "queue/queue.h"
#include "queue/receive.h"
#include "topic/envelope.h"
#include "topic/forwarding.h"

namespace nixie::topic {
namespace {

using namespace std::chrono_literals;

queue::Outcome<> act_on(Topics& topics, const Subscription& subscription, queue::Queue& hidden, const Report& report,
                        const RetryPolicy& retry, Timestamp now) {
  queue::Backlog& backlog = hidden.backlog;
  const auto found = backlog.find(report.sequence);
  NIXIE_TRY(found);
  queue::Slot* slot = *found;
  const bool failed = !report.error.empty();
  if (slot == nullptr || (failed && slot->receive_count != report.attempt)) return {};
  const auto held = backlog.hold_bodies(std::array{slot});
  NIXIE_TRY(held);

  if (failed) {
    backlog.note_error(*slot, report.attempt, report.error);
    if (const auto wait = report.final ? std::nullopt : retry.wait_before(report.attempt - 1)) {
      backlog.update(*slot, queue::Phase::delayed, now + *wait);
      return {};
    }
  }
  const queue::Snapshot letter = queue::Backlog::snapshot(*slot);
  const queue::Message message = letter.message();
  if (Label::of(queue::Content::decode(message.content)).type == Envelope::notification) {
    if (failed) {
      give_up(topics, subscription, message, slot->attempts(), now);
    } else {
      hidden.commons.meters.of(subscription.topic->name).note(queue::Measure::notifications_delivered);
    }
  }
  backlog.remove(*slot);
  return {};
}

// How many more letters its throttle policy allows in this second.
std::size_t allowance_of(Subscription& subscription, const DeliveryPolicy& policy, Timestamp now) {
  if (!policy.throttle || !policy.throttle->per_second) return SIZE_MAX;
  if (now >= subscription.paced_until) {
    subscription.paced_until = now + 1s;
    subscription.paced = 0;
  }
  return std::max<std::int64_t>(*policy.throttle->per_second - subscription.paced, 0);
}

// Takes out the dead letters that were waiting for their queue, and sends them again.
void resend_dead_letters(Topics& topics, const Subscription& subscription, queue::Queue& hidden,
                         std::vector<queue::Snapshot>& letters) {
  std::erase_if(letters, [&](const queue::Snapshot& letter) {
    const queue::Message message = letter.message();
    if (message.death && has_room_to_depart(hidden)) {
      send_dead_letter(topics, subscription, message);
      hidden.backlog.remove(**hidden.backlog.find(letter.sequence));
    }
    return message.death.has_value();
  });
}

}  // namespace

queue::Outcome<Round> exchange_post(Topics& topics, Subscription& subscription, std::vector<Report>& reports,
                                    std::size_t room, queue::Turn& turn) {
  queue::Queue* hidden = topics.catalog().find(subscription.name);
  if (hidden == nullptr) return Round();
  // In case a read fails, and this call is not made again.
  topics.post_agenda().no_later_than(subscription.id, turn.now + 5s);
  const DeliveryPolicy policy = subscription.delivery_policy();
  for (; !reports.empty(); reports.pop_back()) {
    NIXIE_TRY(act_on(topics, subscription, *hidden, reports.back(), *policy.retry, turn.now));
  }

  Round round{subscription.protocol, subscription.endpoint, subscription.topic->name.arn(),
              subscription.topic->settings.text_of("DisplayName"), policy.request->content_type};
  const std::size_t allowance = allowance_of(subscription, policy, turn.now);
  const std::size_t most = std::min(room, allowance);
  Timestamp again = allowance == 0 ? subscription.paced_until : turn.now;
  if (most > 0) {
    auto letters = receive(*hidden, {most, letter_lease(is_mail(subscription.protocol))}, turn);
    NIXIE_TRY(letters);
    if (letters->empty()) again += 1s;
    resend_dead_letters(topics, subscription, *hidden, *letters);
    subscription.paced += std::ssize(*letters);
    round.letters = std::move(*letters);
  }
  // A report on one of these letters brings the carrier back anyway.
  const bool more = round.letters.empty() && depth_of(*hidden, turn.now).visible > 0;
  topics.post_agenda().set(subscription.id, std::min(more ? again : never, next_wake(*hidden, turn.now)));
  return round;
}

}  // namespace nixie::topic
