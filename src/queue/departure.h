#pragma once

#include <optional>
#include <string_view>

#include "queue/outcome.h"
#include "queue/slot.h"
#include "queue/transfer.h"

// How messages leave for another queue. A departing message's bodies must be held.
namespace nixie::queue {

// Null if the queue has no redrive policy, or names itself.
[[nodiscard]] const QueueName* dead_letter_queue_of(const Queue& queue);

// Whether the next receive dead-letters the message instead of delivering it.
[[nodiscard]] bool is_exhausted(const Queue& queue, const Slot& slot);

// Whether the shard has room for messages that a request sends on their way.
[[nodiscard]] bool has_room_to_depart(const Queue& queue);

// When work that nobody waits for, and that would be due at `due`, may next move messages. A settlement can bring
// this forward.
[[nodiscard]] Timestamp when_background_may_depart(const Queue& queue, Timestamp due, Timestamp now);

// The same, for work that needs the dead-letter queue.
[[nodiscard]] Timestamp when_background_may_dead_letter(const Queue& queue, Timestamp due, Timestamp now);

// Sends `traveller`, whose source sequence is the slot's, in the place of the slot's message.
Ticket depart(Queue& queue, Slot& slot, const QueueName& target, Errand errand, const Traveller& traveller, Turn& turn);

// The queue must have a dead-letter queue.
void dead_letter(Queue& queue, Slot& slot, DeathReason reason, Turn& turn);

// How many times in a row a message has overflowed from one queue to the next without being delivered.
[[nodiscard]] std::uint32_t overflows_of(const Slot& slot);

// Stops expiry and overflow from dead-lettering for a few seconds.
void pause_dead_lettering(Queue& queue, Timestamp now);

// The queue that a dead letter came from.
[[nodiscard]] std::optional<QueueName> home_of(const Slot& slot);

// Sends a message to `target` as a new one, with `content` if that is not empty.
Ticket send_anew(Queue& queue, Slot& slot, const QueueName& target, Errand errand, Turn& turn,
                 std::string_view content = {});

}  // namespace nixie::queue
