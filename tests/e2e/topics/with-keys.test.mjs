import assert from "node:assert/strict";
import { test } from "node:test";
import { allow, credentialsOf, startGuarded } from "../deployment/keys.mjs";
import { request } from "../support/http.mjs";
import { ACCOUNT } from "../support/processes.mjs";
import { arnOf } from "../support/queue.mjs";
import { startWebhook } from "./peers.mjs";
import { Topic, click, createTopic, fails, isSigned, snsClient } from "./topic.mjs";

const seenBy = (id, { server, arn }) => new Topic(server, snsClient(server, { credentials: credentialsOf(id) }), arn);
const denied = (call, right) =>
  assert.rejects(call, (error) => error.$metadata.httpStatusCode === 403 && error.message.includes(right));

test("links and the certificate need no key, but nothing else gets in with them", async (t) => {
  const [topic, hook] = [await createTopic(await startGuarded(t)), await startWebhook(t)];
  await hook.join(topic);
  await topic.publish("hello");
  const envelope = JSON.parse((await hook.received(1))[0].body);
  assert.ok(await isSigned(envelope));
  assert.equal((await request(envelope.UnsubscribeURL.replace(/&Token=.*/, ""))).status, 403);
  await request(`${envelope.UnsubscribeURL}0&Action=DeleteTopic&TopicArn=${topic.arn}`);
  assert.equal((await topic.attributes()).SubscriptionsConfirmed, "1");
  assert.equal((await click(envelope.UnsubscribeURL)).status, 200);
  assert.equal((await topic.attributes()).SubscriptionsConfirmed, "0");
});

test("a subscriber must be allowed to send to its endpoint and its DLQ", async (t) => {
  const server = await startGuarded(t, { ann: [allow("sns:*"), allow("sqs:SendMessage", arnOf("hers*"))] });
  const topic = seenBy("ann", await createTopic(server));
  const policy = (name) => `\ufeff{"deadLetterTargetArn": "${arnOf(name)}"}`;
  await denied(topic.subscribe("sqs", arnOf("his")), "sqs:SendMessage");
  await denied(topic.subscribe("lambda", `arn:aws:lambda:us-east-1:${ACCOUNT}:function:f`), "lambda:InvokeFunction");
  await denied(topic.subscribe("sqs", arnOf("hers"), { RedrivePolicy: policy("his") }), "sqs:SendMessage");
  const subscription = await topic.subscribe("sqs", arnOf("hers"), { RedrivePolicy: policy("hers-dlq") });
  await denied(subscription.set("RedrivePolicy", policy("his")), "sqs:SendMessage");
  await assert.rejects(subscription.set("RedrivePolicy", `\ufeff${policy("his")}`));
  assert.match((await subscription.attributes()).SubscriptionPrincipal, /ann$/);
});

test("a topic's policy grants and denies, and the default one grants nothing", async (t) => {
  const topic = await createTopic(await startGuarded(t));
  const refused = (id) => fails(seenBy(id, topic).publish("x"), "AuthorizationError", /sns:Publish/, 403);
  await refused("viewer");
  const policy = JSON.parse((await topic.attributes()).Policy);
  await topic.set("Policy", policy);
  await refused("viewer");

  const about = (id, Effect) => ({
    Effect,
    Action: "SNS:Publish",
    Principal: { AWS: `arn:aws:iam::${ACCOUNT}:user/${id}` },
  });
  await topic.set("Policy", { Statement: [about("viewer", "Allow"), about("admin", "Deny")] });
  await seenBy("viewer", topic).publish("x");
  await refused("admin");
});
