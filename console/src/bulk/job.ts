// Feeds a task's messages to the server's actions, a batch at a time.
import { MAX_ENTRIES, pagesOf, payloadOf, type Message } from "../api/messages";
import { isFifo } from "../api/queues";
import { nixie } from "../api/request";
import { sleep } from "../lib/async";
import { messageOf } from "../lib/format";
import type { Plan, Task } from "./task";

const BATCHES_A_SECOND = 10;
const BATCH_CHARACTERS = 1 << 20;

interface Reply {
  Moved?: number;
  Discarded?: number;
  Failed?: { Code: string; Message: string }[];
}

/**
 * The Refs of a task's messages, in the queue's order. A job touches no others, so the count that the user confirms is
 * not exceeded if more messages arrive.
 */
export async function gather(queue: string, task: Task, signal: AbortSignal, counted: (count: number) => void) {
  if (task.chosen) return inQueueOrder(task.chosen).map(({ Ref }) => Ref);
  const refs: string[] = [];
  for await (const page of pagesOf(queue, { ...task.filter, RefsOnly: true }, signal)) {
    refs.push(...page.map(({ Ref }) => Ref));
    counted(refs.length);
  }
  return refs;
}

function inQueueOrder(messages: Message[]): Message[] {
  const place = (message: Message) => BigInt(message.Attributes.SequenceNumber ?? 0);
  return [...messages].sort((a, b) => Number(place(a) - place(b)));
}

/** Short enough, even with new payloads, for the server's limit on a request. */
function* batchesOf(messages: Message[], size: number): Generator<Message[]> {
  let batch: Message[] = [];
  let characters = 0;
  for (const message of messages) {
    if (batch.length === size || (batch.length > 0 && characters + message.Body.length > BATCH_CHARACTERS)) {
      yield batch;
      [batch, characters] = [[], 0];
    }
    batch.push(message);
    characters += message.Body.length;
  }
  if (batch.length > 0) yield batch;
}

/** A line of `dlq show`. */
function recordOf(message: Message): string {
  const { MessageId, Ref, MD5OfBody, Body, Attributes, MessageAttributes, ExpiresAt, Redrives, Death } = message;
  const content = { MessageId, ReceiptHandle: Ref, MD5OfBody, Body, Attributes, MessageAttributes, ExpiresAt };
  return JSON.stringify({ ...content, Redrives: Redrives || undefined, Death, skipped: false }) + "\n";
}

export class Job {
  done = 0;
  /** Messages that left the queue by other means, or by a call whose reply was lost. */
  gone = 0;
  /** How many messages failed and stayed, by reason. */
  readonly failures = new Map<string, number>();
  /** A download's lines. */
  readonly file: Blob[] = [];
  readonly pending: Set<string>;

  constructor(
    private readonly queue: string,
    private readonly task: Task,
    private readonly plan: Plan,
    refs: string[],
  ) {
    this.pending = new Set(refs);
  }

  /** Whether later messages must stay, lest they overtake one of their FIFO group that failed. */
  get isBlocked(): boolean {
    return this.failures.size > 0 && this.task.verb !== "discard" && isFifo(this.queue);
  }

  /** Carries on from where the last run ended. `signal` stops it between calls, so that the counts stay true. */
  async run(signal: AbortSignal, progressed: () => void): Promise<void> {
    const { rate } = this.plan;
    const size = rate > 0 ? Math.min(MAX_ENTRIES, Math.ceil(rate / BATCHES_A_SECOND)) : MAX_ENTRIES;
    let due = 0;
    for await (const page of this.pages()) {
      const wanted = page.filter(({ Ref }) => this.pending.has(Ref));
      for (const batch of batchesOf(wanted, size)) {
        if (due > performance.now()) await sleep(due - performance.now(), signal);
        if (signal.aborted) return;
        if (rate > 0) due = performance.now() + (1000 * batch.length) / rate;
        await this.send(batch);
        progressed();
        if (this.isBlocked) return;
      }
      if (signal.aborted || this.pending.size === 0) return;
    }
    this.gone += this.pending.size;
    this.pending.clear();
  }

  /** Unless the task reads their content, the messages have a Ref and an empty body. */
  private pages(): Iterable<Message[]> | AsyncIterable<Message[]> {
    if (this.task.chosen) return [inQueueOrder(this.task.chosen)];
    if (this.plan.edit || this.task.verb === "download") return pagesOf(this.queue, this.task.filter);
    return [[...this.pending].map((Ref) => ({ Ref, Body: "" }) as Message)];
  }

  private async send(batch: Message[]): Promise<void> {
    const QueueUrl = this.queue;
    if (this.task.verb === "download") {
      this.file.push(new Blob(batch.map(recordOf)));
      this.settle(batch, { Moved: batch.length });
    } else if (this.task.verb === "discard") {
      this.settle(batch, await nixie<Reply>("DiscardMessages", { QueueUrl, Refs: batch.map(({ Ref }) => Ref) }));
    } else {
      const Entries = this.entriesOf(batch);
      const input = { QueueUrl, DestinationArn: this.plan.destinationArn, Entries };
      if (Entries.length > 0) this.settle(Entries, await nixie<Reply>("RedriveMessages", input));
    }
  }

  private entriesOf(batch: Message[]) {
    const entries = [];
    for (const message of batch) {
      try {
        entries.push({ Ref: message.Ref, Payload: this.plan.edit?.apply(payloadOf(message)) });
      } catch (error) {
        this.settle([message], { Failed: [{ Code: "", Message: messageOf(error) }] });
        if (this.isBlocked) break;
      }
    }
    return entries;
  }

  private settle(batch: { Ref: string }[], { Moved = 0, Discarded = 0, Failed = [] }: Reply): void {
    for (const { Ref } of batch) this.pending.delete(Ref);
    this.done += Moved + Discarded;
    for (const { Code, Message } of Failed) {
      if (Code === "StaleSelection") this.gone++;
      else this.failures.set(Message, (this.failures.get(Message) ?? 0) + 1);
    }
  }
}
