import type { ComponentChildren } from "preact";
import { now } from "../api/queues";
import { dateAndTime, grouped, span } from "../lib/format";
import { linkToArn, nameIn } from "../lib/route";

export const Count = ({ of }: { of: number }) => <span class={of === 0 ? "faint" : undefined}>{grouped(of)}</span>;

/** How far `time` is from now. `bare` leaves out "ago" or "in". */
export function When({ time, bare }: { time?: number | null; bare?: boolean }) {
  if (!time) return <span class="faint">–</span>;
  const length = span(Math.abs(time - now()));
  return (
    <time title={dateAndTime(time)}>{bare ? length : time > now() + 1000 ? `in ${length}` : `${length} ago`}</time>
  );
}

export function Stat({ label, bad, children }: { label: string; bad?: boolean; children: ComponentChildren }) {
  return (
    <div class={bad ? "stat bad" : "stat"}>
      <dt>{label}</dt>
      <dd>{children}</dd>
    </div>
  );
}

const KINDS: Record<string, string> = { sns: "topic", lambda: "function" };

/** A link to a queue, a topic or a function. */
export function Resource({ arn, children }: { arn: string; children?: ComponentChildren }) {
  const kind = KINDS[arn.split(":")[2] ?? ""];
  return (
    <a class="chip" href={linkToArn(arn)} title={arn}>
      {kind && <span class="muted">{kind}</span>}
      {nameIn(arn).split(":")[0]}
      {children}
    </a>
  );
}

const MAX_RESOURCES = 8;

export function Resources({ arns, none = "–" }: { arns: Iterable<string>; none?: string }) {
  const all = [...arns];
  return (
    <span class="row wrap tight">
      {all.slice(0, MAX_RESOURCES).map((arn) => (
        <Resource arn={arn} />
      ))}
      {all.length > MAX_RESOURCES && <span class="muted">and {grouped(all.length - MAX_RESOURCES)} more</span>}
      {all.length === 0 && <span class="faint">{none}</span>}
    </span>
  );
}
