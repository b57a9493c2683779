import assert from "node:assert/strict";
import { invalid, invalidValue, refused } from "../support/errors.mjs";
import { ACCOUNT, REGION } from "../support/processes.mjs";
import { arnOf, createPair, createQueue, createSource, numbered, redrivePolicy } from "../support/queue.mjs";
import { sqsTest } from "../support/server.mjs";

const allow = (dlq, policy) => dlq.set({ RedriveAllowPolicy: JSON.stringify(policy) });

sqsTest("a redrive policy reads back compact, in AWS's key order, with a numeric count", async (server) => {
  const { source, dlq } = await createPair(server);
  for (const [written, count] of [
    ["1", 1],
    ['"4"', 4],
    ["1000", 1000],
  ]) {
    const RedrivePolicy = `{\r\n  "maxReceiveCount": ${written},\r\n  "deadLetterTargetArn": "${dlq.arn}"\r\n}\r\n`;
    await source.set({ RedrivePolicy });
    assert.equal((await source.attributes()).RedrivePolicy, redrivePolicy(dlq.arn, count));
    await createQueue(server, source.name, { RedrivePolicy });
  }
  await refused(createSource(dlq, source.name, 5), "QueueNameExists", /attribute RedrivePolicy$/);
});

sqsTest("a faulty redrive policy is refused with its first fault, and changes nothing", async (server) => {
  const { source, dlq } = await createPair(server);
  const fifo = await createQueue(server, "dlq.fifo");
  const outOfRange = (count) =>
    `Invalid value for maxReceiveCount: ${count}, valid values are from 1 to 1000 both inclusive.`;
  const notSqs = "Only SQS queues are valid resources for deadLetterTargetArn.";
  for (const [policy, reason] of [
    ["{}", "Redrive policy does not contain mandatory attribute: maxReceiveCount."],
    [redrivePolicy(dlq.arn), "Redrive policy does not contain mandatory attribute: maxReceiveCount."],
    ['{"maxReceiveCount":1,"extra":1}', "Redrive policy does not contain mandatory attribute: deadLetterTargetArn."],
    [
      '{"maxReceiveCount":0,"deadLetterTargetArn":"x","extra":1}',
      "Only following attributes are supported: [maxReceiveCount, deadLetterTargetArn].",
    ],
    [redrivePolicy("jobs-dlq", 0), notSqs],
    [redrivePolicy(`arn:aws:sns:${REGION}:${ACCOUNT}:jobs-dlq`, 1), notSqs],
    [redrivePolicy(arnOf("nope"), 0), outOfRange(0)],
    [redrivePolicy(dlq.arn, "1001"), outOfRange(1001)],
    [
      redrivePolicy("arn:aws:sqs:eu-west-1:111122223333:jobs-dlq", 1),
      "Dead-letter target owner should be same as the source.",
    ],
    [
      redrivePolicy(`arn:aws:sqs:eu-west-1:${ACCOUNT}:dlq.fifo`, 1),
      "Dead-letter target must be in same region as the source.",
    ],
    [redrivePolicy(fifo.arn, 1), "Dead-letter queue must be same type of queue as the source.."],
    [redrivePolicy(arnOf("nope"), 1), "Dead letter target does not exist."],
  ]) {
    await invalidValue(source.set({ RedrivePolicy: policy }), "RedrivePolicy", policy, reason);
    await invalidValue(createQueue(server, "other", { RedrivePolicy: policy }), "RedrivePolicy", policy, reason);
  }
  for (const count of ["many", 1.5, null, [1], 2 ** 32 + 1])
    await invalid(source.set({ RedrivePolicy: redrivePolicy(dlq.arn, count) }));
  await invalid(fifo.set({ RedrivePolicy: redrivePolicy(dlq.arn, 1) }), /same type of queue/);
  for (const RedrivePolicy of ["not json", "[]", "5", "[".repeat(5000)]) {
    const message = "Invalid value for the parameter RedrivePolicy. Reason: Redrive policy is not a valid JSON map.";
    await refused(source.set({ RedrivePolicy }), "InvalidAttributeValue", message);
  }
  assert.equal((await source.attributes()).RedrivePolicy, redrivePolicy(dlq.arn, 1));
  await refused(server.sqs.getQueueUrl({ QueueName: "other" }), "QueueDoesNotExist");
});

sqsTest("an allow policy decides which queues may name a dead-letter queue", async (server) => {
  const dlq = await createQueue(server, "dlq");
  await allow(dlq, { redrivePermission: "byQueue", sourceQueueArns: ["listed", ...numbered(9)].map(arnOf) });
  await createSource(dlq, "listed");
  await invalid(createSource(dlq, "unlisted"));
  await allow(dlq, { redrivePermission: "denyAll" });
  await invalid(createSource(dlq, "m0"));
  await allow(dlq, { redrivePermission: "allowAll", sourceQueueArns: null });
  assert.equal((await dlq.attributes()).RedriveAllowPolicy, '{"redrivePermission":"allowAll"}');
  await createSource(dlq, "unlisted");
});

sqsTest("an existing source keeps working when the allow policy shuts it out", async (server) => {
  const { source, dlq } = await createPair(server);
  await allow(dlq, { redrivePermission: "denyAll" });
  await source.set({ VisibilityTimeout: 10 });
  await source.send("a");
  await source.exhaust();
  await dlq.assertDepth({ visible: 1 });
});

sqsTest("a faulty allow policy is refused", async (server) => {
  const dlq = await createQueue(server, "dlq");
  for (const [redrivePermission, count] of [
    ["byQueue", 0],
    ["byQueue", 11],
    ["allowAll", 1],
    ["denyAll", 1],
  ]) {
    await invalid(allow(dlq, { redrivePermission, sourceQueueArns: numbered(count).map(arnOf) }));
  }
  await refused(dlq.set({ RedriveAllowPolicy: "{" }), "InvalidAttributeValue");
  await refused(allow(dlq, { redrivePermission: "some" }), "InvalidAttributeValue");
  await refused(allow(dlq, { redrivePermission: "allowAll", extra: 1 }), "InvalidAttributeValue");
});

sqsTest("the sources of a dead-letter queue are listed in pages, as their policies stand now", async (server) => {
  const dlq = await createQueue(server, "dlq");
  const list = (input) => dlq.call("listDeadLetterSourceQueues", input);
  assert.deepEqual((await list()).queueUrls ?? [], []);
  const [a, b, c] = await Promise.all(["a", "b", "c"].map((name) => createSource(dlq, name)));
  await createPair(server);
  const page = await list({ MaxResults: 2 });
  assert.deepEqual(page.queueUrls, [a.url, b.url]);
  const last = await list({ MaxResults: 2, NextToken: page.NextToken });
  assert.deepEqual([last.queueUrls, last.NextToken], [[c.url], undefined]);
  await a.set({ RedrivePolicy: "" });
  await b.call("deleteQueue");
  assert.deepEqual((await list()).queueUrls, [c.url]);
});
