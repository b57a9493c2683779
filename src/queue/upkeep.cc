#include "queue/upkeep.h"

#include <algorithm>

#include "queue/advance.h"
#include "queue/expiry.h"
#include "queue/moving.h"
#include "queue/overflow.h"
#include "queue/queue.h"
#include "queue/replay.h"

namespace nixie::queue {

Outcome<> upkeep(Queue& queue, Turn& turn) {
  advance(queue, turn.now);
  queue.deduplication.forget_expired(turn.now);
  queue.receive_attempts.forget_expired(turn.now);
  NIXIE_TRY(expire(queue, turn));
  NIXIE_TRY(shed_overflow(queue, turn));
  NIXIE_TRY(continue_move_task(queue, turn));
  return replay(queue, turn);
}

Timestamp next_upkeep(Queue& queue, Timestamp now) {
  return std::min({queue.deduplication.next_expiry(), queue.receive_attempts.next_expiry(), next_expiry(queue, now),
                   next_overflow(queue, now), next_move(queue, now), next_replay(queue, now)});
}

}  // namespace nixie::queue
