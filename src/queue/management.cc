#include "queue/management.h"

#include "queue/advance.h"
#include "queue/replay.h"

namespace nixie::queue {
namespace {

constexpr std::chrono::seconds purge_interval{60};

}  // namespace

void reconfigure(Queue& queue, QueueConfig config, Timestamp now) {
  advance(queue, now);
  const QueueConfig before = std::exchange(queue.config, std::move(config));
  if (queue.config.delay != before.delay) queue.backlog.apply_delay();
  if (queue.config.policies.replay != before.policies.replay || queue.config.retention != before.retention)
    review_replays(queue);
  queue.dead_lettering_paused_until = {};

  std::string record = new_record();
  ByteWriter out(record);
  queue.config.write(out.text(queue.name.arn()));
  queue.commons.changes.put(key_of(RecordType::queue, queue.id), std::move(record));
}

void clear_messages(Queue& queue, Timestamp now) {
  queue.counters.note(Measure::purged, Tally::of(1, static_cast<double>(queue.backlog.depth(now).total())));
  queue.backlog.clear();
  queue.deduplication.clear();
  queue.receive_attempts.clear();
  queue.origins.clear();
  queue.replays = {};
}

aws::Result<> purge(Queue& queue, Timestamp now) {
  if (queue.commons.limits.strict && now < queue.purged_at + purge_interval) {
    return aws::error(aws::Code::purge_queue_in_progress,
                      "Only one PurgeQueue operation on {} is allowed every 60 seconds.", queue.name.name());
  }
  queue.purged_at = now;
  clear_messages(queue, now);
  return {};
}

}  // namespace nixie::queue
