import { link, route } from "../lib/route";
import { Count, Resource, Resources, Stat, When } from "../ui/values";
import type { QueueProps } from "./props";
import { Settings } from "./settings";
import { TestBench } from "./test-bench";
import { Triage } from "./triage";

const TABS = [
  { id: "", title: "Messages", Content: Triage },
  { id: "test", title: "Send and poll", Content: TestBench },
  { id: "settings", title: "Policies", Content: Settings },
] as const;

export function QueuePage(props: QueueProps) {
  const { queue, catalog } = props;
  const tab = TABS.find(({ id }) => id === route.value.params.tab) ?? TABS[0];
  const isDlq = queue.feeders.size > 0;
  const dlq = catalog.byArn.get(queue.DeadLetterTargetArn ?? "");
  return (
    <>
      <div class="heading">
        <div>
          <h1>{queue.Name}</h1>
          <div class="row wrap relations">
            {isDlq && (
              <>
                <span class="muted">Takes the dead letters of</span>
                <Resources arns={queue.feeders} />
              </>
            )}
            {queue.DeadLetterTargetArn && (
              <>
                <span class="muted">Dead letters go to</span>
                <Resource arn={queue.DeadLetterTargetArn}>
                  <b class={dlq?.depth === 0 ? "muted" : "bad"}>{dlq ? <Count of={dlq.depth} /> : "missing"}</b>
                </Resource>
              </>
            )}
            {!isDlq && !queue.DeadLetterTargetArn && <span class="muted">No dead-letter queue</span>}
          </div>
        </div>
        <dl class="stats">
          <Stat label={isDlq ? "Dead letters" : "Waiting"} bad={isDlq && queue.Visible > 0}>
            <Count of={queue.Visible} />
          </Stat>
          <Stat label="In flight">
            <Count of={queue.InFlight} />
          </Stat>
          <Stat label="Delayed">
            <Count of={queue.Delayed} />
          </Stat>
          <Stat label="Oldest">
            <When time={queue.OldestAt} bare />
          </Stat>
        </dl>
      </div>
      <nav class="tabs" aria-label="Views of the queue">
        {TABS.map(({ id, title }) => (
          <a href={link({ name: queue.Name, params: { tab: id } })} aria-current={id === tab.id ? "page" : undefined}>
            {title}
          </a>
        ))}
      </nav>
      <tab.Content {...props} />
    </>
  );
}
