#pragma once

#include <vector>

#include "base/agenda.h"
#include "queue/backlog.h"
#include "queue/commons.h"
#include "queue/config.h"
#include "queue/counters.h"
#include "queue/deduplication.h"
#include "queue/move_task.h"
#include "queue/origins.h"
#include "queue/receive_attempts.h"

namespace nixie::queue {

// The state of one queue. What can be done to it is in send.h, receive.h, acknowledge.h and their neighbours.
// Owned by a catalog; not thread-safe.
struct Queue {
  Queue(QueueId queue_id, QueueName queue_name, QueueConfig queue_config, Commons& shared)
      : id(queue_id), name(std::move(queue_name)), config(std::move(queue_config)), commons(shared) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue() { commons.meters.forget(name); }

  const QueueId id;
  const QueueName name;
  QueueConfig config;
  Commons& commons;

  Backlog backlog{id, config, commons};
  DeduplicationWindow deduplication{id, commons.changes};
  ReceiveAttempts receive_attempts{id, commons.changes};
  Origins origins{id, commons.changes};
  std::vector<MoveTask> move_tasks;  // newest first

  // Not stored.
  Counters& counters = commons.meters.of(name);
  Agenda<SegmentNumber> replays;
  Timestamp purged_at;
  Timestamp dead_lettering_paused_until;
};

// Brings a queue up to `now`: hidden messages whose time has come reappear, and expired ones in memory are deleted.
// Every operation starts with it.
void advance(Queue& queue, Timestamp now);

[[nodiscard]] Depth depth_of(Queue& queue, Timestamp now);

// Replaces and stores the configuration.
void reconfigure(Queue& queue, QueueConfig config, Timestamp now);

// Deletes every message, and counts them as purged.
void clear_messages(Queue& queue, Timestamp now);

// The same for PurgeQueue, which a strict server allows once a minute.
[[nodiscard]] aws::Result<> purge(Queue& queue, Timestamp now);

}  // namespace nixie::queue
