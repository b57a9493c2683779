import { useState } from "preact/hooks";
import type { Alarm, Sample } from "../api/alarms";
import type { Catalog, Queue } from "../api/queues";
import type { Loaded } from "../lib/async";
import { counted, grouped, mentions } from "../lib/format";
import { link, nameIn, route } from "../lib/route";
import { FiringAlarms } from "../services/alarms";
import { Search } from "../ui/form";
import { Icon } from "../ui/icon";
import { usePage } from "../ui/pager";
import { Empty } from "../ui/states";
import { Count, Resource, Resources, Stat, When } from "../ui/values";
import { CreateQueue } from "./create-queue";
import { Sparkline, useTrends } from "./trends";

interface Props {
  catalog: Catalog;
  firing: Loaded<Alarm[]>;
  regions: string[];
  changed: () => void;
}

export function Overview({ catalog, firing, regions, changed }: Props) {
  const [creating, setCreating] = useState(false);
  const { q } = route.value.params;
  const found = catalog.queues
    .filter((queue) => mentions(queue.Name, q) || [...queue.feeders].some((arn) => mentions(nameIn(arn), q)))
    .sort((a, b) => b.depth - a.depth);
  const dlqs = usePage(
    found.filter((queue) => queue.feeders.size > 0),
    8,
    q,
  );
  const others = usePage(
    found.filter((queue) => queue.feeders.size === 0),
    40,
    q,
  );
  const trendOf = useTrends([...dlqs.shown, ...others.shown]);
  const create = (
    <button class="primary" onClick={() => setCreating(true)}>
      <Icon name="plus" /> Create queue
    </button>
  );

  return (
    <>
      <FiringAlarms firing={firing} />
      <div class="heading">
        <div>
          <h1>Queues</h1>
          <p class="muted">{headline(catalog.queues)}</p>
        </div>
        <Search label="Search queues" />
        {create}
      </div>
      {catalog.queues.length === 0 && <NoQueues regions={regions} />}
      {catalog.queues.length > 0 && found.length === 0 && <Empty icon="search" title={`No queue matches “${q}”`} />}
      {dlqs.shown.length > 0 && (
        <section aria-label="Dead-letter queues">
          <h2>Dead-letter queues</h2>
          <ul class="dlqs">
            {dlqs.shown.map((queue) => (
              <DeadLetterCard key={queue.Arn} queue={queue} trend={trendOf(queue)} />
            ))}
          </ul>
          {dlqs.pager}
        </section>
      )}
      {others.shown.length > 0 && (
        <section aria-label="Work queues">
          <h2>Work queues</h2>
          <QueueTable queues={others.shown} trendOf={trendOf} />
          {others.pager}
        </section>
      )}
      {creating && <CreateQueue catalog={catalog} created={changed} onClose={() => setCreating(false)} />}
    </>
  );
}

function headline(queues: Queue[]): string {
  const troubled = queues.filter((queue) => queue.feeders.size > 0 && queue.depth > 0);
  const letters = troubled.reduce((sum, queue) => sum + queue.depth, 0);
  return letters === 0
    ? `${counted(queues.length, "queue")}, and no dead letters`
    : `${counted(letters, "dead letter")} in ${grouped(troubled.length)} of ${counted(queues.length, "queue")}`;
}

function NoQueues({ regions }: { regions: string[] }) {
  return (
    <div class="card">
      <Empty title={`No queues in ${route.value.region} yet`}>
        <p>Create one here or with any AWS client. To try out an incident, start the server with --demo.</p>
        {regions.map((region) => (
          <a href={link({ region })}>See the queues in {region}</a>
        ))}
      </Empty>
    </div>
  );
}

function DeadLetterCard({ queue, trend }: { queue: Queue; trend: Sample[] }) {
  const troubled = queue.depth > 0;
  return (
    <li class={troubled ? "card troubled" : "card"}>
      <div class="row spread">
        <a class="row-link title" href={link({ name: queue.Name })}>
          {queue.Name}
        </a>
        {troubled ? (
          <span class="cue" aria-hidden="true">
            See why <Icon name="arrow" />
          </span>
        ) : (
          <span class="badge good">Clear</span>
        )}
      </div>
      <div class="row spread">
        <dl class="stats">
          <Stat label="Dead letters" bad={troubled}>
            <Count of={queue.depth} />
          </Stat>
          <Stat label="Oldest">
            <When time={queue.OldestAt} bare />
          </Stat>
        </dl>
        <Sparkline samples={trend} />
      </div>
      <div class="row fed-by">
        <span class="muted">Fed by</span>
        <Resources arns={queue.feeders} />
      </div>
    </li>
  );
}

function QueueTable({ queues, trendOf }: { queues: Queue[]; trendOf: (queue: Queue) => Sample[] }) {
  return (
    <table class="card">
      <thead>
        <tr>
          <th>Name</th>
          <th class="number">Waiting</th>
          <th class="number wide">In flight</th>
          <th class="number wide">Delayed</th>
          <th class="number">Oldest</th>
          <th class="wide">Trend</th>
          <th class="wide">Dead letters go to</th>
        </tr>
      </thead>
      <tbody>
        {queues.map((queue) => (
          <tr key={queue.Arn}>
            <td>
              <a class="row-link" href={link({ name: queue.Name })}>
                {queue.Name}
              </a>
            </td>
            <td class="number">
              <Count of={queue.Visible} />
            </td>
            <td class="number wide">
              <Count of={queue.InFlight} />
            </td>
            <td class="number wide">
              <Count of={queue.Delayed} />
            </td>
            <td class="number">
              <When time={queue.OldestAt} bare />
            </td>
            <td class="wide">
              <Sparkline samples={trendOf(queue)} />
            </td>
            <td class="wide">
              {queue.DeadLetterTargetArn ? (
                <span class="row wrap tight">
                  <Resource arn={queue.DeadLetterTargetArn} />
                  <span class="muted">after {counted(queue.MaxReceiveCount ?? 0, "receive")}</span>
                </span>
              ) : (
                <span class="faint">No dead-letter queue</span>
              )}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
