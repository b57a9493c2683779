import assert from "node:assert/strict";
import { request } from "../support/http.mjs";
import { bodiesOf, createQueue, numbered, text } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";
import { startWebhook } from "./peers.mjs";
import { RAW, click, createTopic, deadLetters, deadLettersTo, isSigned } from "./topic.mjs";

const errorOf = (dead) => dead.Death.Attempts[0].Error;
const sendHome = async (dlq) =>
  dlq.action("RedriveMessages", { Entries: (await dlq.list()).map(({ Ref }) => ({ Ref })) });
const holds = (queue, bodies) => eventually(async () => assert.deepEqual(await queue.listBodies(), bodies));

serverTest("each message for a deleted queue dies as it would have arrived, and goes home alone", async (server) => {
  const [topic, dlq] = [await createTopic(server), await createQueue(server, "dlq")];
  const [gone, healthy] = [await topic.queue("gone", deadLettersTo(dlq)), await topic.queue("healthy", RAW)];
  await gone.call("deleteQueue");
  for (const message of numbered(3)) await topic.publish(message);

  const dead = await deadLetters(dlq, 3);
  const envelopes = dead.map(({ Body }) => JSON.parse(Body));
  assert.deepEqual(
    envelopes.map(({ Message }) => Message),
    numbered(3),
  );
  assert.ok(await isSigned(envelopes[0]));
  assert.deepEqual([dead[0].Death.Reason, dead[0].Death.SourceArn], ["undeliverable", gone.subscription.arn]);
  assert.equal(errorOf(dead[0]), `The endpoint ${gone.arn} does not exist.`);

  // While the queue is still missing they come straight back.
  await sendHome(dlq);
  await eventually(async () =>
    assert.deepEqual(
      (await dlq.list()).map(({ Redrives }) => Redrives),
      [1, 1, 1],
    ),
  );
  await createQueue(server, "gone");
  assert.equal((await sendHome(dlq)).Moved, 3);
  await holds(gone, bodiesOf(dead));
  await dlq.assertDepth({});
  await healthy.assertDepth({ visible: 3 });
});

serverTest("only the messages that are too large for the queue die", async (server) => {
  const [topic, dlq] = [await createTopic(server), await createQueue(server, "dlq")];
  const small = await topic.queue("small", { ...RAW, ...deadLettersTo(dlq) }, { MaximumMessageSize: 1024 });
  const [fits, large] = ["a".repeat(1024), "b".repeat(1020)];
  const MessageAttributes = { k: text("v") };
  await topic.publishBatch([{ Message: fits }, { Message: large, MessageAttributes }, { Message: "c" }]);
  assert.deepEqual(await small.listBodies(), [fits, "c"]);
  const [dead] = await deadLetters(dlq, 1);
  assert.deepEqual([dead.Body, dead.MessageAttributes], [large, MessageAttributes]);
  assert.equal(errorOf(dead), `The message has 1028 bytes, and the MaximumMessageSize of ${small.arn} is 1024.`);
});

serverTest(
  "what no queue could hold raw dies in its envelope, and what is filtered out does not die",
  async (server) => {
    const [topic, dlq] = [await createTopic(server), await createQueue(server, "dlq")];
    const FilterPolicy = { skip: [{ exists: false }] };
    const queue = await topic.queue("jobs", { ...RAW, ...deadLettersTo(dlq), FilterPolicy });
    await topic.publishBatch([
      { Message: "bell \u0007" },
      { Message: "many", MessageAttributes: Object.fromEntries(numbered(11).map((name) => [name, text("v")])) },
      { Message: "skipped", MessageAttributes: { skip: text("yes") } },
    ]);
    await queue.assertDepth({});
    assert.deepEqual(
      (await deadLetters(dlq, 2)).map(({ Body }) => JSON.parse(Body).Message),
      ["bell \u0007", "many"],
    );
  },
);

serverTest("FIFO dead letters keep their group, and are not taken for duplicates at home", async (server) => {
  const [topic, dlq] = [await createTopic(server, "events.fifo"), await createQueue(server, "dlq.fifo")];
  const queue = await topic.queue("jobs.fifo", { ...RAW, ...deadLettersTo(dlq) });
  await queue.call("deleteQueue");
  await topic.publishBatch(numbered(3).map((id) => ({ Message: id, MessageGroupId: "t", MessageDeduplicationId: id })));
  assert.deepEqual(
    (await deadLetters(dlq, 3)).map(({ Attributes }) => Attributes.MessageGroupId),
    ["t", "t", "t"],
  );
  await createQueue(server, "jobs.fifo");
  await queue.send("direct", { MessageDeduplicationId: "m1" });
  await sendHome(dlq);
  await holds(queue, ["direct", ...numbered(3)]);
});

serverTest("a dead letter waits for a DLQ that is missing too", async (server) => {
  const [topic, dlq] = [await createTopic(server), await createQueue(server, "dlq")];
  const queue = await topic.queue("jobs", { ...RAW, ...deadLettersTo(dlq) });
  await queue.call("deleteQueue");
  await dlq.call("deleteQueue");
  await topic.publishBatch(numbered(3).map((Message) => ({ Message })));
  await server.advance(3600);
  assert.equal((await server.sqs.listQueues({})).QueueUrls, undefined);
  await createQueue(server, "dlq");
  await eventually(async () => {
    await server.advance(300);
    assert.deepEqual(await dlq.listBodies(), numbered(3));
  });
  assert.equal((await dlq.list())[0].Death.SourceArn, queue.subscription.arn);
});

serverTest("a missing function's dead letter is the plain envelope", async (server) => {
  const [topic, dlq] = [await createTopic(server), await createQueue(server, "dlq")];
  await topic.subscribe("lambda", "arn:aws:lambda:us-east-1:000000000000:function:gone", deadLettersTo(dlq));
  await topic.publish("hello");
  const [{ Body: body }] = await deadLetters(dlq, 1);
  assert.equal(JSON.parse(body).Message, "hello");
  assert.ok(await isSigned(JSON.parse(body)));
  await sendHome(dlq);
  await holds(dlq, [body]);
});

serverTest("a dead letter whose subscription has ended stays where it is", async (server) => {
  const [topic, dlq] = [await createTopic(server), await createQueue(server, "dlq")];
  const queue = await topic.queue("jobs", { ...RAW, ...deadLettersTo(dlq) });
  await queue.call("deleteQueue");
  await topic.publish("hello");
  await deadLetters(dlq, 1);
  await queue.subscription.end();
  assert.equal((await sendHome(dlq)).Failed.length, 1);
  assert.deepEqual(await dlq.listBodies(), ["hello"]);
});

/** Waits until the metrics of any node match. */
const reports = (server, pattern) =>
  eventually(async () => {
    const pages = await Promise.all(server.urls.map((url) => request(`${url}/metrics`)));
    assert.match(pages.map((page) => page.text).join(""), pattern);
  });

/** A webhook that takes one notification, for its link, and then fails `count` more. */
async function stuckWebhook(server, t, count) {
  const [topic, hook, dlq] = [await createTopic(server), await startWebhook(t), await createQueue(server, "dlq")];
  const DeliveryPolicy = { throttlePolicy: { maxReceivesPerSecond: 5 } };
  const subscription = await hook.join(topic, { ...deadLettersTo(dlq), DeliveryPolicy });
  await topic.publish("first");
  const link = JSON.parse((await hook.received(1))[0].body).UnsubscribeURL;
  await reports(server, /^nixie_topic_delivered_total\S* 1$/m);
  hook.answer = () => 503;
  const messages = numbered(count).map((Message) => ({ Message }));
  for (let start = 0; start < count; start += 10) await topic.publishBatch(messages.slice(start, start + 10));
  return { topic, dlq, subscription, link };
}

const ENDINGS = {
  Unsubscribe: [1100, ({ subscription }) => subscription.end()],
  DeleteTopic: [20, ({ topic }) => topic.sns.deleteTopic({ TopicArn: topic.arn })],
  "the link": [20, ({ link }) => click(link)],
};

for (const [name, [count, end]] of Object.entries(ENDINGS)) {
  serverTest(`${name} sends the letters that still wait to the DLQ`, { durable: true }, async (server, t) => {
    const scene = await stuckWebhook(server, t, count);
    await end(scene);
    await server.restart();
    const dead = await deadLetters(scene.dlq, count);
    assert.deepEqual(dead.map(({ Body }) => JSON.parse(Body).Message).sort(), numbered(count).sort());
    assert.equal(dead.at(-1).Death.Attempts.at(-1).Error, "The subscription ended before this was delivered.");
  });
}

serverTest("letters that found no DLQ at one ending reach it at the next", async (server, t) => {
  const { dlq, subscription, link } = await stuckWebhook(server, t, 20);
  await dlq.call("deleteQueue");
  await click(link);
  await reports(server, /^nixie_topic_failed_to_redrive_total\S* [1-9]/m);
  const remade = await createQueue(server, "dlq");
  await subscription.end();
  const dead = await deadLetters(remade, 20);
  assert.deepEqual(dead.map(({ Body }) => JSON.parse(Body).Message).sort(), numbered(20).sort());
});

serverTest("a subscription can end although its DLQ has gone", async (server, t) => {
  const { topic, dlq, subscription } = await stuckWebhook(server, t, 1100);
  await dlq.call("deleteQueue");
  await subscription.end();
  assert.deepEqual(await topic.subscriptions(), []);
});
