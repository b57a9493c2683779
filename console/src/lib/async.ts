import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "./format";

/** Ends early, and without an error, when `signal` aborts. */
export function sleep(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, signal.aborted ? 0 : milliseconds);
    signal.addEventListener("abort", wake);
  });
}

/** Drawing after each of a thousand quick calls would take longer than the calls. */
const REDRAW_MS = 250;

export interface Loaded<T> {
  /** The last value that was loaded for this key, which stays through a reload and through an error. */
  value?: T;
  error?: string;
  busy: boolean;
  reload: () => void;
}

interface LoadOptions {
  /** Loads again this often, and less often if loading is slow. A hidden tab does not. */
  everyMs?: number;
  /** Loads again when this changes. */
  version?: unknown;
}

/** Runs `load`, and starts afresh when `key` changes. `load` can `show` a value before it has the last one. */
export function useLoad<T>(
  key: string,
  load: (signal: AbortSignal, show: (partial: T) => void) => Promise<T>,
  { everyMs, version }: LoadOptions = {},
): Loaded<T> {
  const [state, setState] = useState<{ key: string; value?: T; error?: string; busy: boolean }>();
  const [reloads, setReloads] = useState(0);
  const latest = useRef(load);
  latest.current = load;

  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const update = (change: { value?: T; error?: string; busy: boolean }) => {
      if (!signal.aborted) setState((old) => ({ ...(old?.key === key ? old : { key }), ...change }));
    };
    let shownAt = -Infinity;
    const show = (value: T) => {
      if (performance.now() - shownAt < REDRAW_MS) return;
      shownAt = performance.now();
      update({ value, busy: true });
    };
    void (async () => {
      update({ busy: true });
      while (!signal.aborted) {
        const started = performance.now();
        try {
          const value = await latest.current(signal, show);
          update({ value, error: undefined, busy: false });
        } catch (error) {
          update({ error: messageOf(error), busy: false });
        }
        if (everyMs === undefined) return;
        await sleep(Math.max(everyMs, Math.min(10 * (performance.now() - started), 5 * everyMs)), signal);
        while (document.hidden && !signal.aborted) await sleep(500, signal);
      }
    })();
    return () => controller.abort();
  }, [key, everyMs, version, reloads]);

  return { ...(state?.key === key ? state : { busy: true }), reload: () => setReloads((count) => count + 1) };
}

export interface Action {
  /** `work` may resolve to a text that says what was done. */
  run: (work: () => Promise<string | void>) => void;
  busy: boolean;
  error?: string;
  done?: string;
}

/** The state of something that the user starts. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, "run">>({ busy: false });
  const run: Action["run"] = (work) => {
    if (state.busy) return;
    setState({ busy: true });
    work().then(
      (done) => setState({ busy: false, done: done ?? undefined }),
      (error) => setState({ busy: false, error: messageOf(error) }),
    );
  };
  return { ...state, run };
}
