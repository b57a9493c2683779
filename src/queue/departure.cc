#include "queue/departure.h"

#include <algorithm>

#include "queue/queue.h"

namespace nixie::queue {
namespace {

using namespace std::chrono_literals;

constexpr Duration wait_for_room = 100ms;
constexpr Duration dead_lettering_pause = 10s;

}  // namespace

const QueueName* dead_letter_queue_of(const Queue& queue) {
  const auto& policy = queue.config.redrive;
  return policy && policy->target != queue.name ? &policy->target : nullptr;
}

bool is_exhausted(const Queue& queue, const Slot& slot) {
  return queue.config.redrive && slot.receive_count >= queue.config.redrive->max_receive_count && !slot.owed_delivery &&
         dead_letter_queue_of(queue) != nullptr;
}

bool has_room_to_depart(const Queue& queue) {
  return queue.commons.outbox.bytes() < queue.commons.limits.outbox_bytes;
}

Timestamp when_background_may_depart(const Queue& queue, Timestamp due, Timestamp now) {
  if (due > now) return due;
  const Commons& commons = queue.commons;
  // Two steps keep a lane busy: one is being stored here while the other is being stored there.
  const bool room = !commons.disk_nearly_full && commons.outbox.bytes() < commons.limits.outbox_bytes / 2 &&
                    commons.outbox.bytes_from(queue.id) < 2 * commons.limits.step_bytes;
  return room ? due : now + wait_for_room;
}

Timestamp when_background_may_dead_letter(const Queue& queue, Timestamp due, Timestamp now) {
  if (dead_letter_queue_of(queue) == nullptr) return never;
  return when_background_may_depart(queue, std::max(due, queue.dead_lettering_paused_until), now);
}

Ticket depart(Queue& queue, Slot& slot, const QueueName& target, Errand errand, const Traveller& traveller,
              Turn& turn) {
  if (const auto& death = traveller.message.death) ++queue.counters.deaths.at(std::to_underlying(death->reason));
  Ticket ticket = queue.commons.outbox.add({queue.id, target}, errand, traveller);
  queue.backlog.update(slot, Phase::departing);
  if (std::ranges::count(turn.departures, ticket) == 0) turn.departures.push_back(ticket);
  return ticket;
}

void dead_letter(Queue& queue, Slot& slot, DeathReason reason, Turn& turn) {
  const Snapshot snapshot = Backlog::snapshot(slot);
  // Only where AWS does, since a message that keeps its age may be deleted the moment it arrives.
  const bool keeps_age =
      reason == DeathReason::max_receives && !queue.config.fifo && !queue.config.policies.dead_letter_on_expiry;
  Traveller traveller{.source_sequence = slot.sequence,
                      .sent_at = keeps_age ? slot.sent_at : Timestamp(),
                      .receive_count = slot.receive_count,
                      .first_received_at = slot.first_received_at,
                      .message = snapshot.message()};
  const std::uint32_t overflows = reason == DeathReason::overflow ? overflows_of(slot) + 1 : 0;
  traveller.message.death = Death{reason, queue.name.arn(), turn.now, slot.attempts(), overflows};
  depart(queue, slot, *dead_letter_queue_of(queue), Errand::dead_letter, traveller, turn);
}

std::uint32_t overflows_of(const Slot& slot) {
  const Snapshot snapshot = Backlog::snapshot(slot);
  const auto death = snapshot.message().death;
  return death && !slot.was_delivered() ? death->overflows : 0;
}

void pause_dead_lettering(Queue& queue, Timestamp now) {
  queue.dead_lettering_paused_until = now + dead_lettering_pause;
}

std::optional<QueueName> home_of(const Slot& slot) {
  const Snapshot snapshot = Backlog::snapshot(slot);
  const auto death = snapshot.message().death;
  return death ? QueueName::of_resource(death->source_arn) : std::nullopt;
}

Ticket send_anew(Queue& queue, Slot& slot, const QueueName& target, Errand errand, Turn& turn,
                 std::string_view content) {
  const Snapshot snapshot = Backlog::snapshot(slot);
  const Message old = snapshot.message();
  const Traveller traveller{.source_sequence = slot.sequence,
                            .message = {.redrives = old.redrives + 1,
                                        .replays = errand == Errand::replay ? old.replays + 1 : 0,
                                        .content = content.empty() ? old.content : content}};
  return depart(queue, slot, target, errand, traveller, turn);
}

}  // namespace nixie::queue
