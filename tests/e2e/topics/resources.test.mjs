import assert from "node:assert/strict";
import { paginateListSubscriptionsByTopic, paginateListTopics } from "@aws-sdk/client-sns";
import { request } from "../support/http.mjs";
import { ACCOUNT } from "../support/processes.mjs";
import { arnOf, numbered } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";
import { startWebhook } from "./peers.mjs";
import { createTopic, fails, invalidParameter, snsClient, topicArn } from "./topic.mjs";

serverTest("a new topic has AWS's attributes, and what is set reads back", async (server) => {
  const topic = await createTopic(server);
  const { Policy, EffectiveDeliveryPolicy, ...plain } = await topic.attributes();
  const counts = { SubscriptionsConfirmed: "0", SubscriptionsPending: "0", SubscriptionsDeleted: "0" };
  assert.deepEqual(plain, { TopicArn: topicArn("events"), Owner: ACCOUNT, DisplayName: "", ...counts });
  assert.equal(JSON.parse(Policy).Statement[0].Resource, topic.arn);
  assert.deepEqual(JSON.parse(EffectiveDeliveryPolicy).http, {
    defaultHealthyRetryPolicy: {
      minDelayTarget: 20,
      maxDelayTarget: 20,
      numRetries: 3,
      numMaxDelayRetries: 0,
      numNoDelayRetries: 0,
      numMinDelayRetries: 0,
      backoffFunction: "linear",
    },
    disableSubscriptionOverrides: false,
    defaultRequestPolicy: { headerContentType: "text/plain; charset=UTF-8" },
  });

  const settings = {
    DisplayName: "Événements <&>",
    DeliveryPolicy: '{ "http": { "defaultHealthyRetryPolicy": { "numRetries": 5 } } }',
    KmsMasterKeyId: "alias/aws/sns",
    TracingConfig: "Active",
    SignatureVersion: "1",
    SQSSuccessFeedbackSampleRate: "0",
    HTTPFailureFeedbackRoleArn: `arn:aws:iam::${ACCOUNT}:role/logs`,
  };
  for (const [name, value] of Object.entries(settings)) await topic.set(name, value);
  const shown = await topic.attributes();
  assert.deepEqual({ ...shown, ...settings }, shown);
  assert.equal(JSON.parse(shown.EffectiveDeliveryPolicy).http.defaultHealthyRetryPolicy.numRetries, 5);
  for (const name of Object.keys(settings)) await topic.set(name, "");
  assert.deepEqual(await topic.attributes(), { Policy, EffectiveDeliveryPolicy, ...plain });

  const { FifoTopic, ContentBasedDeduplication } = await (await createTopic(server, "events.fifo")).attributes();
  assert.deepEqual([FifoTopic, ContentBasedDeduplication], ["true", "false"]);
});

serverTest("creating and deleting can be repeated, and mistakes are refused", async (server) => {
  const topic = await createTopic(server, "events", { DisplayName: "A" });
  const create = (Name, input) => topic.sns.createTopic({ Name, ...input });
  assert.equal((await create("events")).TopicArn, topic.arn);
  await create("events", { Attributes: { DisplayName: "A", FifoTopic: "False" } });
  await invalidParameter(create("events", { Attributes: { DisplayName: "B" } }), /exists with different attributes/);
  await invalidParameter(create("events", { Tags: [{ Key: "a", Value: "b" }] }), /exists with different tags/);
  for (const name of ["", "a.b", "a:b", ".fifo", "x".repeat(257)]) await invalidParameter(create(name), "Topic Name");
  await invalidParameter(create("a.fifo"), /FifoTopic/);
  await invalidParameter(topic.set("Colour", "red"), "AttributeName");
  for (const [name, value] of Object.entries({
    FifoTopic: true,
    ContentBasedDeduplication: true,
    Policy: "{",
    SignatureVersion: 3,
    MaximumMessageSize: 1023,
    ArchivePolicy: { MessageRetentionPeriod: 30 },
    DeliveryPolicy: {
      http: { defaultHealthyRetryPolicy: { numRetries: 100, minDelayTarget: 60, maxDelayTarget: 60 } },
    },
  })) {
    await invalidParameter(topic.set(name, value), new RegExp(`^Invalid parameter: ${name}: `));
  }

  const { subscription } = await topic.queue("jobs");
  for (let i = 0; i < 2; i++) await topic.sns.deleteTopic({ TopicArn: topic.arn });
  await fails(topic.attributes(), "NotFound", "Topic does not exist");
  await fails(subscription.attributes(), "NotFound", "Subscription does not exist");
  await subscription.end();
});

serverTest("a subscription has AWS's attributes, which can be set and cleared", async (server, t) => {
  const topic = await createTopic(server);
  const { subscription, arn } = await topic.queue("jobs");
  const initial = await subscription.attributes();
  assert.deepEqual(initial, {
    SubscriptionArn: subscription.arn,
    TopicArn: topic.arn,
    Owner: ACCOUNT,
    Protocol: "sqs",
    Endpoint: arn,
    RawMessageDelivery: "false",
    PendingConfirmation: "false",
    ConfirmationWasAuthenticated: "true",
    SubscriptionPrincipal: `arn:aws:iam::${ACCOUNT}:root`,
  });
  const settings = { FilterPolicy: '{"a": ["b"]}', RedrivePolicy: `{"deadLetterTargetArn": "${arnOf("dlq")}"}` };
  for (const [name, value] of Object.entries(settings)) await subscription.set(name, value);
  await subscription.set("RawMessageDelivery", "True");
  const derived = { RawMessageDelivery: "true", FilterPolicyScope: "MessageAttributes" };
  assert.deepEqual(await subscription.attributes(), { ...initial, ...settings, ...derived });
  for (const same of [{}, derived]) assert.equal((await topic.subscribe("sqs", arn, same)).arn, subscription.arn);
  await invalidParameter(topic.subscribe("sqs", arn, { RawMessageDelivery: false }), /different attributes/);

  await subscription.set("FilterPolicy", {});
  await subscription.set("RedrivePolicy", undefined);
  await subscription.set("RawMessageDelivery", false);
  assert.deepEqual(await subscription.attributes(), initial);

  const DeliveryPolicy = { healthyRetryPolicy: { numRetries: 1 }, sicklyRetryPolicy: null, guaranteed: false };
  const hook = await topic.subscribe("http", (await startWebhook(t)).url, { DeliveryPolicy });
  const { PendingConfirmation, EffectiveDeliveryPolicy } = await hook.attributes();
  assert.deepEqual(
    [PendingConfirmation, JSON.parse(EffectiveDeliveryPolicy).healthyRetryPolicy.numRetries],
    ["true", 1],
  );
});

serverTest("a bad subscription is refused", async (server) => {
  const [topic, fifo] = [await createTopic(server), await createTopic(server, "events.fifo")];
  await invalidParameter(topic.subscribe("pigeon", "x"), "Amazon SNS does not support this protocol string: pigeon");
  await invalidParameter(topic.subscribe("sms", "+15555550100"), /does not support SMS/);
  await invalidParameter(topic.subscribe("sqs", `${server.url}/${ACCOUNT}/jobs`), "SQS endpoint ARN");
  await invalidParameter(topic.subscribe("lambda", topic.arn), "Lambda endpoint ARN");
  await invalidParameter(topic.subscribe("https", server.url), "Endpoint must match the specified protocol");
  await invalidParameter(topic.subscribe("sqs", arnOf("jobs.fifo")), /FIFO SQS Queues can not/);
  await invalidParameter(fifo.subscribe("http", server.url), /Invalid protocol type/);
  const RedrivePolicy = { deadLetterTargetArn: arnOf("dlq") };
  await invalidParameter(fifo.subscribe("sqs", arnOf("jobs.fifo"), { RedrivePolicy }), /must use a FIFO queue as DLQ/);

  const many = (count) => numbered(count, "v");
  for (const [attributes, reason] of [
    [{ RawMessageDelivery: "yes" }, "RawMessageDelivery: Invalid value [yes]. Must be true or false."],
    [{ RedrivePolicy: { deadLetterTargetArn: "dlq" } }, "RedrivePolicy: deadLetterTargetArn is an invalid arn"],
    [{ FilterPolicy: { a: many(13), b: many(12) } }, "FilterPolicy: Filter policy is too complex"],
    [
      { FilterPolicy: Object.fromEntries(many(6).map((key) => [key, [1]])) },
      "FilterPolicy: Filter policy can not have more than 5 keys",
    ],
    [
      { FilterPolicy: { a: { b: [1] } } },
      "Filter policy scope MessageAttributes does not support nested filter policy",
    ],
  ]) {
    await invalidParameter(topic.subscribe("sqs", arnOf("jobs"), attributes), `Attributes Reason: ${reason}`);
  }
  assert.deepEqual(await topic.subscriptions(), []);
});

serverTest("tags and permissions", async (server) => {
  const topic = await createTopic(server);
  const [ResourceArn, TopicArn] = [topic.arn, topic.arn];
  const tag = (keys) => topic.sns.tagResource({ ResourceArn, Tags: keys.map((Key) => ({ Key, Value: "v" })) });
  await tag(numbered(50));
  await fails(tag(["more"]), "TagLimitExceeded");
  await topic.sns.untagResource({ ResourceArn, TagKeys: numbered(49) });
  assert.deepEqual((await topic.sns.listTagsForResource({ ResourceArn })).Tags, [{ Key: "m49", Value: "v" }]);
  await fails(topic.sns.listTagsForResource({ ResourceArn: topicArn("missing") }), "ResourceNotFound");

  const { Policy } = await topic.attributes();
  const grant = (Label, action) =>
    topic.sns.addPermission({ TopicArn, Label, AWSAccountId: ["111122223333"], ActionName: [action] });
  await grant("partner", "Publish");
  await invalidParameter(grant("partner", "Publish"), /Already exists/);
  await invalidParameter(grant("other", "SendMessage"), /out of service scope/);
  assert.deepEqual(JSON.parse((await topic.attributes()).Policy).Statement[1], {
    Sid: "partner",
    Effect: "Allow",
    Principal: { AWS: "arn:aws:iam::111122223333:root" },
    Action: "SNS:Publish",
    Resource: topic.arn,
  });
  await topic.sns.removePermission({ TopicArn, Label: "partner" });
  assert.equal((await topic.attributes()).Policy, Policy);
});

serverTest("listings come in pages of 100, for one region, and a reset empties them", async (server) => {
  const topic = await createTopic(server, "m");
  const client = topic.sns;
  await snsClient(server, { region: "eu-west-1" }).createTopic({ Name: "abroad" });
  await (await createTopic(server, "m0")).subscribe("sqs", arnOf("other"));
  for (const Name of numbered(100))
    await Promise.all([client.createTopic({ Name }), topic.subscribe("sqs", arnOf(Name))]);
  const sizes = async (pages, list) => {
    const all = [];
    for await (const page of pages) all.push(page[list].length);
    return all;
  };
  assert.deepEqual(await sizes(paginateListTopics({ client }, {}), "Topics"), [100, 1]);
  const own = paginateListSubscriptionsByTopic({ client }, { TopicArn: topic.arn });
  assert.deepEqual(await sizes(own, "Subscriptions"), [100]);
  await invalidParameter(client.listTopics({ NextToken: "nonsense" }), "NextToken");

  await request(`${server.url}/_nixie/reset`, { method: "POST" });
  assert.deepEqual(
    [(await client.listTopics({})).Topics, (await client.listSubscriptions({})).Subscriptions],
    [[], []],
  );
});
