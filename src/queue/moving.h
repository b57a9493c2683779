#pragma once

#include <cstdint>
#include <string_view>

#include "base/changes.h"
#include "queue/move_task.h"
#include "queue/outcome.h"

// How move tasks start, run and end.
namespace nixie::queue {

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
