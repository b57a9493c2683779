import { now, type Queue } from "../api/queues";
import { sqs } from "../api/request";
import { useAction, useLoad } from "../lib/async";
import { counted, grouped } from "../lib/format";
import { Notice, Outcome } from "../ui/states";

interface MoveTask {
  TaskHandle?: string;
  Status: string;
  ApproximateNumberOfMessagesMoved: number;
  ApproximateNumberOfMessagesToMove: number;
  FailureReason?: string;
  StartedTimestamp: number;
}

const RECENT_MS = 10 * 60_000;

/** The queue's newest move task, whoever started it, while it runs or is recent. */
export function MoveTasks({ queue, version }: { queue: Queue; version: number }) {
  const cancel = useAction();
  const tasks = useLoad(
    "move tasks",
    (signal) => sqs<{ Results?: MoveTask[] }>("ListMessageMoveTasks", { SourceArn: queue.Arn }, signal),
    { everyMs: 1000, version },
  );
  const [task] = tasks.value?.Results ?? [];
  if (!task) return null;
  const { TaskHandle, ApproximateNumberOfMessagesMoved: moved, ApproximateNumberOfMessagesToMove: total } = task;
  if (!TaskHandle) {
    return now() - task.StartedTimestamp > RECENT_MS ? null : (
      <Notice tone={task.Status === "COMPLETED" ? "good" : "warn"}>
        Move task {task.Status.toLowerCase()}: {counted(moved, "message")} moved. {task.FailureReason}
      </Notice>
    );
  }
  return (
    <section class="card row move-task" aria-label="Move task">
      <span>
        A move task has redriven {grouped(moved)} of {grouped(total)}
      </span>
      <progress value={moved} max={total} />
      <button onClick={() => cancel.run(() => sqs("CancelMessageMoveTask", { TaskHandle }).then(tasks.reload))}>
        Cancel
      </button>
      <Outcome of={cancel} />
    </section>
  );
}
