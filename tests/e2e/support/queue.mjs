// Shorthand for the SQS calls that most tests make.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { jsonCall } from "./http.mjs";
import { ACCOUNT, REGION } from "./processes.mjs";
import { eventually } from "./wait.mjs";

export const MIB = 1024 * 1024;
export const DAY = 86_400;

export const range = (count) => [...Array(count).keys()];
export const numbered = (count, prefix = "m") => range(count).map((n) => `${prefix}${n}`);
export const chunks = (items, size) =>
  range(Math.ceil(items.length / size)).map((n) => items.slice(n * size, (n + 1) * size));
export const bodiesOf = (messages) => messages.map((message) => message.Body);
export const refsOf = (messages) => messages.map((message) => message.Ref);
export const receiveCount = (message) => Number(message.Attributes.ApproximateReceiveCount);
export const text = (value) => ({ DataType: "String", StringValue: value });
export const binary = (...bytes) => ({ DataType: "Binary", BinaryValue: Uint8Array.from(bytes) });
export const arnOf = (name) => `arn:aws:sqs:${REGION}:${ACCOUNT}:${name}`;
export const redrivePolicy = (deadLetterTargetArn, maxReceiveCount) =>
  JSON.stringify({ deadLetterTargetArn, maxReceiveCount });
export const withIds = (entries) => entries.map((entry, index) => ({ Id: `${index}`, ...entry }));
export const handlesOf = (messages, extra) =>
  withIds(messages.map(({ ReceiptHandle }) => ({ ReceiptHandle, ...extra })));

/** Asserts that two lists of strings hold the same items, equally often, in any order. */
export function assertSameItems(actual, expected) {
  assert.deepEqual([...actual].sort(), [...expected].sort());
}

/** The two queue types, for tests that hold for both. */
export const TYPES = [
  { type: "standard", suffix: "" },
  { type: "FIFO", suffix: ".fifo" },
];

const asStrings = (values) => Object.fromEntries(Object.entries(values).map(([name, value]) => [name, `${value}`]));

/** A queue of a test server. It stays usable through the server's restarts. */
export class Queue {
  constructor(server, name, url) {
    Object.assign(this, { server, name, url, arn: arnOf(name), fifo: name.endsWith(".fifo") });
  }

  call(method, input) {
    return this.server.sqs[method]({ QueueUrl: this.url, ...input });
  }

  /** One of Nixie's own actions. */
  action(name, input) {
    return this.server.action(name, { QueueUrl: this.url, ...input });
  }

  #message(fields) {
    return this.fifo ? { MessageGroupId: "g", MessageDeduplicationId: randomUUID(), ...fields } : fields;
  }

  /** On a FIFO queue the group is `g` and the deduplication id is unique, unless `fields` says otherwise. */
  send(body, fields) {
    return this.call("sendMessage", this.#message({ MessageBody: body, ...fields }));
  }

  /** Sends bodies, or entries without ids, in order. `fields` go on each. */
  async sendAll(messages, fields) {
    const entry = (message) =>
      this.#message({ ...fields, ...(typeof message === "string" ? { MessageBody: message } : message) });
    for (const batch of chunks(messages, 10)) {
      assert.deepEqual(failedOf(await this.call("sendMessageBatch", { Entries: withIds(batch.map(entry)) })), []);
    }
  }

  /** Up to ten messages, with all their attributes. */
  async receive(input) {
    const everything = { MaxNumberOfMessages: 10, AttributeNames: ["All"], MessageAttributeNames: ["All"] };
    return (await this.call("receiveMessage", { ...everything, ...input })).Messages ?? [];
  }

  async receiveBodies(input) {
    return bodiesOf(await this.receive(input));
  }

  async receiveOne(input) {
    const messages = await this.receive({ MaxNumberOfMessages: 1, ...input });
    assert.equal(messages.length, 1, `${this.name} delivered nothing`);
    return messages[0];
  }

  async assertNothingToReceive(input) {
    assert.deepEqual(await this.receiveBodies(input), []);
  }

  /** Receives until a receive is empty, keeping the messages in flight for an hour. */
  async receiveAll(onBatch = () => {}) {
    const messages = [];
    for (;;) {
      const batch = await this.receive({ VisibilityTimeout: 3600 });
      if (batch.length === 0) return messages;
      messages.push(...batch);
      await onBatch(batch);
    }
  }

  /** Receives and deletes until a receive is empty. */
  drain() {
    return this.receiveAll((batch) => this.deleteAll(batch));
  }

  delete({ ReceiptHandle }) {
    return this.call("deleteMessage", { ReceiptHandle });
  }

  async deleteAll(messages) {
    for (const batch of chunks(messages, 10)) {
      assert.deepEqual(failedOf(await this.call("deleteMessageBatch", { Entries: handlesOf(batch) })), []);
    }
  }

  hide({ ReceiptHandle }, VisibilityTimeout) {
    return this.call("changeMessageVisibility", { ReceiptHandle, VisibilityTimeout });
  }

  /** Makes messages visible again. `error` and `deadLetter` become Nixie's two headers. */
  async fail(messages, { error, deadLetter, visibility = 0 } = {}) {
    const headers = {
      ...(error === undefined ? {} : { "x-nixie-failure": encodeURIComponent(error) }),
      ...(deadLetter ? { "x-nixie-dead-letter": "true" } : {}),
    };
    for (const batch of chunks([messages].flat(), 10)) {
      const input = { QueueUrl: this.url, Entries: handlesOf(batch, { VisibilityTimeout: visibility }) };
      const reply = await jsonCall(this.server.url, "AmazonSQS.ChangeMessageVisibilityBatch", input, { headers });
      assert.equal(reply.status, 200, reply.text);
      assert.deepEqual(failedOf(reply.json), []);
    }
  }

  /** Receives without deleting until the redrive policy has taken every message. */
  async exhaust() {
    while ((await this.receive({ VisibilityTimeout: 0 })).length > 0);
    await this.assertDepth({});
  }

  async attributes(names = ["All"]) {
    return (await this.call("getQueueAttributes", { AttributeNames: names })).Attributes ?? {};
  }

  set(attributes) {
    return this.call("setQueueAttributes", { Attributes: asStrings(attributes) });
  }

  tag(Tags) {
    return this.call("tagQueue", { Tags });
  }

  async tags() {
    return (await this.call("listQueueTags")).Tags;
  }

  async depth() {
    const all = await this.attributes();
    const count = (suffix) => Number(all[`ApproximateNumberOfMessages${suffix}`]);
    return { visible: count(""), inFlight: count("NotVisible"), delayed: count("Delayed") };
  }

  /** A count that is left out must be zero. */
  async assertDepth(expected) {
    assert.deepEqual(await this.depth(), { visible: 0, inFlight: 0, delayed: 0, ...expected });
  }

  /** Waits for work that the server does by itself. */
  reachesDepth(expected) {
    return eventually(() => this.assertDepth(expected));
  }

  /** Every page of Nixie.ListMessages. */
  async list(input) {
    const messages = [];
    let NextToken;
    do {
      const page = await this.action("ListMessages", { MaxResults: 1000, ...input, NextToken });
      messages.push(...(page.Messages ?? []));
      NextToken = page.NextToken;
    } while (NextToken);
    return messages;
  }

  async listBodies(input) {
    return bodiesOf(await this.list(input));
  }

  startMove(input) {
    return this.server.sqs.startMessageMoveTask({ SourceArn: this.arn, ...input });
  }

  async moveTasks(input) {
    return (await this.server.sqs.listMessageMoveTasks({ SourceArn: this.arn, ...input })).Results ?? [];
  }

  /** The newest move task, once it has this status and has moved at least `moved` messages. */
  moveReaches(status, moved = 0) {
    return eventually(async () => {
      const [task] = await this.moveTasks();
      assert.equal(task.Status, status);
      assert.ok(task.ApproximateNumberOfMessagesMoved >= moved);
      return task;
    });
  }
}

const failedOf = (reply) => reply.Failed ?? [];

/** A name that ends in `.fifo` makes a FIFO queue. Attribute values may be numbers and booleans. */
export async function createQueue(server, name = "jobs", attributes = {}, tags = undefined) {
  const Attributes = asStrings(name.endsWith(".fifo") ? { FifoQueue: true, ...attributes } : attributes);
  const input = { QueueName: name, Attributes: Object.keys(Attributes).length > 0 ? Attributes : undefined, tags };
  return new Queue(server, name, (await server.sqs.createQueue(input)).QueueUrl);
}

/** Another source of `dlq`. */
export function createSource(dlq, name, maxReceiveCount = 1, attributes = {}) {
  return createQueue(dlq.server, name, { RedrivePolicy: redrivePolicy(dlq.arn, maxReceiveCount), ...attributes });
}

/** `jobs` and its dead-letter queue `jobs-dlq`, with `dead` (bodies or entries) already dead-lettered. */
export async function createPair(
  server,
  { suffix = "", maxReceiveCount = 1, attributes, dlqAttributes, dead = [] } = {},
) {
  const dlq = await createQueue(server, `jobs-dlq${suffix}`, dlqAttributes);
  const source = await createSource(dlq, `jobs${suffix}`, maxReceiveCount, attributes);
  if (dead.length > 0) {
    await source.sendAll(dead);
    await source.exhaust();
  }
  return { source, dlq };
}

/** Entries for a FIFO queue whose group is the first letter of their body. */
export const inGroups = (...bodies) => bodies.map((body) => ({ MessageBody: body, MessageGroupId: body[0] }));
