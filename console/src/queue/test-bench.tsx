import { useState } from "preact/hooks";
import type { Message } from "../api/messages";
import { isFifo } from "../api/queues";
import { sqs } from "../api/request";
import { useAction } from "../lib/async";
import { clipped } from "../lib/format";
import { Field, Form, type FormValue } from "../ui/form";
import { Outcome } from "../ui/states";
import type { QueueProps } from "./props";

export function TestBench(props: QueueProps) {
  return (
    <div class="columns">
      <Send {...props} />
      <Poll {...props} />
    </div>
  );
}

function Send({ queue, changed }: QueueProps) {
  const [body, setBody] = useState('{"hello": "world"}');
  const action = useAction();
  const fifo = isFifo(queue.Name);

  async function send(value: FormValue) {
    const MessageDeduplicationId = crypto.getRandomValues(new Uint32Array(4)).join("-");
    const order = fifo && { MessageGroupId: value("group"), MessageDeduplicationId };
    const sent = await sqs<{ MessageId: string }>("SendMessage", { QueueUrl: queue.Name, MessageBody: body, ...order });
    changed();
    return `Sent ${sent.MessageId}`;
  }

  return (
    <section class="card padded" aria-label="Send a test message">
      <Form onSubmit={(value) => action.run(() => send(value))}>
        <h2>Send a test message</h2>
        <textarea
          aria-label="Body"
          rows={7}
          required
          spellcheck={false}
          value={body}
          onInput={(event) => setBody(event.currentTarget.value)}
        />
        {fifo && <Field label="Message group" name="group" required defaultValue="test" />}
        <button class="primary start">Send</button>
        <Outcome of={action} />
      </Form>
    </section>
  );
}

type Received = Pick<Message, "MessageId" | "Body" | "Attributes"> & { ReceiptHandle: string };

const POLLS_KEPT = 10;

function Poll({ queue, changed }: QueueProps) {
  const [polls, setPolls] = useState<{ number: number; messages: Received[] }[]>([]);
  const [deleted, setDeleted] = useState<string[]>([]);
  const action = useAction();
  const QueueUrl = queue.Name;

  async function poll(value: FormValue) {
    const { Messages = [] } = await sqs<{ Messages?: Received[] }>("ReceiveMessage", {
      QueueUrl,
      MaxNumberOfMessages: 10,
      VisibilityTimeout: Number(value("hide")),
      WaitTimeSeconds: 0,
      MessageSystemAttributeNames: ["ApproximateReceiveCount"],
    });
    setPolls([{ number: (polls[0]?.number ?? 0) + 1, messages: Messages }, ...polls].slice(0, POLLS_KEPT));
    changed();
  }

  async function remove({ MessageId, ReceiptHandle }: Received) {
    await sqs("DeleteMessage", { QueueUrl, ReceiptHandle });
    setDeleted([...deleted, MessageId]);
    changed();
  }

  return (
    <section class="card padded" aria-label="Poll">
      <Form onSubmit={(value) => action.run(() => poll(value))}>
        <h2>Poll, as a consumer would</h2>
        <p class="muted">
          Each poll raises a message's receive count.{" "}
          {queue.MaxReceiveCount &&
            `Once that is ${queue.MaxReceiveCount}, the next poll moves it to the dead-letter queue. `}
          The Messages tab looks without touching.
        </p>
        <div class="row end">
          <Field
            label="Hide what it gets for (seconds)"
            name="hide"
            type="number"
            required
            min={0}
            max={43_200}
            defaultValue="0"
          />
          <button class="primary">Poll</button>
        </div>
        <Outcome of={action} />
        <ol class="polls">
          {polls.map(({ number, messages }, age) => (
            <li key={number} aria-label={`Poll ${number}`}>
              <b>Poll {number}</b>
              {messages.length === 0 && <p class="muted">No messages</p>}
              {messages.map((message) => (
                <div class="row">
                  <span class="badge">Receive count {message.Attributes.ApproximateReceiveCount}</span>
                  <span class="mono clip">{clipped(message.Body, 200)}</span>
                  {deleted.includes(message.MessageId) ? (
                    <span class="muted">Deleted</span>
                  ) : (
                    age === 0 && (
                      <button type="button" class="small" onClick={() => action.run(() => remove(message))}>
                        Delete
                      </button>
                    )
                  )}
                </div>
              ))}
            </li>
          ))}
        </ol>
      </Form>
    </section>
  );
}
