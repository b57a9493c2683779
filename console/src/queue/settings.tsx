import type { ComponentChildren } from "preact";
import { arnBeside } from "../api/queues";
import { sqs } from "../api/request";
import { useAction, useLoad } from "../lib/async";
import { span } from "../lib/format";
import { nameIn } from "../lib/route";
import { Field, Form, type FormValue } from "../ui/form";
import { Outcome, Pending } from "../ui/states";
import type { QueueProps } from "./props";

type Values = Record<string, string | undefined>;

/** Policies that are a tag like `base=1s cap=5m`, with an example of each term. */
const TAG_POLICIES: { tag: string; title: string; about: string; terms: Record<string, string> }[] = [
  {
    tag: "nixie:retry",
    title: "Retry",
    about:
      "A message that was received and not deleted waits before its next delivery. The longest wait doubles each time.",
    terms: { base: "1s", cap: "5m" },
  },
  {
    tag: "nixie:replay",
    title: "Replay",
    about:
      "Dead letters in this queue go home by themselves after a wait. After the last attempt they stay for a person.",
    terms: { base: "30s", cap: "15m", attempts: "3" },
  },
];

const TERM_LABELS: Values = { base: "First wait, at most", cap: "Longest wait", attempts: "Attempts" };

export function Settings({ queue, catalog, changed }: QueueProps) {
  const QueueUrl = queue.Name;
  const loaded = useLoad("settings", async (signal) => ({
    ...(await sqs<{ Attributes: Values }>("GetQueueAttributes", { QueueUrl, AttributeNames: ["All"] }, signal)),
    ...(await sqs<{ Tags?: Values }>("ListQueueTags", { QueueUrl }, signal)),
  }));
  if (!loaded.value) return <Pending loaded={loaded} what="the policies" />;
  const { Attributes, Tags = {} } = loaded.value;

  async function change(action: string, input: object) {
    await sqs(action, { QueueUrl, ...input });
    loaded.reload();
    changed();
  }
  const set = (Attributes: Values) => change("SetQueueAttributes", { Attributes });

  function saveRedrive(value: FormValue) {
    const name = value("dlq");
    const policy = { deadLetterTargetArn: arnBeside(queue, name), maxReceiveCount: Number(value("receives")) };
    return set({ RedrivePolicy: JSON.stringify(policy) });
  }

  return (
    <div class="columns">
      <Policy
        title="Redrive"
        about="A message that has been received this often without being deleted moves to the dead-letter queue."
        isOn={Attributes.RedrivePolicy !== undefined}
        save={saveRedrive}
        turnOff={() => set({ RedrivePolicy: "" })}
      >
        <Field
          label="Dead-letter queue"
          name="dlq"
          required
          choices={catalog.queues.map(({ Name }) => Name)}
          defaultValue={nameIn(queue.DeadLetterTargetArn ?? "")}
        />
        <Field
          label="Receives"
          name="receives"
          type="number"
          required
          min={1}
          max={1000}
          defaultValue={`${queue.MaxReceiveCount ?? 5}`}
        />
      </Policy>
      <Policy
        title="Timing"
        about={`How long a received message is hidden from other consumers, and how long a new one waits before its first delivery. This queue keeps a message for ${span(Number(Attributes.MessageRetentionPeriod) * 1000)}.`}
        save={(value) => set({ VisibilityTimeout: value("visibility"), DelaySeconds: value("delay") })}
      >
        <Field
          label="Visibility timeout (seconds)"
          name="visibility"
          type="number"
          required
          defaultValue={Attributes.VisibilityTimeout}
        />
        <Field label="Delay (seconds)" name="delay" type="number" required defaultValue={Attributes.DelaySeconds} />
      </Policy>
      {TAG_POLICIES.map(({ tag, terms, ...texts }) => (
        <Policy
          {...texts}
          isOn={tag in Tags}
          save={(value) => {
            const text = Object.keys(terms).map((term) => `${term}=${value(term).replaceAll(" ", "")}`);
            return change("TagQueue", { Tags: { [tag]: text.join(" ") } });
          }}
          turnOff={() => change("UntagQueue", { TagKeys: [tag] })}
        >
          {Object.entries(terms).map(([term, example]) => (
            <Field
              label={TERM_LABELS[term] ?? term}
              name={term}
              required
              defaultValue={new RegExp(`${term}=(\\S+)`).exec(Tags[tag] ?? "")?.[1] ?? example}
            />
          ))}
        </Policy>
      ))}
    </div>
  );
}

interface PolicyProps {
  title: string;
  about: string;
  /** Absent for settings that cannot be turned off. */
  isOn?: boolean;
  save: (value: FormValue) => Promise<void>;
  turnOff?: () => Promise<void>;
  children: ComponentChildren;
}

function Policy({ title, about, isOn, save, turnOff, children }: PolicyProps) {
  const action = useAction();
  return (
    <section class="card padded" aria-label={title}>
      <Form onSubmit={(value) => action.run(() => save(value).then(() => "Saved."))}>
        <div class="row">
          <h2>{title}</h2>
          {isOn !== undefined && <span class={isOn ? "badge good" : "badge"}>{isOn ? "On" : "Off"}</span>}
        </div>
        <p class="muted">{about}</p>
        <div class="fields">{children}</div>
        <div class="row">
          <button>{isOn === false ? "Turn on" : "Save"}</button>
          {isOn && turnOff && (
            <button type="button" onClick={() => action.run(turnOff)}>
              Turn off
            </button>
          )}
        </div>
        <Outcome of={action} />
      </Form>
    </section>
  );
}
