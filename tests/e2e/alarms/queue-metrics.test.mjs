// The AWS/SQS metrics. A value shows once its ten-second step has ended.
import assert from "node:assert/strict";
import { request } from "../support/http.mjs";
import { createPair, createQueue, inGroups, numbered, text } from "../support/queue.mjs";
import { eventually } from "../support/wait.mjs";
import { AGE, ARRIVALS, ofQueue, VISIBLE, Watcher, watchTest } from "./cloudwatch.mjs";

const SENT = "NumberOfMessagesSent";

async function assertSums(watcher, queue, expected) {
  assert.deepEqual(await watcher.sums((name) => ofQueue(queue.name, name), Object.keys(expected)), expected);
}

// The real clock runs too, and a step ends up to ten seconds before it is read.
function assertAge(actual, seconds) {
  assert.ok(actual >= seconds - 10 && actual < seconds + 60, `${actual} is not about ${seconds}`);
}

watchTest("sends, receives and deletes are counted as AWS counts them", async (watcher, server) => {
  const queue = await createQueue(server);
  await server.advance(10);
  await assertSums(watcher, queue, { [SENT]: 0, SentMessageSize: undefined });
  await queue.assertNothingToReceive();
  await queue.assertNothingToReceive({ WaitTimeSeconds: 1 });
  const poll = queue.receiveOne({ WaitTimeSeconds: 20 });
  await queue.send("12345", { MessageAttributes: { k: text("v") } });
  const message = await poll;
  await queue.delete(message);
  await queue.delete(message);
  await queue.sendAll(["a", "b"]);
  await queue.call("purgeQueue");
  await server.advance(10);
  await assertSums(watcher, queue, {
    [SENT]: 3,
    SentMessageSize: 15,
    NumberOfMessagesReceived: 1,
    NumberOfEmptyReceives: 2,
    NumberOfMessagesDeleted: 2,
    NumberOfMessagesPurged: 2,
  });
  assert.equal(await watcher.overall(ofQueue("jobs", "SentMessageSize"), "Maximum"), 13);
});

watchTest("a dead letter is an arrival, and is neither sent nor deleted", async (watcher, server) => {
  const { source, dlq } = await createPair(server, { dead: ["a", "b"] });
  await dlq.send("direct");
  await server.advance(10);
  await assertSums(watcher, dlq, { [SENT]: 1, [ARRIVALS]: 2 });
  await assertSums(watcher, source, {
    [SENT]: 2,
    [ARRIVALS]: 0,
    NumberOfMessagesReceived: 2,
    NumberOfMessagesDeleted: 0,
  });
  assert.equal(await watcher.latest(ofQueue(dlq.name, VISIBLE)), 3);
  assert.equal(await watcher.latest(ofQueue(source.name, VISIBLE)), 0);
});

watchTest("depths follow delays, timeouts and expiry with no call to the queue", async (watcher, server) => {
  const queue = await createQueue(server, "jobs", { MessageRetentionPeriod: 600, VisibilityTimeout: 100 });
  await queue.sendAll(["held"]);
  await queue.receiveOne();
  await queue.sendAll(["a", "b"], { DelaySeconds: 300 });
  const depthsAfter = async (seconds) => {
    await server.advance(seconds);
    await server.advance(10);
    const names = ["Visible", "NotVisible", "Delayed"];
    return Promise.all(names.map((name) => watcher.latest(ofQueue("jobs", `ApproximateNumberOfMessages${name}`))));
  };
  assert.deepEqual(await depthsAfter(0), [0, 1, 2]);
  assert.deepEqual(await depthsAfter(100), [1, 0, 2]);
  assert.deepEqual(await depthsAfter(200), [3, 0, 0]);
  assert.deepEqual(await depthsAfter(300), [0, 0, 0]);
  await assertSums(watcher, queue, { NumberOfMessagesExpired: 3 });
});

watchTest("a depth counts once a minute", async (watcher, server) => {
  await (await createQueue(server)).sendAll(numbered(7));
  await server.advance(1800);
  for (const [period, sum] of [
    [10, 7],
    [60, 7],
    [300, 35],
  ]) {
    assert.equal((await watcher.values(ofQueue("jobs", VISIBLE), "Sum", period)).at(-2), sum);
  }
});

watchTest("age runs from the move, and passes over a standard queue's poison", async (watcher, server) => {
  const { source, dlq } = await createPair(server, { maxReceiveCount: 3 });
  const age = (queue) => watcher.latest(ofQueue(queue.name, AGE));
  await source.send("poison");
  await server.advance(1000);
  assertAge(await age(source), 1000);
  for (let i = 0; i < 3; i++) await source.receiveOne({ VisibilityTimeout: 0 });
  await source.send("next", { DelaySeconds: 900 });
  await server.advance(200);
  assertAge(await age(source), 200);
  await source.assertNothingToReceive();
  await server.advance(400);
  assertAge(await age(dlq), 400);
  await dlq.drain();
  await server.advance(10);
  assert.equal(await age(dlq), 0);
});

watchTest("a FIFO queue counts its duplicates and its groups in flight", async (watcher, server) => {
  const queue = await createQueue(server, "jobs.fifo", { VisibilityTimeout: 600 });
  const entries = inGroups("a1", "a1", "a2", "b1");
  await queue.sendAll(entries.map((entry) => ({ ...entry, MessageDeduplicationId: entry.MessageBody })));
  assert.equal((await queue.receive()).length, 3);
  await queue.sendAll(inGroups("c1"));
  await server.advance(10);
  await assertSums(watcher, queue, { [SENT]: 4, NumberOfDeduplicatedSentMessages: 1 });
  assert.equal(await watcher.latest(ofQueue(queue.name, "ApproximateNumberOfGroupsWithInflightMessages")), 2);
});

for (const how of ["a deletion", "a reset"]) {
  watchTest(`a queue that is made again after ${how} starts with no history`, async (watcher, server) => {
    const { dlq } = await createPair(server, { dead: ["a"] });
    await dlq.send("b");
    await server.advance(10);
    await dlq.send("c");
    await (how === "a reset" ? request(`${server.url}/_nixie/reset`, { method: "POST" }) : dlq.call("deleteQueue"));
    await createQueue(server, dlq.name);
    await server.advance(10);
    await assertSums(watcher, dlq, { [SENT]: 0, [ARRIVALS]: 0, [VISIBLE]: 0, SentMessageSize: undefined });
  });
}

watchTest("an arrival is counted through kill -9", { durable: true }, async (_, server) => {
  const { dlq } = await createPair(server, { dead: ["a", "b"] });
  await server.restart();
  const watcher = new Watcher(server);
  await eventually(() => assertSums(watcher, dlq, { [ARRIVALS]: 2 }), { intervalMs: 200 });
});
