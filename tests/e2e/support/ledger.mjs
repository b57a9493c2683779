// Accounts for the messages that are to arrive in some queues, and collects them there.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { handlesOf, receiveCount } from "./queue.mjs";

const MOST_AWAITED = 200;

const digestOf = (body) => createHash("md5").update(body).digest("base64");

export class Ledger {
  acknowledged = 0;
  /** One worker for each queue. It fails on a message that is unknown, damaged, doubled or back from a delete. */
  collectors;
  #queues;
  #bodyOf;
  #bodies = 0;
  // By digest: the message's `id` and highest count of `receives` on arrival, and whether it is `deleted`.
  #entries = new Map();
  #awaited = new Set();

  /** `bodyOf(message, queue)` gives the body that was sent. */
  constructor(queues, bodyOf = ({ Body }) => Body) {
    this.#queues = queues;
    this.#bodyOf = bodyOf;
    this.collectors = queues.map((queue) => () => this.#collect(queue));
  }

  get isBehind() {
    return this.#awaited.size > MOST_AWAITED;
  }

  /** It starts with a number of its own. */
  newBody(text) {
    return `${this.#bodies++} ${text}`;
  }

  /** If `send` succeeds, each of `bodies` must arrive once. If it fails, each may. */
  async expect(bodies, send) {
    const entries = bodies.map((body) => ({ number: parseInt(body), receives: 0, deleted: false }));
    bodies.forEach((body, index) => this.#entries.set(digestOf(body), entries[index]));
    await send();
    this.acknowledged += bodies.length;
    for (const entry of entries) if (entry.receives === 0) this.#awaited.add(entry);
  }

  async #collect(queue) {
    const messages = await queue.receive({ WaitTimeSeconds: 1 });
    if (messages.length === 0) return;
    const entries = messages.map((message) => {
      const entry = this.#entries.get(digestOf(this.#bodyOf(message, queue)));
      assert.ok(entry, `${queue.name} has a message that was never sent: ${message.Body.slice(0, 100)}`);
      const name = `${entry.number} in ${queue.name}`;
      assert.ok(!entry.deleted, `${name} came after its delete`);
      assert.equal(message.MessageId, (entry.id ??= message.MessageId), `${name} is there twice`);
      assert.ok(receiveCount(message) > entry.receives, `${name} repeats a receive count`);
      entry.receives = receiveCount(message);
      this.#awaited.delete(entry);
      return entry;
    });
    const { Successful = [] } = await queue.call("deleteMessageBatch", { Entries: handlesOf(messages) });
    for (const { Id } of Successful) entries[Id].deleted = true;
  }

  /** All that was acknowledged has arrived and gone. */
  async assertSettled() {
    assert.ok(this.acknowledged > 0, `nothing was sent to ${this.#queues[0].name}`);
    const missing = [...this.#awaited].map((entry) => entry.number);
    assert.deepEqual(missing, [], `${this.#queues[0].name} lacks ${missing}`);
    for (const queue of this.#queues) await queue.assertDepth({});
  }
}
