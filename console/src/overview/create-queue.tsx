import { useState } from "preact/hooks";
import { isFifo, type Catalog } from "../api/queues";
import { sqs } from "../api/request";
import { useAction } from "../lib/async";
import { go, link } from "../lib/route";
import { Dialog } from "../ui/dialog";
import { Field, Form, type FormValue } from "../ui/form";
import { Outcome } from "../ui/states";

const FOURTEEN_DAYS = "1209600";

const dlqNameFor = (name: string) => name && name.replace(/(\.fifo)?$/, "-dlq$1");

function createQueue(QueueName: string, attributes: Record<string, string>) {
  return sqs("CreateQueue", {
    QueueName,
    Attributes: { ...attributes, ...(isFifo(QueueName) && { FifoQueue: "true" }) },
  });
}

export function CreateQueue(props: { catalog: Catalog; created: () => void; onClose: () => void }) {
  const [name, setName] = useState("");
  const [chosenDlq, setChosenDlq] = useState<string>();
  const action = useAction();
  const dlq = chosenDlq?.trim() ?? dlqNameFor(name.trim());
  const names = props.catalog.queues.map((queue) => queue.Name);

  async function create(value: FormValue) {
    const source = value("name");
    if (names.includes(source)) throw new Error(`There is already a queue named ${source}.`);
    if (dlq === source) throw new Error("A queue cannot be its own dead-letter queue.");
    if (dlq && isFifo(dlq) !== isFifo(source)) throw new Error("Both names must end in .fifo, or neither.");
    const attributes: Record<string, string> = {};
    if (dlq) {
      if (!names.includes(dlq)) await createQueue(dlq, { MessageRetentionPeriod: FOURTEEN_DAYS });
      const input = { QueueUrl: dlq, AttributeNames: ["QueueArn"] };
      const { Attributes } = await sqs<{ Attributes: { QueueArn: string } }>("GetQueueAttributes", input);
      const policy = { deadLetterTargetArn: Attributes.QueueArn, maxReceiveCount: Number(value("receives")) };
      attributes.RedrivePolicy = JSON.stringify(policy);
    }
    await createQueue(source, attributes);
    props.created();
    go(link({ name: source, params: { tab: "test" } }));
  }

  return (
    <Dialog title="Create a queue" onClose={props.onClose}>
      <Form onSubmit={(value) => action.run(() => create(value))}>
        <Field
          label="Name"
          name="name"
          hint="Letters, digits, - and _. End it in .fifo to keep messages in order."
          required
          autofocus
          pattern="\s*[\w.\-]{1,80}\s*"
          value={name}
          onInput={(event) => setName(event.currentTarget.value)}
        />
        <Field
          label="Dead-letter queue"
          hint="If it is new, it is created and keeps messages for 14 days. Leave it empty to have none."
          choices={names}
          value={chosenDlq ?? dlq}
          onInput={(event) => setChosenDlq(event.currentTarget.value)}
        />
        <Field
          label="Receives before a message goes there"
          name="receives"
          type="number"
          required
          min={1}
          max={1000}
          defaultValue="5"
        />
        <Outcome of={action} />
        <footer>
          <button class="primary" disabled={action.busy}>
            Create
          </button>
        </footer>
      </Form>
    </Dialog>
  );
}
