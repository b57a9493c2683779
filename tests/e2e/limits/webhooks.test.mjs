import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { createQueue } from "../support/queue.mjs";
import { startWebhook } from "../topics/peers.mjs";
import { createTopic, deadLetters, deadLettersTo, invalidParameter, RAW } from "../topics/topic.mjs";
import { cappedTest, HEAVY, pipeline, snsBytes } from "./caps.mjs";

/** A topic with so many subscriptions to a webhook that answers no notification. */
async function silentTopic(server, t, count, attributes) {
  const [topic, hook] = [await createTopic(server), await startWebhook(t)];
  hook.answer = () => new Promise(() => {});
  const Attributes = Object.entries({ ...RAW, ...attributes }).flatMap(([key, value], n) => [
    [`Attributes.entry.${n + 1}.key`, key],
    [`Attributes.entry.${n + 1}.value`, JSON.stringify(value)],
  ]);
  const common = { TopicArn: topic.arn, Protocol: "http", ...Object.fromEntries(Attributes) };
  await pipeline(server, count, (n) => snsBytes("Subscribe", { ...common, Endpoint: `${hook.url}/${n}` }));
  const tokens = (await hook.received(count, "SubscriptionConfirmation")).map(({ body }) => JSON.parse(body).Token);
  await pipeline(server, count, (n) => snsBytes("ConfirmSubscription", { TopicArn: topic.arn, Token: tokens[n] }));
  return { topic, hook };
}

/** How many requests are open, once there are `least` and a second has passed. None ends for 15 s. */
async function settled(hook, least) {
  await hook.received(least);
  await sleep(1000);
  return (await hook.received(least)).length;
}

const publish = (server, topic, count) =>
  pipeline(server, count, () => snsBytes("Publish", { TopicArn: topic.arn, Message: "a" }));

cappedTest("a subscription has 32 open requests", { mib: 200, seconds: 30 }, async (server, t) => {
  const { topic, hook } = await silentTopic(server, t, 1);
  await publish(server, topic, 33);
  assert.equal(await settled(hook, 32), 32);
});

cappedTest(
  "past 512 open requests, a subscription gets no second",
  { ...HEAVY, mib: 200, seconds: 30 },
  async (server, t) => {
    const { topic, hook } = await silentTopic(server, t, 40);
    await publish(server, topic, 32);
    const open = await settled(hook, 100);
    t.diagnostic(`${open} were open`);
    assert.ok(open > 512 && open <= 512 + 32 + 40, `${open}`);
  },
);

cappedTest(
  "2,048 requests are open to all webhooks, and the next waits",
  { ...HEAVY, mib: 500, seconds: 120 },
  async (server, t) => {
    const { topic, hook } = await silentTopic(server, t, 2049);
    await publish(server, topic, 1);
    assert.equal(await settled(hook, 2048), 2048);
    await hook.received(2049);
  },
);

cappedTest("a webhook has 15 s to reply", { ...HEAVY, mib: 200, seconds: 30 }, async (server, t) => {
  const dlq = await createQueue(server);
  const DeliveryPolicy = { healthyRetryPolicy: { numRetries: 0 } };
  const { topic, hook } = await silentTopic(server, t, 1, { DeliveryPolicy, ...deadLettersTo(dlq) });
  hook.answer = ({ body }) => sleep(1000 * body, 200);
  for (const seconds of ["13", "17"]) await topic.publish(seconds);
  assert.equal((await deadLetters(dlq, 1))[0].Body, "17");
});

cappedTest("a letter is retried 100 times, within an hour", { mib: 200, seconds: 30 }, async (server, t) => {
  const [topic, hook, dlq] = [await createTopic(server), await startWebhook(t), await createQueue(server)];
  const subscription = await hook.join(topic, { ...RAW, ...deadLettersTo(dlq) });
  const retry = (healthyRetryPolicy) => subscription.set("DeliveryPolicy", { healthyRetryPolicy });
  await invalidParameter(retry({ numRetries: 101, numNoDelayRetries: 101 }), /100/);
  await invalidParameter(retry({ numRetries: 100, minDelayTarget: 37, maxDelayTarget: 37 }), /3600/);
  await retry({ numRetries: 100, minDelayTarget: 36, maxDelayTarget: 36 });
  await retry({ numRetries: 100, numNoDelayRetries: 100 });
  hook.answer = () => 500;
  await topic.publish("a");
  await deadLetters(dlq, 1);
  assert.equal((await hook.received(101)).length, 101);
});
