import { useState } from "preact/hooks";
import type { Message, Summary } from "../api/messages";
import { nixie } from "../api/request";
import { BulkDialog } from "../bulk/bulk-dialog";
import type { Task, Verb } from "../bulk/task";
import { useLoad } from "../lib/async";
import { counted } from "../lib/format";
import { go, linkWith, route } from "../lib/route";
import { MessageDrawer } from "../message/drawer";
import { Search } from "../ui/form";
import { Icon, IconButton } from "../ui/icon";
import { Empty } from "../ui/states";
import { Causes } from "./causes";
import { MessageTable, useMessagePages } from "./message-table";
import { MoveTasks } from "./move-tasks";
import type { QueueProps } from "./props";

/** A deeper queue is read again only when asked, because each summary reads all of it. */
const FOLLOWED_DEPTH = 20_000;

export function Triage({ queue, catalog, changed }: QueueProps) {
  const { where, q, ref } = route.value.params;
  const [task, setTask] = useState<Task>();
  const [tasksDone, setTasksDone] = useState(0);
  const follows = queue.depth <= FOLLOWED_DEPTH;
  // The depth alone would miss messages that came as others went.
  const contents = [queue.Visible, queue.InFlight, queue.Delayed, queue.ArrivalMark].join();
  const version = `${tasksDone} ${follows && contents}`;
  const filter = { Where: where, Search: q?.trim() || undefined };
  const pages = useMessagePages(queue.Name, filter, version);
  const messages = pages.loaded.value?.messages ?? [];

  const scope = JSON.stringify([filter, tasksDone]);
  const [selection, setSelection] = useState({ scope, messages: [] as Message[] });
  const selected = selection.scope === scope ? selection.messages : [];

  const [seenDead, setSeenDead] = useState(false);
  if (!seenDead && messages.some((message) => message.Death)) setSeenDead(true);
  const isDlq = queue.feeders.size > 0 || seenDead;
  const summary = useLoad(
    `summary ${isDlq}`,
    async (signal) => (isDlq ? nixie<Summary>("SummarizeMessages", { QueueUrl: queue.Name }, signal) : undefined),
    { version },
  );
  const cause = summary.value?.causes.find((one) => one.where === where);

  const begin = (verb: Verb) => () =>
    setTask(
      selected.length > 0
        ? { verb, filter: {}, chosen: selected, sample: selected[0] }
        : { verb, filter, label: cause?.label, sample: messages[0] },
    );
  const target = selected.length > 0 ? "selected" : filter.Search ? "matches" : where ? "this cause" : "all";
  const idle = messages.length === 0 && selected.length === 0;

  return (
    <>
      <MoveTasks queue={queue} version={tasksDone} />
      {queue.depth === 0 && messages.length === 0 ? (
        <div class="card">
          <Empty icon={isDlq ? "check" : "inbox"} title={isDlq ? "No dead letters" : "This queue is empty"}>
            {isDlq ? (
              <p>Messages that fail will show up here, grouped by cause.</p>
            ) : (
              <a href={linkWith({ tab: "test" })}>Send a test message</a>
            )}
          </Empty>
        </div>
      ) : (
        <>
          {isDlq && <Causes summary={summary} depth={queue.depth} follows={follows} where={where} />}
          <section class="card" aria-label="Messages">
            <div class="toolbar">
              <Search label="Search messages" />
              {where && (
                <span class="filter" title={where}>
                  <span class="clip">{cause?.label ?? where}</span>
                  <IconButton icon="close" label="Show all causes" onClick={() => go(linkWith({ where: "" }))} />
                </span>
              )}
              <div class="row wrap actions">
                {selected.length > 0 && <span class="muted">{counted(selected.length, "message")}</span>}
                <button class="primary" disabled={idle} onClick={begin("redrive")}>
                  <Icon name="redrive" /> Redrive {target}
                </button>
                <button disabled={idle} onClick={begin("fix")}>
                  <Icon name="edit" /> Fix and redrive
                </button>
                <button disabled={idle} onClick={begin("download")}>
                  <Icon name="download" /> Download
                </button>
                <button class="danger" disabled={idle} onClick={begin("discard")}>
                  <Icon name="trash" /> Discard
                </button>
              </div>
            </div>
            <MessageTable {...{ pages, isDlq, selected }} select={(messages) => setSelection({ scope, messages })} />
          </section>
        </>
      )}
      {ref && <MessageDrawer queue={queue.Name} messageRef={ref} neighbours={messages} begin={setTask} />}
      {task && (
        <BulkDialog
          {...{ task, queue, catalog }}
          onClose={(acted) => {
            setTask(undefined);
            if (!acted) return;
            setTasksDone(tasksDone + 1);
            changed();
            // What was on show has gone.
            const emptied = !task.chosen && acted === "all";
            go(linkWith(emptied ? { where: "", q: "" } : { ref: "" }), { replace: true });
          }}
        />
      )}
    </>
  );
}
