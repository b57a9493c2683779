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

}  // namespace nixie::queue
