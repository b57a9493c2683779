import { useRef } from "preact/hooks";
import { depthHistory, type Sample } from "../api/alarms";
import { now, type Queue } from "../api/queues";
import { useLoad } from "../lib/async";
import { grouped, span } from "../lib/format";

const WINDOW_MS = 30 * 60_000;
const LIVE_STEP_MS = 1500;

/** Recent depths of these queues: CloudWatch's, then those seen while they have been on show. */
export function useTrends(queues: Queue[]): (queue: Queue) => Sample[] {
  const names = queues.map((queue) => queue.Name).sort();
  const history = useLoad(
    "history",
    async (signal) => (names.length > 0 ? depthHistory(names, now() - WINDOW_MS, now(), signal) : undefined),
    { everyMs: 60_000, version: names.join() },
  );
  const live = useRef(new Map<string, Sample[]>());
  live.current = new Map(
    queues.map(({ Name, Visible }) => {
      const samples = (live.current.get(Name) ?? []).filter(([time]) => time > now() - WINDOW_MS);
      if (now() - (samples.at(-1)?.[0] ?? 0) > LIVE_STEP_MS) samples.push([now(), Visible]);
      return [Name, samples];
    }),
  );
  return ({ Name }) => {
    const seen = live.current.get(Name) ?? [];
    const earlier = history.value?.get(Name)?.filter(([time]) => time < (seen[0]?.[0] ?? 0));
    return [...(earlier ?? []), ...seen];
  };
}

export function Sparkline({ samples }: { samples: Sample[] }) {
  const [start = 0, first = 0] = samples[0] ?? [];
  const [end = 0, last = 0] = samples.at(-1) ?? [];
  const top = Math.max(1, ...samples.map(([, depth]) => depth));
  const y = (depth: number) => (29 - (27 * depth) / top).toFixed(1);
  const points = samples.map(
    ([time, depth]) => `${((100 * (time - start)) / (end - start || 1)).toFixed(1)},${y(depth)}`,
  );
  const line = `M${points.join(" ")} 100,${y(last)}`;
  return (
    <svg class="sparkline" viewBox="0 0 100 30" preserveAspectRatio="none" role="img">
      <title>{`From ${grouped(first)} to ${grouped(last)} in ${span(end - start)}`}</title>
      <path class="area" d={`${line}V30H0z`} />
      <path d={line} />
    </svg>
  );
}
