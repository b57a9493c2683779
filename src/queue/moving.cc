#include "queue/moving.h"

#include <algorithm>

#include "queue/advance.h"
#include "queue/departure.h"
#include "queue/queue.h"

namespace nixie::queue {
namespace {

using aws::Code;
using Status = MoveTask::Status;

constexpr std::size_t tasks_kept = 10;
constexpr std::chrono::hours longest_run{36};

void store(Queue& queue) {
  std::string record = new_record();
  ByteWriter out(record);
  for (const MoveTask& task : queue.move_tasks) {
    out.fixed(task.id.high).fixed(task.id.low).text(task.destination ? task.destination->arn() : "");
    out.number(task.per_second).number(std::to_underlying(task.status)).text(task.failure).time(task.started_at);
    out.number(task.to_move).number(task.moved).number(task.next).number(task.end).number(task.skipped_groups.size());
    for (const std::uint64_t group : task.skipped_groups) out.fixed(group);
  }
  queue.commons.changes.put(key_of(RecordType::move_tasks, queue.id), std::move(record));
}

// A task ends only when its last parcel has settled, so its count is final and the next task's starts clean.
void store_and_end_if_done(Queue& queue, MoveTask& task) {
  if (task.next >= task.end && !queue.commons.outbox.carries(queue.id, Errand::move_task)) {
    if (task.status == Status::cancelling) {
      task.status = Status::cancelled;
    } else {
      task.status = task.failure.empty() ? Status::completed : Status::failed;
    }
    task.skipped_groups.clear();
  }
  store(queue);
}

void stop(MoveTask& task, std::string_view failure) {
  task.failure = failure;
  task.next = task.end;
}

// How many messages the rate allows now.
std::uint64_t allowance(MoveTask& task, Timestamp now) {
  if (task.per_second == 0) return segment_span;
  if (task.paced_from == Timestamp()) task.paced_from = now;
  return (now - task.paced_from).count() * task.per_second / 1000 + 1 - task.paced;
}

void move_or_skip(Queue& queue, MoveTask& task, Slot& slot, Turn& turn) {
  // One that is departing has left its group already.
  if (slot.hidden() && queue.config.fifo) task.skipped_groups.insert(slot.group);
  if (slot.phase != Phase::visible) return;
  if (task.skipped_groups.contains(slot.group)) {
    task.failure = "MessageGroupInFlight";
    return;
  }
  const std::optional<QueueName> home = task.destination ? std::nullopt : home_of(slot);
  if (!task.destination && !home) {
    task.failure = "CouldNotDetermineMessageSource";
    return;
  }
  send_anew(queue, slot, home ? *home : *task.destination, Errand::move_task, turn);
  ++task.paced;
}

}  // namespace

bool has_active_move_task(const Queue& queue) {
  return !queue.move_tasks.empty() && queue.move_tasks.front().active();
}

aws::Result<> start_move_task(Queue& queue, MoveTask task, Timestamp now) {
  if (has_active_move_task(queue)) {
    return aws::error(Code::invalid_parameter_value,
                      "There is already a task running. Only one active task is allowed for a source queue arn at a "
                      "given time.");
  }
  task.started_at = now;
  task.to_move = depth_of(queue, now).visible;
  task.end = queue.backlog.end();
  queue.move_tasks.insert(queue.move_tasks.begin(), std::move(task));
  if (queue.move_tasks.size() > tasks_kept) queue.move_tasks.pop_back();
  store_and_end_if_done(queue, queue.move_tasks.front());
  return {};
}

aws::Result<std::uint64_t> cancel_move_task(Queue& queue, std::string_view id) {
  const auto task = std::ranges::find_if(queue.move_tasks, [&](const MoveTask& t) { return t.id.text() == id; });
  if (task == queue.move_tasks.end()) return aws::error(Code::resource_not_found, "Task does not exist.");
  if (task->status != Status::running) {
    return aws::error(Code::invalid_parameter_value, "Only a RUNNING task can be cancelled. This one is {}.",
                      task->status_name());
  }
  task->status = Status::cancelling;
  stop(*task, "");
  store_and_end_if_done(queue, *task);
  return task->moved;
}

Outcome<> continue_move_task(Queue& queue, Turn& turn) {
  if (next_move(queue, turn.now) > turn.now) return {};
  MoveTask& task = queue.move_tasks.front();
  if (turn.now >= task.started_at + longest_run) stop(task, "TaskTimedOut");

  auto slots = queue.backlog.run_from(task.next, task.end);
  NIXIE_TRY(slots);
  slots->resize(std::min(slots->size(), allowance(task, turn.now)));
  queue.backlog.limit_to_step(*slots);
  const auto held = queue.backlog.hold_bodies(*slots);
  NIXIE_TRY(held);
  for (Slot* slot : *slots) move_or_skip(queue, task, *slot, turn);
  task.next = slots->empty() ? task.end : slots->back()->sequence + 1;
  store_and_end_if_done(queue, task);
  return {};
}

Timestamp next_move(Queue& queue, Timestamp now) {
  if (!has_active_move_task(queue)) return never;
  const MoveTask& task = queue.move_tasks.front();
  if (task.next >= task.end) return never;
  const Duration wait(task.per_second == 0 ? 0 : (task.paced * 1000 + task.per_second - 1) / task.per_second);
  return when_background_may_depart(queue, task.paced_from + wait, now);
}

void count_moved(Queue& queue, std::size_t messages, bool landed) {
  MoveTask& task = queue.move_tasks.front();
  if (landed) {
    task.moved += messages;
  } else {
    stop(task, aws::shape_of(Code::queue_does_not_exist).query_code);
  }
  store_and_end_if_done(queue, task);
}

void restore_move_tasks(Queue& queue, const Record& record) {
  for (ByteReader in = read_record(*record.value); !in.done();) {
    MoveTask& task = queue.move_tasks.emplace_back(MoveTask{.id = {in.fixed(), in.fixed()},
                                                            .destination = QueueName::from_arn(in.text()),
                                                            .per_second = static_cast<std::uint32_t>(in.number()),
                                                            .status = in.choice(Status::failed),
                                                            .failure = std::string(in.text()),
                                                            .started_at = in.time(),
                                                            .to_move = in.number(),
                                                            .moved = in.number(),
                                                            .next = in.number(),
                                                            .end = in.number()});
    for (auto count = in.number(); count > 0; --count) task.skipped_groups.insert(in.fixed());
  }
}

}  // namespace nixie::queue
