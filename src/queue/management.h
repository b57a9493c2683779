#pragma once

#include "queue/queue.h"

// What is done to a queue as a whole.
namespace nixie::queue {

// Replaces and stores the configuration.
void reconfigure(Queue& queue, QueueConfig config, Timestamp now);

// Deletes every message, and counts them as purged.
void clear_messages(Queue& queue, Timestamp now);

// The same for PurgeQueue, which a strict server allows once a minute.
[[nodiscard]] aws::Result<> purge(Queue& queue, Timestamp now);

}  // namespace nixie::queue
