import assert from "node:assert/strict";
import { crashDuring } from "../support/crashes.mjs";
import { assertSameItems, createQueue, range } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";
import { RAW, createTopic, deadLettersTo } from "./topic.mjs";

const DURABLE = { durable: true, protocol: "bulk" };

serverTest("through kill -9, each message reaches each queue, or its DLQ, exactly once", DURABLE, async (server) => {
  const [topic, dlq] = [await createTopic(server), await createQueue(server, "dlq")];
  const [raw, wrapped] = [await topic.queue("raw", RAW), await topic.queue("wrapped")];
  const small = await topic.queue("small", { ...RAW, ...deadLettersTo(dlq) }, { MaximumMessageSize: 1024 });
  const acknowledged = [];
  let next = 0;
  const publisher = async () => {
    const messages = range(4).map((n) => `${next++}`.padEnd(n === 2 ? 1100 : 10));
    await topic.publishBatch(messages.map((Message) => ({ Message })));
    acknowledged.push(...messages);
  };
  for (const steps of [20, 7, 33, 12, 25]) await crashDuring(server, steps, Array(12).fill(publisher));

  // Lanes keep their order, so nothing is on its way once this has arrived.
  const last = "last".padEnd(1100);
  await topic.publish(last);
  await eventually(async () => assert.equal((await dlq.listBodies()).at(-1), last));
  const arrived = await raw.listBodies();
  const distinct = new Set(arrived);
  assert.equal(distinct.size, arrived.length);
  assert.deepEqual(
    acknowledged.filter((message) => !distinct.has(message)),
    [],
  );
  assert.deepEqual(
    (await wrapped.listBodies()).map((body) => JSON.parse(body).Message),
    arrived,
  );
  assertSameItems([...(await small.listBodies()), ...(await dlq.listBodies())], arrived);
});

serverTest("a FIFO publisher that repeats itself after kill -9 makes no duplicate", DURABLE, async (server) => {
  const topic = await createTopic(server, "events.fifo", { ContentBasedDeduplication: true });
  // A standard queue would not hide a duplicate.
  const queue = await topic.queue("jobs", RAW);
  const sent = range(6).map(() => 0);
  const publishers = range(6).map((group) => async () => {
    await topic.publish(`${group} ${sent[group]}`, { MessageGroupId: `${group}` });
    sent[group]++;
  });
  for (const steps of [30, 11, 42]) await crashDuring(server, steps, publishers);
  await Promise.all(publishers.map((publish) => publish()));
  await eventually(async () => {
    const bodies = await queue.listBodies();
    for (const [group, count] of sent.entries()) {
      const own = bodies.filter((body) => body.startsWith(`${group} `));
      assert.deepEqual(
        own,
        range(count).map((n) => `${group} ${n}`),
      );
    }
  });
});

serverTest("topics and subscriptions come back as they were, and deleted ones do not", DURABLE, async (server) => {
  const topic = await createTopic(server, "events", { DisplayName: "Events", SignatureVersion: 2 });
  await topic.sns.tagResource({ ResourceArn: topic.arn, Tags: [{ Key: "team", Value: "a" }] });
  const queue = await topic.queue("jobs", { ...RAW, FilterPolicy: { a: [1] }, FilterPolicyScope: "MessageBody" });
  const doomed = await createTopic(server, "doomed.fifo");
  await doomed.queue("jobs.fifo");
  await doomed.publish("x", { MessageGroupId: "g", MessageDeduplicationId: "1" });
  await topic.sns.deleteTopic({ TopicArn: doomed.arn });
  const state = async () => [
    await topic.attributes(),
    await queue.subscription.attributes(),
    (await topic.sns.listTagsForResource({ ResourceArn: topic.arn })).Tags,
    (await topic.sns.listTopics({})).Topics,
    (await topic.sns.listSubscriptions({})).Subscriptions,
  ];
  const before = await state();
  await server.restart();
  assert.deepEqual(await state(), before);
  await topic.publishBatch([{ Message: '{"a":1}' }, { Message: '{"a":2}' }]);
  assert.deepEqual(await queue.listBodies(), ['{"a":1}']);
});
