import type { Cause, Summary } from "../api/messages";
import { now } from "../api/queues";
import type { Loaded } from "../lib/async";
import { counted, DAY, grouped, span } from "../lib/format";
import { linkWith } from "../lib/route";
import { Pending } from "../ui/states";
import { When } from "../ui/values";
import { DeathChart } from "./death-chart";

const KINDS = { error: "Error", payload: "Inferred from content", unexplained: "Unexplained" };
const SOURCES_SHOWN = 3;

interface Props {
  summary: Loaded<Summary | undefined>;
  depth: number;
  /** Whether the summary is made again whenever the depth changes. */
  follows: boolean;
  where?: string;
}

export function Causes({ summary, depth, follows, where }: Props) {
  const { total = 0, causes = [], timeline } = summary.value ?? {};
  const expires = Math.min(...causes.map((cause) => cause.expires ?? Infinity));
  return (
    <div class="insight">
      <section class="card" aria-label="Causes">
        <header>
          <h2>Why they failed</h2>
          {summary.value && !summary.busy && (summary.error || (!follows && total !== depth)) ? (
            <button class="small" onClick={summary.reload} title={summary.error}>
              Out of date. Count again
            </button>
          ) : (
            <span class="muted">{summary.busy ? "Counting…" : "Pick a cause to see, fix or redrive its messages"}</span>
          )}
        </header>
        {summary.value ? (
          <ul class="causes">
            {causes.map((cause) => (
              <CauseRow key={cause.where} cause={cause} total={total} picked={cause.where === where} />
            ))}
          </ul>
        ) : (
          <Pending loaded={summary} what={`the causes of ${counted(depth, "dead letter")}`} />
        )}
      </section>
      <section class="card" aria-label="Deaths over time">
        <header>
          <h2>When they died</h2>
          {timeline && <span class="muted">per {span(timeline.step)}</span>}
        </header>
        {timeline ? <DeathChart timeline={timeline} /> : <div class="chart" />}
        {Number.isFinite(expires) && (
          <p class={expires - now() < DAY ? "expiry bad" : "expiry muted"}>
            Retention deletes the first of them <When time={expires} />.
          </p>
        )}
      </section>
    </div>
  );
}

function CauseRow({ cause, total, picked }: { cause: Cause; total: number; picked: boolean }) {
  const sources = cause.sources.flatMap(({ name }) => name ?? []);
  return (
    <li class={picked ? "picked" : undefined}>
      <div class="tally">
        <b>
          {!cause.exact && "~"}
          {grouped(cause.count)}
        </b>
        <span class="share" title={`${Math.round((100 * cause.count) / total)}%`}>
          <i style={{ width: `${(100 * cause.count) / total}%` }} />
        </span>
      </div>
      <div>
        <a class="row-link" href={linkWith({ where: picked ? "" : cause.where })} aria-current={picked || undefined}>
          {cause.label}
        </a>
        <p class="muted">
          {KINDS[cause.kind]}
          {sources.length > 0 && ` · from ${sources.slice(0, SOURCES_SHOWN).join(", ")}`}
          {sources.length > SOURCES_SHOWN && ` and ${sources.length - SOURCES_SHOWN} more`} · last{" "}
          <When time={cause.last} />
        </p>
      </div>
    </li>
  );
}
