import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Watcher, metricOf } from "../alarms/cloudwatch.mjs";
import { request } from "../support/http.mjs";
import { run, scratchFolder } from "../support/processes.mjs";
import { DAY, assertSameItems, chunks, createQueue, numbered, text } from "../support/queue.mjs";
import { serverTest, startServer } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";
import { startWebhook } from "./peers.mjs";
import { RAW, click, createTopic, deadLetters, deadLettersTo, fails, invalidParameter, isSigned } from "./topic.mjs";

const bodies = (calls) => calls.map((call) => call.body);
const retries = (healthyRetryPolicy) => ({ DeliveryPolicy: { healthyRetryPolicy } });

serverTest("a webhook gets nothing until it confirms, and then signed notifications", async (server, t) => {
  const [topic, hook] = [await createTopic(server), await startWebhook(t)];
  const reply = await topic.sns.subscribe({ TopicArn: topic.arn, Protocol: "http", Endpoint: hook.url });
  assert.equal(reply.SubscriptionArn, "pending confirmation");
  const [invitation] = await hook.received(1, "SubscriptionConfirmation");
  const confirmation = JSON.parse(invitation.body);
  assert.ok(await isSigned(confirmation));
  assert.equal(invitation.headers["x-amz-sns-subscription-arn"], undefined);
  assert.equal((await topic.subscriptions())[0].SubscriptionArn, "PendingConfirmation");
  await topic.publish("too early");

  assert.equal((await click(`${confirmation.SubscribeURL}0`)).status, 400);
  const [, arn] = (await request(confirmation.SubscribeURL)).text.match(/<SubscriptionArn>(.*?)</);
  assert.equal((await topic.subscriptions())[0].SubscriptionArn, arn);
  const { MessageId } = await topic.publish("hello", { Subject: "hi" });
  const [{ headers, body }] = await hook.received(1);
  const envelope = JSON.parse(body);
  assert.equal(envelope.Message, "hello");
  assert.ok(await isSigned(envelope));
  assert.equal(headers["x-amz-sns-message-id"], MessageId);
  assert.equal(headers["x-amz-sns-topic-arn"], topic.arn);
  assert.equal(headers["x-amz-sns-subscription-arn"], arn);
  assert.equal(headers["x-amz-sns-rawdelivery"], undefined);
  assert.equal(headers["content-type"], "text/plain; charset=UTF-8");
  assert.equal(headers["user-agent"], "Amazon Simple Notification Service Agent");
});

serverTest("the link to unsubscribe needs its token, and can be undone", async (server, t) => {
  const [topic, hook] = [await createTopic(server), await startWebhook(t)];
  await hook.join(topic);
  await topic.publish("first");
  const { UnsubscribeURL } = JSON.parse((await hook.received(1))[0].body);
  assert.equal((await click(UnsubscribeURL.replace(/&Token=.*/, ""))).status, 403);
  assert.equal((await click(UnsubscribeURL.replace(/&Token=.*/, "&Token="))).status, 400);
  assert.equal((await topic.attributes()).SubscriptionsConfirmed, "1");

  assert.equal((await click(UnsubscribeURL)).text, "You are no longer subscribed.\n");
  const farewell = JSON.parse((await hook.received(1, "UnsubscribeConfirmation"))[0].body);
  assert.ok(await isSigned(farewell));
  await topic.publish("missed");
  assert.equal((await click(JSON.parse(hook.calls[0].body).SubscribeURL)).status, 400);
  assert.equal((await click(farewell.SubscribeURL)).status, 200);
  await topic.publish("back");
  const messages = bodies(await hook.received(2)).map((body) => JSON.parse(body).Message);
  assert.deepEqual(messages, ["first", "back"]);
});

serverTest("AuthenticateOnUnsubscribe turns the link off, and a token lasts two days", async (server, t) => {
  const [topic, hook] = [await createTopic(server), await startWebhook(t)];
  const tokenNumber = async (count) =>
    JSON.parse((await hook.received(count, "SubscriptionConfirmation")).at(-1).body).Token;
  const lapsed = await topic.subscribe("http", hook.url);
  const old = await tokenNumber(1);
  await server.advance(2 * DAY + 1);
  await invalidParameter(topic.sns.confirmSubscription({ TopicArn: topic.arn, Token: old }), "Token");
  await fails(lapsed.attributes(), "NotFound");

  const subscription = await topic.subscribe("http", hook.url);
  const Token = await eventually(async () => {
    const token = await tokenNumber(2);
    assert.notEqual(token, old);
    return token;
  });
  await topic.sns.confirmSubscription({ TopicArn: topic.arn, Token, AuthenticateOnUnsubscribe: "true" });
  await topic.publish("x");
  assert.equal((await click(JSON.parse((await hook.received(1))[0].body).UnsubscribeURL)).status, 403);
  const { PendingConfirmation, ConfirmationWasAuthenticated } = await subscription.attributes();
  assert.deepEqual([PendingConfirmation, ConfirmationWasAuthenticated], ["false", "true"]);
});

serverTest("retries follow the policy, and end in a dead letter that goes home", async (server, t) => {
  const [topic, hook, dlq] = [await createTopic(server), await startWebhook(t), await createQueue(server, "dlq")];
  const other = await topic.queue("other", RAW);
  const policy = retries({ numRetries: 2, numNoDelayRetries: 1, minDelayTarget: 600, maxDelayTarget: 600 });
  const subscription = await hook.join(topic, { ...RAW, ...policy, ...deadLettersTo(dlq) });
  let failures = 0;
  hook.answer = ({ body }) => (body === "marker" ? 200 : [500, 429, 503][Math.min(failures++, 2)]);
  const { MessageId } = await topic.publish("work", { MessageAttributes: { kind: text("a") } });
  await hook.received(2);
  // Letters leave in order, so a retry that was due would come no later than the marker.
  await topic.publish("marker");
  assert.deepEqual(bodies(await hook.received(3)), ["work", "work", "marker"]);
  await topic.publish("marker");
  await hook.received(4);
  await server.advance(601);

  const [dead] = await deadLetters(dlq, 1);
  assert.deepEqual([dead.Body, dead.MessageAttributes], ["work", { kind: text("a") }]);
  assert.deepEqual([dead.Death.Reason, dead.Death.SourceArn], ["undeliverable", subscription.arn]);
  const errors = dead.Death.Attempts.map((attempt) => attempt.Error);
  assert.deepEqual(errors, ["HTTP 500: no thanks", "HTTP 429: no thanks", "HTTP 503: no thanks"]);

  hook.answer = () => 200;
  const before = hook.calls.length;
  assert.equal((await dlq.action("RedriveMessages", { Entries: [{ Ref: dead.Ref }] })).Moved, 1);
  const { headers } = await eventually(
    () => hook.calls.slice(before).find(({ body }) => body === "work") ?? assert.fail(),
  );
  assert.deepEqual([headers["x-amz-sns-message-id"], headers["x-amz-sns-rawdelivery"]], [MessageId, "true"]);
  assert.deepEqual(await other.listBodies(), ["work", "marker", "marker"]);
});

serverTest("a 4xx is final, and a redirect is not followed", async (server, t) => {
  const [topic, dlq] = [await createTopic(server), await createQueue(server, "dlq")];
  const [hook, elsewhere] = [await startWebhook(t), await startWebhook(t)];
  await hook.join(topic, { ...RAW, ...deadLettersTo(dlq) });
  hook.answer = ({ body }, response) => (response.setHeader("location", elsewhere.url), Number(body));
  await topic.publishBatch([{ Message: "307" }, { Message: "404" }, { Message: "202" }]);
  const errors = (await deadLetters(dlq, 2)).flatMap((dead) => dead.Death.Attempts.map((attempt) => attempt.Error));
  assertSameItems(errors, ["HTTP 307: redirects are not followed", "HTTP 404: no thanks"]);
  assert.deepEqual(elsewhere.calls, []);
});

serverTest("a webhook that never answers holds up no other subscriber", async (server, t) => {
  const [topic, stuck, quick] = [await createTopic(server), await startWebhook(t), await startWebhook(t)];
  await stuck.join(topic, RAW);
  await quick.join(topic, RAW);
  const queue = await topic.queue("jobs", RAW);
  const { promise: released, resolve: release } = gate();
  stuck.answer = () => released;
  const messages = numbered(100);
  // In batches, because a call that is kept waiting ends after 15 seconds.
  for (const batch of chunks(messages, 10)) await topic.publishBatch(batch.map((Message) => ({ Message })));
  assertSameItems(bodies(await quick.received(100)), messages);
  assert.deepEqual(await queue.listBodies(), messages);
  assert.equal((await stuck.received(32)).length, 32);
  release(200);
  assertSameItems(bodies(await stuck.received(100)), messages);
});

function gate() {
  let resolve;
  return { promise: new Promise((given) => (resolve = given)), resolve };
}

serverTest("a topic's policy sets the content type and the rate", async (server, t) => {
  const http = {
    defaultThrottlePolicy: { maxReceivesPerSecond: 2 },
    defaultRequestPolicy: { headerContentType: "application/json" },
    disableSubscriptionOverrides: true,
  };
  const [topic, dlq] = [await createTopic(server, "events", { DeliveryPolicy: { http } }), await createQueue(server)];
  const hook = await startWebhook(t);
  await hook.join(topic, { DeliveryPolicy: { throttlePolicy: { maxReceivesPerSecond: 100 } }, ...deadLettersTo(dlq) });
  hook.answer = () => 400;
  await topic.publishBatch(numbered(5).map((Message) => ({ Message })));
  const times = (await deadLetters(dlq, 5)).map((dead) => dead.Death.Attempts[0].ReceivedAt).sort();
  assert.ok(times[4] - times[0] >= 1000, `${times}`);
  assert.equal(hook.calls.at(-1).headers["content-type"], "application/json");
});

serverTest("a password in the URL is sent, and never shown", async (server, t) => {
  const [topic, hook] = [await createTopic(server), await startWebhook(t)];
  const shown = hook.url.replace("//", "//ann:****@");
  hook.url = hook.url.replace("//", "//ann:secret@");
  const subscription = await hook.join(topic);
  assert.equal(hook.calls[0].headers.authorization, `Basic ${btoa("ann:secret")}`);
  assert.equal((await subscription.attributes()).Endpoint, shown);
  assert.equal((await topic.subscriptions())[0].Endpoint, shown);
});

test("HTTPS needs a certificate that the server trusts", async (t) => {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => path.join(scratchFolder(), name));
  const make = "req -x509 -newkey ed25519 -nodes -subj /CN=hook -addext subjectAltName=IP:127.0.0.1";
  assert.equal((await run("openssl", [...make.split(" "), "-keyout", key, "-out", cert])).code, 0);
  const hook = await startWebhook(t, { key: readFileSync(key), cert: readFileSync(cert) });

  const wary = await startServer(t);
  await (await createTopic(wary)).subscribe("https", hook.url);
  await wary.logs(/cannot deliver to .*certificate/);
  assert.deepEqual(hook.calls, []);

  const topic = await createTopic(await startServer(t, { env: { SSL_CERT_FILE: cert } }));
  await hook.join(topic, RAW);
  await topic.publish("hello");
  assert.deepEqual(bodies(await hook.received(1)), ["hello"]);
});

serverTest(
  "a retry that was waiting survives kill -9, and so does the signing key",
  { durable: true },
  async (server, t) => {
    const [topic, hook] = [await createTopic(server), await startWebhook(t)];
    await hook.join(topic, retries({ numRetries: 100, minDelayTarget: 1, maxDelayTarget: 1 }));
    hook.answer = ({ body }) => (JSON.parse(body).Message === "work" ? 500 : 200);
    await topic.publish("work");
    await hook.received(2);
    await server.restart();
    const before = (await hook.received(2)).length;
    // A letter that was out at the crash comes again when its lease of 30 seconds ends.
    const { body } = await eventually(() => hook.calls[before + 1] ?? assert.fail("no retry"), { timeoutMs: 60_000 });
    assert.ok(await isSigned(JSON.parse(body)));
  },
);

serverTest("letters that wait when their subscription ends are counted as failed", async (server, t) => {
  const [topic, hook] = [await createTopic(server), await startWebhook(t)];
  const subscription = await hook.join(topic);
  hook.answer = () => 500;
  await topic.publishBatch(numbered(3).map((Message) => ({ Message })));
  await hook.received(3);
  await subscription.end();
  await server.advance(10);
  const failed = metricOf("AWS/SNS", "TopicName")("events", "NumberOfNotificationsFailed");
  assert.equal(await new Watcher(server).overall(failed), 3);
});

serverTest("a server stops while a webhook keeps it waiting", async (server, t) => {
  const [topic, hook] = [await createTopic(server), await startWebhook(t)];
  await hook.join(topic);
  hook.answer = () => gate().promise;
  await topic.publish("work");
  await hook.received(1);
  await server.stop();
});
