import { useState } from "preact/hooks";
import { payloadOf } from "../api/messages";
import { arnBeside, isFifo, type Catalog, type Queue } from "../api/queues";
import { sqs } from "../api/request";
import { useAction, useLoad } from "../lib/async";
import { counted, grouped } from "../lib/format";
import { Code } from "../ui/code";
import { Dialog } from "../ui/dialog";
import { Field, Form } from "../ui/form";
import { Notice, Outcome } from "../ui/states";
import { commandFor } from "./command";
import { FieldEditor, PayloadEditor } from "./editors";
import { gather, Job } from "./job";
import { Progress } from "./progress";
import type { Edit, Plan, Task } from "./task";

const WORDS = {
  redrive: { title: "Redrive", button: "Redrive", past: "Redrove" },
  fix: { title: "Fix and redrive", button: "Fix and redrive", past: "Fixed and redrove" },
  edit: { title: "Edit and redrive", button: "Redrive", past: "Redrove" },
  discard: { title: "Discard", button: "Discard", past: "Discarded" },
  download: { title: "Download", button: "Download", past: "Downloaded" },
};

/** The highest rate that a move task takes, and so the one to start from. */
const MOVE_TASK_RATE = 500;

interface Props {
  task: Task;
  queue: Queue;
  catalog: Catalog;
  /** `acted` tells how many of the task's messages left the queue, if any may have. */
  onClose: (acted?: "some" | "all") => void;
}

/** Takes a task from its options, through a confirmation that states the count, to its result. */
export function BulkDialog(props: Props) {
  const { task, queue, onClose } = props;
  const [job, setJob] = useState<Job>();
  const { title, past } = WORDS[task.verb];
  if (!job) return <Confirmation {...props} start={(plan, refs) => setJob(new Job(queue.Name, task, plan, refs))} />;
  if (task.verb === "download")
    return <Progress {...{ job, title, past }} saveAs={`${queue.Name}.jsonl`} onClose={() => onClose()} />;
  return <Progress {...{ job, title, past }} onClose={(complete) => onClose(complete ? "all" : "some")} />;
}

function Confirmation({
  task,
  queue,
  catalog,
  onClose,
  start,
}: Props & { start: (plan: Plan, refs: string[]) => void }) {
  const { verb, filter, chosen, sample } = task;
  const paced = verb !== "download" && chosen?.length !== 1;
  const moves = verb !== "download" && verb !== "discard";
  const [rate, setRate] = useState(paced ? `${MOVE_TASK_RATE}` : "");
  const [destination, setDestination] = useState("");
  const [edit, setEdit] = useState<Edit>();
  const [onServer, setOnServer] = useState(false);
  const moveTask = useAction();
  const narrowed = edit?.where ? { ...task, filter: { Where: edit.where } } : task;
  const gathered = useLoad<{ count: number; refs?: string[] }>(`refs ${edit?.where}`, async (signal, show) => {
    const refs = await gather(queue.Name, narrowed, signal, (count) => show({ count }));
    return { count: refs.length, refs };
  });

  const { count = 0, refs } = gathered.value ?? {};
  const destinationArn = destination.trim() ? arnBeside(queue, destination.trim()) : undefined;
  const plan = { rate: Number(rate), destinationArn, edit };
  const command = commandFor(queue.Name, narrowed, plan);
  const isEverything = !chosen && !filter.Where && !filter.Search;
  const hasHome = sample?.Death?.SourceArn !== undefined;
  const Editor = verb === "fix" ? FieldEditor : verb === "edit" ? PayloadEditor : undefined;

  function confirm() {
    if (!onServer) return refs && start(plan, refs);
    const input = {
      SourceArn: queue.Arn,
      DestinationArn: destinationArn,
      MaxNumberOfMessagesPerSecond: plan.rate || undefined,
    };
    moveTask.run(() => sqs("StartMessageMoveTask", input).then(() => onClose("some")));
  }

  return (
    <Dialog title={WORDS[verb].title} onClose={() => onClose()}>
      <Form onSubmit={confirm}>
        <p class="scope">
          <b>{refs ? counted(count, "message") : `Counting… ${grouped(count)}`}</b> in {queue.Name}
          {filter.Where && (
            <>
              {" "}
              with the cause <code>{task.label ?? filter.Where}</code>
            </>
          )}
          {filter.Search && (
            <>
              {" "}
              that mention <code>{filter.Search}</code>
            </>
          )}
        </p>
        {gathered.error && <Notice tone="bad">{gathered.error}</Notice>}
        {verb === "discard" && (
          <Notice tone="warn">They are deleted for good. To keep a copy, download them first.</Notice>
        )}
        {verb === "download" && (
          <p class="muted">A file of JSON lines, which dlq can redrive or restore. The messages stay in the queue.</p>
        )}
        {Editor && sample && <Editor payload={payloadOf(sample)} mixed={isEverything} onEdit={setEdit} />}
        <div class="fields">
          {moves && (
            <Field
              label="Send to"
              placeholder={hasHome ? "The queue that each came from" : "A queue's name"}
              required={!hasHome}
              choices={catalog.queues
                .map(({ Name }) => Name)
                .filter((name) => name !== queue.Name && isFifo(name) === isFifo(queue.Name))}
              value={destination}
              onInput={(event) => setDestination(event.currentTarget.value)}
            />
          )}
          {paced && (
            <Field
              label="Messages a second"
              type="number"
              min={1}
              max={onServer ? MOVE_TASK_RATE : 1_000_000}
              placeholder="No limit"
              value={rate}
              onInput={(event) => setRate(event.currentTarget.value)}
            />
          )}
        </div>
        {verb === "redrive" && isEverything && queue.feeders.size > 0 && (
          <label class="row">
            <input type="checkbox" checked={onServer} onChange={() => setOnServer(!onServer)} />
            Run it as a move task, which carries on if you close this page
          </label>
        )}
        {command && (
          <div class="stack tight command">
            <span class="muted">{filter.Search ? "Nearly the same" : "The same"} from a terminal</span>
            <Code label="Equivalent command" text={command} raw />
          </div>
        )}
        <Outcome of={moveTask} />
        <footer>
          <button type="button" onClick={() => onClose()}>
            Cancel
          </button>
          <button
            class={verb === "discard" ? "primary danger" : "primary"}
            disabled={!refs?.length || (Editor && !edit)}
          >
            {WORDS[verb].button} {refs && counted(count, "message")}
            {onServer && " and any that have arrived since"}
          </button>
        </footer>
      </Form>
    </Dialog>
  );
}
