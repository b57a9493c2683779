#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/changes.h"
#include "base/uuid.h"
#include "queue/outcome.h"

// SQS's redrive: a task that moves a dead-letter queue's messages on, oldest first.
namespace nixie::queue {

struct MoveTask {
  enum class Status : std::uint8_t { running, cancelling, completed, cancelled, failed };

  Uuid id;
  std::optional<QueueName> destination;  // none: each message's own source
  std::uint32_t per_second = 0;          // zero: as fast as it can

  Status status = Status::running;
  std::string failure;  // what it fails with when it ends
  Timestamp started_at;
  std::uint64_t to_move = 0;
  std::uint64_t moved = 0;

  Sequence next = 0;
  Sequence end = 0;
  std::set<std::uint64_t> skipped_groups;  // FIFO groups whose head it could not take

  // Not stored: the rate holds from the start or from a reload.
  Timestamp paced_from;
  std::uint64_t paced = 0;

  [[nodiscard]] bool active() const { return status == Status::running || status == Status::cancelling; }
  [[nodiscard]] std::string_view status_name() const;
};

[[nodiscard]] bool has_active_move_task(const Queue& queue);

// Takes the id, destination and rate from `task`.
[[nodiscard]] aws::Result<> start_move_task(Queue& queue, MoveTask task, Timestamp now);

// Returns how many messages it has moved so far.
[[nodiscard]] aws::Result<std::uint64_t> cancel_move_task(Queue& queue, std::string_view id);

[[nodiscard]] Outcome<> continue_move_task(Queue& queue, Turn& turn);
[[nodiscard]] Timestamp next_move(Queue& queue, Timestamp now);

// For a settled parcel of the active task.
void count_moved(Queue& queue, std::size_t messages, bool landed);

void restore_move_tasks(Queue& queue, const Record& record);

}  // namespace nixie::queue
