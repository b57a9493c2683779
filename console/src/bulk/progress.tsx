import { useEffect, useReducer, useState } from "preact/hooks";
import { counted, grouped, messageOf } from "../lib/format";
import { Dialog } from "../ui/dialog";
import { Notice } from "../ui/states";
import type { Job } from "./job";

const REASONS_SHOWN = 5;

interface Props {
  job: Job;
  title: string;
  past: string;
  /** The name for the job's file. */
  saveAs?: string;
  onClose: (complete: boolean) => void;
}

function save(parts: Blob[], name: string): void {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/jsonl" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function Progress({ job, title, past, saveAs, onClose }: Props) {
  const [total] = useState(job.pending.size);
  const [run, setRun] = useState(() => new AbortController());
  const [ended, setEnded] = useState<{ run: AbortController; error?: string }>();
  const [, redraw] = useReducer<number, void>((count) => count + 1, 0);

  useEffect(() => {
    const hold = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", hold, { signal: run.signal });
    job
      .run(run.signal, redraw)
      .then(() => {
        if (saveAs && job.pending.size === 0) save(job.file, saveAs);
        setEnded({ run });
      })
      .catch((error) => setEnded({ run, error: messageOf(error) }))
      .finally(() => run.abort());
    return () => run.abort();
  }, [job, run, saveAs]);

  const running = ended?.run !== run;
  const left = job.pending.size;
  const failures = [...job.failures].sort(([, a], [, b]) => b - a);
  const otherFailures = failures.slice(REASONS_SHOWN).reduce((sum, [, count]) => sum + count, 0);
  const complete = left === 0 && failures.length === 0;
  const close = () => onClose(complete);

  return (
    <Dialog title={title} onClose={running ? undefined : close}>
      <div class="stack">
        {!running && complete ? (
          <Notice tone="good">{`${past} ${counted(job.done, "message")}.`}</Notice>
        ) : (
          <p class="scope">
            {past} <b>{grouped(job.done)}</b> of {counted(total, "message")}
            {running ? "…" : "."}
          </p>
        )}
        {(running || left > 0) && <progress value={total - left} max={total} />}
        {job.gone > 0 && <p class="muted">{grouped(job.gone)} had already left the queue.</p>}
        {failures.slice(0, REASONS_SHOWN).map(([reason, count]) => (
          <Notice tone="bad">{`${grouped(count)} stayed. ${reason}`}</Notice>
        ))}
        {otherFailures > 0 && <Notice tone="bad">{grouped(otherFailures)} stayed for other reasons.</Notice>}
        {!running && ended?.error && (
          <Notice tone="bad">{ended.error} If you continue, no message is handled twice.</Notice>
        )}
        {!running && left > 0 && !ended?.error && (
          <Notice tone="warn">
            {job.isBlocked ? "Stopped, so that no message overtakes one that failed." : "Cancelled."} The other{" "}
            {grouped(left)} are untouched.
          </Notice>
        )}
        <footer>
          {running && <button onClick={() => run.abort()}>Cancel</button>}
          {!running && left > 0 && !job.isBlocked && (
            <button onClick={() => setRun(new AbortController())}>Continue</button>
          )}
          {!running && (
            <button class="primary" onClick={close} ref={focus}>
              Done
            </button>
          )}
        </footer>
      </div>
    </Dialog>
  );
}

// A ref is called before its element is in the document.
function focus(element: HTMLElement | null): void {
  queueMicrotask(() => element?.focus());
}
