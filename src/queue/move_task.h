#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "base/time.h"
#include "base/uuid.h"
#include "queue/ids.h"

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

  [[nodiscard]] std::string_view status_name() const {
    constexpr std::array<std::string_view, 5> names{"RUNNING", "CANCELLING", "COMPLETED", "CANCELLED", "FAILED"};
    return names.at(std::to_underlying(status));
  }
};

}  // namespace nixie::queue
