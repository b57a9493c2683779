#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "aws/error.h"
#include "queue/outcome.h"

namespace nixie::queue {
class Catalog;
}

namespace nixie::shard {

// What a job wants after a run. By default it is done, and its reply waits only for the messages that it sent on
// their way to land, so that the caller finds them there.
struct Next {
  bool again_after_departures = false;  // also when the wait for them has timed out
  bool after_upkeep = false;            // the reply waits until nothing is due or on its way in the shard
  bool ungated = false;                 // the job only looked, and what it saw need not have been committed

  // For tests.
  Duration advance_clock{};
  bool reset_clock = false;

  // Run again whenever `queue` may have a message, until this long after the job first asked.
  Duration poll_for{};
  queue::QueueId queue{};
};

// A request's work on a shard.
struct Job {
  // On the shard's thread, once or more: again after each Need, and as Next asks.
  std::function<queue::Outcome<Next>(queue::Catalog&, queue::Turn&)> run;

  // On the shard's thread, exactly once. Success means that all that `run` did and saw has been committed.
  std::move_only_function<void(aws::Result<>)> done;

  // If set and true, nobody is waiting for the reply, so a long poll ends without taking a message.
  std::shared_ptr<const std::atomic<bool>> abandoned;

  // The shard's own.
  queue::Turn turn;
  Next next;
  Timestamp poll_deadline;
  Timestamp hold_deadline;

  [[nodiscard]] bool is_abandoned() const { return abandoned && abandoned->load(std::memory_order_relaxed); }
};

using JobPointer = std::unique_ptr<Job>;

}  // namespace nixie::shard
