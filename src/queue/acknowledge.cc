#include "queue/acknowledge.h"

#include "queue/advance.h"
#include "queue/departure.h"
#include "queue/queue.h"
#include "queue/receipt_handle.h"

namespace nixie::queue {
namespace {

using aws::Code;

struct Held {
  Slot* slot = nullptr;  // null if the message has gone
  std::uint32_t delivery = 0;
};

Outcome<Held> find_held(Queue& queue, std::string_view text, Timestamp now) {
  const auto handle = ReceiptHandle::parse(text, queue.name);
  if (!handle || handle->receive_count == 0) {
    return aws::error(Code::receipt_handle_is_invalid, "The input receipt handle \"{}\" is not a valid receipt handle.",
                      aws::excerpt(text));
  }
  if (handle->queue != queue.id) return Held();
  advance(queue, now);
  const auto found = queue.backlog.find(handle->sequence);
  NIXIE_TRY(found);
  Slot* slot = *found;
  if (slot == nullptr || !slot->was_delivered()) return Held();
  if (queue.config.fifo && (slot->phase != Phase::in_flight || slot->receive_count != handle->receive_count)) {
    return aws::invalid_value("ReceiptHandle", text, "The receipt handle has expired.");
  }
  return Held{slot, handle->receive_count};
}

Outcome<std::vector<Bytes>> prepare_to_reject(Queue& queue, Slot& slot) {
  if (dead_letter_queue_of(queue) == nullptr) {
    return aws::error(Code::invalid_parameter_value,
                      "x-nixie-dead-letter needs a dead-letter queue. Set a RedrivePolicy on {}.", queue.name.name());
  }
  if (!has_room_to_depart(queue)) {
    return aws::error(Code::request_throttled, "Too many messages are on their way between queues. Try again.");
  }
  return queue.backlog.hold_bodies(std::array{&slot});
}

}  // namespace

Outcome<> delete_message(Queue& queue, std::string_view handle, Timestamp now) {
  const auto held = find_held(queue, handle, now);
  NIXIE_TRY(held);
  queue.counters.note(Measure::deleted);
  // A departing message's parcel travels on, but the message no longer comes back here if its target is missing.
  if (held->slot != nullptr) queue.backlog.remove(*held->slot);
  return {};
}

Outcome<> change_visibility(Queue& queue, std::string_view handle, std::chrono::seconds timeout, const Verdict& verdict,
                            Turn& turn) {
  const auto held = find_held(queue, handle, turn.now);
  NIXIE_TRY(held);
  if (held->slot == nullptr || held->slot->phase == Phase::departing) {
    return aws::invalid_value("ReceiptHandle", handle,
                              "Message does not exist or is not available for visibility timeout change.");
  }
  Slot& slot = *held->slot;
  if (timeout.count() > 0 &&
      std::chrono::floor<std::chrono::seconds>(turn.now - slot.received_at) + timeout > max_visibility_timeout) {
    return aws::invalid_value("VisibilityTimeout", std::to_string(timeout.count()),
                              "Total VisibilityTimeout for the message is beyond the limit [43200 seconds]");
  }
  const auto bodies = verdict.dead_letter ? prepare_to_reject(queue, slot) : std::vector<Bytes>();
  NIXIE_TRY(bodies);

  if (!verdict.error.empty()) queue.backlog.note_error(slot, held->delivery, verdict.error);
  slot.visibility_changed = true;
  if (verdict.dead_letter) {
    dead_letter(queue, slot, DeathReason::rejected, turn);
  } else {
    queue.backlog.update(slot, Phase::in_flight, turn.now + timeout);
  }
  return {};
}

}  // namespace nixie::queue
