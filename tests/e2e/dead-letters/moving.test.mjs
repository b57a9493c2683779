import assert from "node:assert/strict";
import {
  DAY,
  TYPES,
  assertSameItems,
  binary,
  bodiesOf,
  createPair,
  createQueue,
  createSource,
  inGroups,
  numbered,
  receiveCount,
  redrivePolicy,
  text,
} from "../support/queue.mjs";
import { sqsTest } from "../support/server.mjs";

const LOOK = { VisibilityTimeout: 0 };
const CONTENT = {
  MessageAttributes: { note: text("é"), raw: binary(0, 255) },
  MessageSystemAttributes: { AWSTraceHeader: text("Root=1-5759e988-bd862e3fe1be46a994272793") },
  MessageGroupId: "tenant",
};

// One message, as the source last delivered it and as the dead-letter queue first does, a day later.
async function beforeAndAfter(server, suffix) {
  const { source, dlq } = await createPair(server, { suffix });
  await source.send("a", CONTENT);
  const before = await source.receiveOne();
  await server.advance(DAY);
  await source.assertNothingToReceive();
  const after = await dlq.receiveOne();
  for (const field of ["MessageId", "Body", "MessageAttributes", "MD5OfMessageAttributes"])
    assert.deepEqual(after[field], before[field]);
  const expected = { ...before.Attributes, ApproximateReceiveCount: "2", DeadLetterQueueSourceArn: source.arn };
  return { dlq, after, expected };
}

sqsTest("standard: a dead letter keeps everything, its retention clock included", async (server) => {
  const { dlq, after, expected } = await beforeAndAfter(server, "");
  assert.deepEqual(after.Attributes, expected);
  await server.advance(3 * DAY - 60);
  await dlq.assertDepth({ visible: 1 });
  await server.advance(61);
  await dlq.assertDepth({});
});

sqsTest("FIFO: a dead letter gets a new time and its MessageId as deduplication id", async (server) => {
  const { dlq, after, expected } = await beforeAndAfter(server, ".fifo");
  const { SentTimestamp, SequenceNumber, ApproximateFirstReceiveTimestamp } = after.Attributes;
  assert.ok(SentTimestamp - expected.SentTimestamp >= DAY * 1000);
  assert.match(SequenceNumber, /^\d{20}$/);
  const renewed = {
    SentTimestamp,
    SequenceNumber,
    ApproximateFirstReceiveTimestamp,
    MessageDeduplicationId: after.MessageId,
  };
  assert.deepEqual(after.Attributes, { ...expected, ...renewed });
  await server.advance(4 * DAY - 60);
  await dlq.assertDepth({ visible: 1 });
  await server.advance(61);
  await dlq.assertDepth({});
});

for (const { type, suffix } of TYPES) {
  sqsTest(`${type}: a message is delivered maxReceiveCount times, and the next receive moves it`, async (server) => {
    const { source, dlq } = await createPair(server, { suffix, maxReceiveCount: 3 });
    await source.send("a");
    for (const count of [1, 2, 3]) assert.equal(receiveCount(await source.receiveOne(LOOK)), count);
    await server.advance(3600);
    await source.assertDepth({ visible: 1 });
    await dlq.assertDepth({});
    await source.assertNothingToReceive();
    assert.equal(receiveCount(await dlq.receiveOne()), 4);
    await source.assertDepth({});
  });

  sqsTest(`${type}: the receive that moves a message goes on to the next`, async (server) => {
    const { source, dlq } = await createPair(server, { suffix });
    await source.sendAll(["a", "b"]);
    await source.receiveOne(LOOK);
    assert.equal((await source.receiveOne()).Body, "b");
    assert.deepEqual(await dlq.receiveBodies(), ["a"]);
  });

  sqsTest(`${type}: retention deletes and never dead-letters`, async (server) => {
    const { source, dlq } = await createPair(server, { suffix, attributes: { MessageRetentionPeriod: 60 } });
    await source.send("a");
    await source.receiveOne(LOOK);
    await server.advance(61);
    await source.exhaust();
    await dlq.assertDepth({});
  });

  sqsTest(
    `${type}: without its dead-letter queue a source keeps delivering, until the queue is back`,
    async (server) => {
      const { source, dlq } = await createPair(server, { suffix });
      await source.sendAll(["a", "b"]);
      await dlq.call("deleteQueue");
      for (const count of [1, 2, 3]) assert.deepEqual((await source.receive(LOOK)).map(receiveCount), [count, count]);
      await createQueue(server, dlq.name);
      await source.assertNothingToReceive();
      assert.deepEqual(await dlq.receiveBodies(), ["a", "b"]);
    },
  );

  sqsTest(`${type}: the dead-letter queue's delay and size limit do not apply to a move`, async (server) => {
    const body = "a".repeat(2000);
    const { dlq } = await createPair(server, {
      suffix,
      dlqAttributes: { DelaySeconds: 900, MaximumMessageSize: 1024 },
      dead: [body],
    });
    assert.deepEqual(await dlq.receiveBodies(), [body]);
  });

  sqsTest(`${type}: each queue of a chain delivers once before passing a message on`, async (server) => {
    const last = await createQueue(server, `dead_a_b${suffix}`);
    const middle = await createSource(last, `middle${suffix}`, 1);
    const first = await createSource(middle, `first${suffix}`, 3);
    const { MessageId } = await first.send("a", CONTENT);
    await first.exhaust();
    assert.equal((await middle.receiveOne(LOOK)).Attributes.DeadLetterQueueSourceArn, first.arn);
    await middle.assertNothingToReceive();
    const message = await last.receiveOne();
    assert.deepEqual([message.MessageId, message.MessageAttributes], [MessageId, CONTENT.MessageAttributes]);
    assert.deepEqual([receiveCount(message), message.Attributes.DeadLetterQueueSourceArn], [5, middle.arn]);
  });

  sqsTest(`${type}: a queue that names itself redelivers, and a cycle takes turns`, async (server) => {
    const { source, dlq } = await createPair(server, { suffix });
    await dlq.set({ RedrivePolicy: redrivePolicy(dlq.arn, 1) });
    await dlq.send("a");
    for (const count of [1, 2, 3]) assert.equal(receiveCount(await dlq.receiveOne(LOOK)), count);
    await dlq.set({ RedrivePolicy: redrivePolicy(source.arn, 1) });
    for (const [from, to] of [
      [dlq, source],
      [source, dlq],
      [dlq, source],
      [source, dlq],
    ]) {
      await from.assertNothingToReceive();
      await to.receiveOne(LOOK);
    }
    await source.assertDepth({});
    await dlq.assertDepth({ visible: 1 });
  });
}

sqsTest("a FIFO group reaches the dead-letter queue in order", async (server) => {
  const bodies = numbered(35).flatMap((name) => [`a${name}`, `b${name}`]);
  const { dlq } = await createPair(server, { suffix: ".fifo", maxReceiveCount: 2, dead: inGroups(...bodies) });
  const dead = bodiesOf(await dlq.drain());
  assertSameItems(dead, bodies);
  for (const group of "ab") {
    const ofGroup = (body) => body.startsWith(group);
    assert.deepEqual(dead.filter(ofGroup), bodies.filter(ofGroup));
  }
});

sqsTest("a policy that is set or removed later counts the receives so far", async (server) => {
  const { source, dlq } = await createPair(server);
  await source.send("a");
  await source.receiveOne(LOOK);
  await source.set({ RedrivePolicy: "" });
  await source.receiveOne(LOOK);
  await source.set({ RedrivePolicy: redrivePolicy(dlq.arn, 2) });
  await source.assertNothingToReceive();
  await dlq.assertDepth({ visible: 1 });
});

sqsTest("dead letters expire by their first send, not in the order they arrived", async (server) => {
  const { source, dlq } = await createPair(server, { dlqAttributes: { MessageRetentionPeriod: 1000 } });
  await source.send("older");
  await server.advance(500);
  await dlq.send("newer");
  await source.exhaust();
  await server.advance(501);
  await dlq.assertDepth({ visible: 1 });
  assert.deepEqual(await dlq.receiveBodies(), ["newer"]);
});
