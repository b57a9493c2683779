import { useState } from "preact/hooks";
import { listMessages, payloadOf, type Attribute, type Message } from "../api/messages";
import type { Task, Verb } from "../bulk/task";
import { useLoad } from "../lib/async";
import { bytesIn, clipped, counted } from "../lib/format";
import { isShortcut } from "../lib/keyboard";
import { go, linkWith, nameIn } from "../lib/route";
import { Code } from "../ui/code";
import { Dialog } from "../ui/dialog";
import { Icon, IconButton } from "../ui/icon";
import { Empty, Pending } from "../ui/states";
import { Timeline } from "./timeline";

const ENVELOPES = {
  notification: "an SNS notification",
  "sns-event": "an SNS event",
  "destination-record": "a function's failure record",
};

const BYTES_SHOWN = 256;
const CHARACTERS_SHOWN = 4096;

interface Props {
  queue: string;
  messageRef: string;
  /** The page of messages behind the drawer. */
  neighbours: Message[];
  begin: (task: Task) => void;
}

export function MessageDrawer({ queue, messageRef, neighbours, begin }: Props) {
  const loaded = useLoad(messageRef, (signal) => listMessages(queue, { Ref: messageRef }, signal));
  const index = neighbours.findIndex(({ Ref }) => Ref === messageRef);
  const message = loaded.value ? loaded.value.Messages?.[0] : neighbours[index];
  const show = (other?: Message) => other && (() => go(linkWith({ ref: other.Ref }), { replace: true }));
  const steps: Record<string, (() => void) | undefined> = {
    k: show(neighbours[index - 1]),
    j: show(neighbours[index + 1]),
  };
  return (
    <Dialog
      drawer
      title="Message"
      onClose={() => go(linkWith({ ref: "" }), { replace: true })}
      onKeyDown={(event) => isShortcut(event) && steps[event.key]?.()}
      tools={
        <>
          <IconButton icon="up" label="Previous message" onClick={steps.k} />
          <IconButton icon="down" label="Next message" onClick={steps.j} />
        </>
      }
    >
      {message ? (
        <Details
          key={message.Ref}
          message={message}
          act={(verb) => begin({ verb, filter: {}, chosen: [message], sample: message })}
        />
      ) : loaded.value ? (
        <Empty title="This message has left the queue">
          <p>It was redriven or deleted, or it expired.</p>
        </Empty>
      ) : (
        <Pending loaded={loaded} what="the message" />
      )}
    </Dialog>
  );
}

function Details({ message, act }: { message: Message; act: (verb: Verb) => void }) {
  const [raw, setRaw] = useState(false);
  const envelopes = (message.Envelopes ?? []).map(
    ({ Kind, Sender }) => ENVELOPES[Kind] + (Sender ? ` from ${nameIn(Sender)}` : ""),
  );
  const { MessageGroupId, MessageDeduplicationId } = message.Attributes;
  const facts = {
    "Message id": message.MessageId,
    State: message.State,
    Size: counted(bytesIn(message.Body), "byte"),
    Group: MessageGroupId,
    "Deduplication id": MessageDeduplicationId,
  };
  return (
    <>
      <div class="row wrap">
        <button class="primary" onClick={() => act("redrive")}>
          <Icon name="redrive" /> Redrive
        </button>
        <button onClick={() => act("edit")}>
          <Icon name="edit" /> Edit and redrive
        </button>
        <button onClick={() => act("download")}>
          <Icon name="download" /> Download
        </button>
        <button class="danger" onClick={() => act("discard")}>
          <Icon name="trash" /> Discard
        </button>
      </div>
      <section class="stack tight">
        <div class="row spread">
          <h3>Body</h3>
          <label class="row tight muted">
            <input type="checkbox" checked={raw} onChange={() => setRaw(!raw)} /> Exactly as stored
          </label>
        </div>
        {!raw && envelopes.length > 0 && <p class="muted">Taken out of {envelopes.join(", then ")}.</p>}
        <Code label="Body" text={raw ? message.Body : payloadOf(message)} raw={raw} />
      </section>
      <section class="stack tight" aria-label="Timeline">
        <h3>Timeline</h3>
        <Timeline message={message} />
      </section>
      <section class="stack tight" aria-label="Attributes">
        <h3>Attributes</h3>
        <dl class="facts">
          {Object.entries(message.MessageAttributes ?? {}).map(([name, attribute]) => (
            <>
              <dt class="mono">{name}</dt>
              <dd>
                <span class="badge">{attribute.DataType}</span> <span class="mono">{valueOf(attribute)}</span>
              </dd>
            </>
          ))}
          {Object.entries(facts).map(
            ([name, value]) =>
              value && (
                <>
                  <dt>{name}</dt>
                  <dd>{value}</dd>
                </>
              ),
          )}
        </dl>
      </section>
    </>
  );
}

function valueOf({ StringValue = "", BinaryValue }: Attribute): string {
  if (BinaryValue === undefined) return clipped(StringValue, CHARACTERS_SHOWN);
  const bytes = atob(BinaryValue);
  const hex = [...bytes.slice(0, BYTES_SHOWN)].map((byte) => byte.charCodeAt(0).toString(16).padStart(2, "0"));
  return `${hex.join(" ")}${bytes.length > BYTES_SHOWN ? " …" : ""} (${counted(bytes.length, "byte")})`;
}
