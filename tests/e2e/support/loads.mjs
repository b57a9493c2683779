// Loads that keep a ledger: `workers` to repeat while faults happen, and `verify` for afterwards. A call that a fault
// cuts off may or may not have happened. One that was acknowledged must have.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { createPair, createQueue, handlesOf, numbered, range, receiveCount } from "./queue.mjs";
import { Random } from "./random.mjs";
import { eventually } from "./wait.mjs";

/** Repeats each of `workers`, with a pause after each step, until `stop()`. It counts `steps`, and keeps `failures`. */
export function keepRunning(workers, pauseMs = 10) {
  let stopped = false;
  const running = { steps: 0, failures: [] };
  const repeating = workers.map(async (worker) => {
    while (!stopped) {
      await worker().then(
        () => ++running.steps,
        (error) => running.failures.push(error),
      );
      await sleep(pauseMs);
    }
  });
  running.stop = () => {
    stopped = true;
    return Promise.all(repeating);
  };
  return running;
}

/** Whether a call failed in a way that makes a client send it again. */
export const isRetryable = (error) =>
  /^(ECONN|EPIPE)/.test(error.code) || (error.reply?.status ?? error.$metadata?.httpStatusCode ?? error.actual) === 503;

/** Sends, deletes, leases and dead-letters on `jobs` and `jobs-dlq`. */
export async function standardLoad(server) {
  const random = new Random("standard");
  const { source, dlq } = await createPair(server, { maxReceiveCount: 2, attributes: { VisibilityTimeout: 3600 } });
  // By body: `receives` is the highest count seen; `step` is the last call begun, and `done` whether it was acknowledged.
  const ledger = new Map();
  async function record(bodies, step, call) {
    const entries = bodies.map((body) => ({ receives: 0, ...ledger.get(body), step, done: false }));
    bodies.forEach((body, index) => ledger.set(body, entries[index]));
    await call();
    for (const entry of entries) entry.done = true;
  }

  const produce = () => {
    const bodies = range(random.between(1, 10)).map((n) => `${ledger.size + n}`.padEnd(random.between(10, 2000), "."));
    return record(bodies, "send", () => source.sendAll(bodies));
  };
  const consume = async () => {
    const messages = await source.receive({ MaxNumberOfMessages: random.between(1, 10) });
    for (const message of messages) {
      const entry = ledger.get(message.Body);
      assert.ok(["send", "release"].includes(entry.step), `delivered after ${entry.step}`);
      assert.ok(receiveCount(message) > entry.receives && receiveCount(message) <= 2, "the receive count is wrong");
      entry.receives = receiveCount(message);
    }
    const steps = { delete: () => source.deleteAll(messages), release: () => source.fail(messages), hold: () => {} };
    const step = random.pick(["delete", "release", "release", "hold"]);
    await record(
      messages.map((message) => message.Body),
      step,
      steps[step],
    );
  };

  const check = async () => {
    const [live, dead] = [await source.list(), await dlq.list()];
    const found = new Map([...live, ...dead].map((message) => [message.Body, message]));
    assert.equal(found.size, live.length + dead.length, "a message is there twice");
    assert.ok(dead.length > 0 && dead.every((message) => receiveCount(message) === 2));
    for (const body of found.keys()) assert.ok(ledger.has(body), "a message was never sent");
    for (const [body, { step, done, receives }] of ledger) {
      const message = found.get(body);
      const context = `${parseInt(body)} after ${done ? "an acknowledged" : "an interrupted"} ${step}`;
      if (step === "delete" && done) assert.equal(message, undefined, context);
      if (step !== "delete" && (step !== "send" || done)) assert.ok(message, context);
      if (step === "hold") assert.equal(message.State, "in-flight", context);
      if (message) assert.ok(receiveCount(message) >= receives, context);
    }
    const inFlight = live.filter((message) => message.State === "in-flight").length;
    await source.assertDepth({ visible: live.length - inFlight, inFlight });
    await dlq.assertDepth({ visible: dead.length });
  };
  // A move that was cut off is finished by the server in its own time.
  return { workers: [...Array(3).fill(produce), ...Array(6).fill(consume)], verify: () => eventually(check) };
}

/** Ordered, deduplicated sends and deletes. */
export async function fifoLoad(server, name = "jobs.fifo") {
  const random = new Random("fifo");
  const queue = await createQueue(server, name, { VisibilityTimeout: 1 });
  // A group's bodies count up from 0. Each field is how many of them have got that far.
  const groups = new Map(numbered(6, "g").map((name) => [name, { sent: 0, delivered: 0, deleted: 0 }]));

  // Each batch starts with an acknowledged message, and an interrupted batch is sent again: both must be deduplicated.
  const produce = async ([MessageGroupId, group]) => {
    const from = Math.max(group.sent - 1, 0);
    const entries = range(5).map((n) => ({
      MessageBody: `${from + n}`,
      MessageDeduplicationId: `${MessageGroupId}-${from + n}`,
    }));
    await queue.sendAll(entries, { MessageGroupId });
    group.sent = from + 5;
  };
  // Otherwise the backlog, and the time to drain it, would grow with the time that a test takes.
  const producer = (entry) => () => (entry[1].sent - entry[1].deleted > 100 ? sleep(20) : produce(entry));
  const consume = async () => {
    const deletedBefore = new Map([...groups].map(([name, group]) => [name, group.deleted]));
    const messages = await queue.receive({ MaxNumberOfMessages: random.between(1, 10) });
    if (messages.length === 0) return;
    const previous = new Map();
    for (const {
      Body,
      Attributes: { MessageGroupId: name },
    } of messages) {
      const [group, n] = [groups.get(name), Number(Body)];
      assert.ok(n >= deletedBefore.get(name), `${name}: ${n} came back after its delete`);
      assert.ok(n <= group.delivered && n === (previous.get(name) ?? n - 1) + 1, `${name}: ${n} is out of order`);
      previous.set(name, n);
      group.delivered = Math.max(group.delivered, n + 1);
    }
    // On a slow machine a lease can lapse first, which fails the entry.
    const { Successful = [] } = await queue.call("deleteMessageBatch", { Entries: handlesOf(messages) });
    for (const { Body, Attributes } of Successful.map(({ Id }) => messages[Id])) {
      const group = groups.get(Attributes.MessageGroupId);
      group.deleted = Math.max(group.deleted, Number(Body) + 1);
    }
  };

  async function verify() {
    await Promise.all([...groups].map(produce));
    const faults = [];
    await eventually(
      async () => {
        await Promise.all(range(6).map(() => consume().catch((error) => faults.push(error))));
        await queue.assertDepth({});
      },
      { intervalMs: 1 },
    );
    assert.deepEqual(faults, []);
    for (const group of groups.values()) assert.equal(group.delivered, group.sent);
  }
  return { workers: [...[...groups].map(producer), ...Array(4).fill(consume)], verify };
}
