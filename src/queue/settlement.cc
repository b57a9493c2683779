#include "queue/settlement.h"

#include <algorithm>

#include "queue/departure.h"
#include "queue/moving.h"
#include "queue/queue.h"
#include "queue/replay.h"

namespace nixie::queue {
namespace {

using namespace std::chrono_literals;

void take_back(Queue& queue, Slot& slot, Errand errand, Timestamp now) {
  if (errand == Errand::dead_letter) {
    slot.owed_delivery = true;
    pause_dead_lettering(queue, now);
  }
  // A replay that found no queue has used no attempt, and waits about twice as long each time.
  const Duration wait = std::max<Duration>(1min, now - slot.chunk->arrived_at);
  queue.backlog.update(slot, Phase::visible, errand == Errand::replay ? now + wait : Timestamp());
  queue.backlog.open_by_age().no_later_than(segment_of(slot.sequence), slot.sent_at);
  schedule_replay(queue, slot);
}

}  // namespace

void finish_departure(Queue& queue, const Outbox::Parcel& parcel, Timestamp now) {
  const bool landed = *parcel.fate == Fate::landed;
  for (const Sequence sequence : parcel.sequences) {
    // A departing message keeps its segment open, so one that would need a read has been deleted meanwhile.
    Slot* slot = queue.backlog.find(sequence).value_or(nullptr);
    if (slot == nullptr) continue;
    if (landed) {
      queue.backlog.remove(*slot);
    } else {
      take_back(queue, *slot, parcel.errand, now);
    }
  }
  if (parcel.errand == Errand::move_task) count_moved(queue, parcel.sequences.size(), landed);
}

}  // namespace nixie::queue
