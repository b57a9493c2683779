import { useState } from "preact/hooks";
import { lastErrorOf, listMessages, payloadOf, type Filter, type Message } from "../api/messages";
import { useLoad } from "../lib/async";
import { clipped, counted, grouped } from "../lib/format";
import { linkWith, nameIn } from "../lib/route";
import { Pager } from "../ui/pager";
import { Empty, Notice, Pending } from "../ui/states";
import { When } from "../ui/values";

const PAGE_MESSAGES = 50;
const PAGE_CHARACTERS = 4 << 20;
const PREVIEW_CHARACTERS = 240;

interface Filled {
  messages: Message[];
  skipped: number;
  next?: string;
}

/** Pages through a listing. A filter can take many calls to fill a page, and what it finds shows meanwhile. */
export function useMessagePages(queue: string, filter: Filter, version: string) {
  const scope = JSON.stringify(filter);
  const [trail, setTrail] = useState({ scope, starts: [] as { token?: string; offset: number }[] });
  const starts = trail.scope === scope ? trail.starts : [];
  const { token, offset = 0 } = starts.at(-1) ?? {};

  const loaded = useLoad<Filled>(
    `${scope} ${token}`,
    async (signal, show) => {
      let filled: Filled = { messages: [], skipped: 0, next: token };
      for (;;) {
        const MaxResults = PAGE_MESSAGES - filled.messages.length;
        const page = await listMessages(queue, { ...filter, MaxResults, NextToken: filled.next }, signal);
        const messages = [...filled.messages, ...(page.Messages ?? [])];
        filled = { messages, skipped: filled.skipped + (page.Skipped ?? 0), next: page.NextToken };
        const characters = messages.reduce((sum, message) => sum + message.Body.length, 0);
        if (!filled.next || messages.length === PAGE_MESSAGES || characters > PAGE_CHARACTERS) return filled;
        show(filled);
      }
    },
    { version },
  );

  const { messages = [], next } = loaded.value ?? {};
  const forward = () => setTrail({ scope, starts: [...starts, { token: next, offset: offset + messages.length }] });
  return {
    loaded,
    offset,
    previous: starts.length > 0 ? () => setTrail({ scope, starts: starts.slice(0, -1) }) : undefined,
    next: next && !loaded.busy ? forward : undefined,
  };
}

interface Props {
  pages: ReturnType<typeof useMessagePages>;
  isDlq: boolean;
  selected: Message[];
  select: (messages: Message[]) => void;
}

export function MessageTable({ pages: { loaded, offset, previous, next }, isDlq, selected, select }: Props) {
  if (!loaded.value) return <Pending loaded={loaded} what="the messages" />;
  const { messages, skipped } = loaded.value;
  const searching = loaded.busy && skipped > 0 && `Looked at ${counted(skipped + messages.length, "message")}…`;
  const refs = new Set(selected.map((message) => message.Ref));
  const checkbox = (label: string, some: Message[]) => {
    const checked = some.every(({ Ref }) => refs.has(Ref));
    const rest = () => selected.filter((message) => !some.some(({ Ref }) => Ref === message.Ref));
    return (
      <input
        type="checkbox"
        aria-label={label}
        checked={checked}
        onChange={() => select(checked ? rest() : [...rest(), ...some])}
      />
    );
  };
  const range = messages.length > 0 ? `${grouped(offset + 1)}–${grouped(offset + messages.length)}, oldest first` : "";

  return (
    <>
      {loaded.error && <Notice tone="bad">{loaded.error}</Notice>}
      {messages.length === 0 ? (
        <Empty icon="search" title={searching || (previous ? "No more messages" : "No message matches")} />
      ) : (
        <table class="messages">
          <thead>
            <tr>
              <th class="check">{checkbox("Select this page", messages)}</th>
              <th>Message</th>
              <th class="wide origin">{isDlq ? "From" : "State"}</th>
              <th class="number wide">Receives</th>
              <th class="number">{isDlq ? "Died" : "Sent"}</th>
            </tr>
          </thead>
          <tbody>
            {messages.map((message) => (
              <tr key={message.Ref} class={refs.has(message.Ref) ? "picked" : undefined}>
                <td class="check">{checkbox(`Select ${message.MessageId}`, [message])}</td>
                <td>
                  <a class="row-link clip mono" href={linkWith({ ref: message.Ref })}>
                    {clipped(payloadOf(message), PREVIEW_CHARACTERS).trim() || message.MessageId}
                  </a>
                  <p class="clip error">{lastErrorOf(message)?.slice(0, PREVIEW_CHARACTERS)}</p>
                </td>
                <td class="wide clip">
                  {isDlq ? nameIn(message.Death?.SourceArn ?? "").split(":")[0] : message.State}
                </td>
                <td class="number wide">{message.Attributes.ApproximateReceiveCount ?? 0}</td>
                <td class="number muted">
                  <When time={message.Death?.DiedAt ?? Number(message.Attributes.SentTimestamp)} />
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {(messages.length > 0 || previous) && <Pager label={searching || range} previous={previous} next={next} />}
    </>
  );
}
