#include "queue/selection.h"

#include "queue/advance.h"
#include "queue/departure.h"
#include "queue/queue.h"

namespace nixie::queue {
namespace {

using aws::Code;

Outcome<Slot*> find_chosen(Queue& queue, const Choice& choice, Timestamp now) {
  const auto ref = parse_ref(choice.ref, queue.name);
  if (!ref) return std::unexpected(ref.error());
  advance(queue, now);
  auto found = ref->queue == queue.id ? queue.backlog.find(ref->sequence) : nullptr;
  if (found && *found == nullptr)
    return aws::error(Code::stale_selection, "The message is no longer in {}.", queue.name.name());
  return found;
}

aws::Result<> check_free(const Slot& slot) {
  if (slot.phase == Phase::departing)
    return aws::error(Code::stale_selection, "The message is already on its way out.");
  if (slot.phase == Phase::in_flight) return aws::error(Code::message_in_flight, "A consumer holds the message.");
  return {};
}

// Empty if the choice replaces nothing.
aws::Result<std::string> replaced_content(const Slot& slot, const Choice& choice) {
  if (!choice.body && !choice.attributes) return "";
  const Snapshot snapshot = Backlog::snapshot(slot);
  Content content = Content::decode(snapshot.message().content);
  if (choice.body) {
    content.body = *choice.body;
    content.body_md5 = choice.body_md5;
  }
  if (choice.attributes) content.attributes = *choice.attributes;
  if (content.body.size() + aws::size_of(content.attributes) > aws::max_message_bytes) {
    return aws::error(Code::invalid_parameter_value, "Message must be shorter than {} bytes.", aws::max_message_bytes);
  }
  return content.encode();
}

Outcome<> redrive_slot(Queue& queue, Slot& slot, Choice& choice, const Selection& selection,
                       const std::optional<QueueName>& destination, Turn& turn) {
  NIXIE_TRY(check_free(slot));
  if (choice.error) return std::unexpected(*choice.error);
  if (!has_room_to_depart(queue)) {
    return aws::error(Code::request_throttled, "Too many messages are on their way between queues. Try again.");
  }
  const auto held = queue.backlog.hold_bodies(std::array{&slot});
  NIXIE_TRY(held);
  const std::optional<QueueName> target = destination ? destination : home_of(slot);
  if (!target) {
    return aws::error(Code::could_not_determine_message_source,
                      "The message was sent to {} directly. Give a DestinationArn.", queue.name.name());
  }
  if (selection.forbidden.contains(target->arn()))
    return aws::error(Code::access_denied, "The key is not authorized to send to {}.", target->arn());
  const auto content = replaced_content(slot, choice);
  NIXIE_TRY(content);
  choice.ticket = send_anew(queue, slot, *target, Errand::redrive, turn, *content);
  return {};
}

// Calls `act` on each remaining choice's slot, and keeps its error.
Outcome<> for_each_chosen(Queue& queue, Selection& selection, Timestamp now, auto act) {
  for (; selection.done < selection.choices.size(); ++selection.done) {
    Choice& choice = selection.choices[selection.done];
    const auto slot = find_chosen(queue, choice, now);
    Outcome<> outcome = slot ? act(**slot, choice) : std::unexpected(slot.error());
    if (outcome) continue;
    if (std::holds_alternative<Need>(outcome.error())) return outcome;
    choice.error = std::get<aws::Error>(std::move(outcome.error()));
  }
  return {};
}

}  // namespace

aws::Result<ReceiptHandle> parse_ref(std::string_view ref, const QueueName& queue) {
  const auto handle = ReceiptHandle::parse(ref, queue);
  if (!handle || handle->receive_count != 0) return aws::invalid_value("Ref", ref, "It is not a Ref of this queue.");
  return *handle;
}

Outcome<> redrive(Queue& queue, Selection& selection, const std::optional<QueueName>& destination, Turn& turn) {
  return for_each_chosen(queue, selection, turn.now, [&](Slot& slot, Choice& choice) -> Outcome<> {
    if (selection.failed_groups.contains(slot.group)) {
      return aws::error(Code::group_blocked, "An earlier message of its group was not moved.");
    }
    Outcome<> outcome = redrive_slot(queue, slot, choice, selection, destination, turn);
    if (!outcome && std::holds_alternative<aws::Error>(outcome.error()) && queue.config.fifo &&
        slot.phase != Phase::departing) {
      selection.failed_groups.insert(slot.group);
    }
    return outcome;
  });
}

Outcome<> discard(Queue& queue, Selection& selection, Timestamp now) {
  return for_each_chosen(queue, selection, now, [&](Slot& slot, Choice&) -> Outcome<> {
    NIXIE_TRY(check_free(slot));
    queue.backlog.remove(slot);
    return {};
  });
}

}  // namespace nixie::queue
