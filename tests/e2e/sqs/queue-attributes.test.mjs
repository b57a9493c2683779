import assert from "node:assert/strict";
import { refused } from "../support/errors.mjs";
import { arnOf, createQueue } from "../support/queue.mjs";
import { sqsTest } from "../support/server.mjs";

const DEFAULTS = {
  ApproximateNumberOfMessages: "0",
  ApproximateNumberOfMessagesDelayed: "0",
  ApproximateNumberOfMessagesNotVisible: "0",
  DelaySeconds: "0",
  MaximumMessageSize: "1048576",
  MessageRetentionPeriod: "345600",
  ReceiveMessageWaitTimeSeconds: "0",
  SqsManagedSseEnabled: "true",
  VisibilityTimeout: "30",
};
const FIFO_DEFAULTS = {
  ContentBasedDeduplication: "false",
  DeduplicationScope: "queue",
  FifoQueue: "true",
  FifoThroughputLimit: "perQueue",
};
const RANGES = {
  DelaySeconds: [0, 900],
  KmsDataKeyReusePeriodSeconds: [60, 86400],
  MaximumMessageSize: [1024, 1048576],
  MessageRetentionPeriod: [60, 1209600],
  ReceiveMessageWaitTimeSeconds: [0, 20],
  VisibilityTimeout: [0, 43200],
};
const ENCRYPTION = ["KmsMasterKeyId", "KmsDataKeyReusePeriodSeconds", "SqsManagedSseEnabled"];

const unknown = (call, name) => refused(call, "InvalidAttributeName", `Unknown Attribute ${name}.`);

sqsTest("new queues have AWS's defaults and nothing else", async (server) => {
  for (const [name, extra] of [
    ["jobs", {}],
    ["jobs.fifo", FIFO_DEFAULTS],
  ]) {
    const { CreatedTimestamp, LastModifiedTimestamp, ...rest } = await (await createQueue(server, name)).attributes();
    assert.deepEqual(rest, { ...DEFAULTS, ...extra, QueueArn: arnOf(name) });
    assert.match(CreatedTimestamp, /^\d+$/);
    assert.ok(Math.abs(CreatedTimestamp - Date.now() / 1000) < 60);
    assert.equal(LastModifiedTimestamp, CreatedTimestamp);
  }
});

sqsTest("a change moves LastModifiedTimestamp only", async (server) => {
  const queue = await createQueue(server);
  const before = await queue.attributes();
  await server.advance(100);
  await queue.set({ DelaySeconds: 1 });
  const after = await queue.attributes();
  assert.equal(after.CreatedTimestamp, before.CreatedTimestamp);
  assert.ok(after.LastModifiedTimestamp - before.LastModifiedTimestamp >= 100);
});

sqsTest("only the attributes asked for come back", async (server) => {
  const queue = await createQueue(server);
  assert.deepEqual(await queue.attributes(["DelaySeconds", "RedrivePolicy", "Policy"]), { DelaySeconds: "0" });
  assert.equal((await queue.call("getQueueAttributes")).Attributes, undefined);
  await unknown(queue.attributes(["QueueArn", "Colour"]), "Colour");
});

sqsTest("numbers are accepted up to the ends of their ranges and no further", async (server) => {
  const queue = await createQueue(server, "jobs", { KmsMasterKeyId: "key" });
  for (const [name, [low, high]] of Object.entries(RANGES)) {
    for (const value of [low, high]) {
      await queue.set({ [name]: value });
      assert.deepEqual(await queue.attributes([name]), { [name]: `${value}` });
    }
    for (const value of [low - 1, high + 1, "9000000000000000", `${2 ** 32 + low}`, "1".repeat(30), "ten", "60.5"]) {
      const message = `Invalid value for the parameter ${name}.`;
      await refused(queue.set({ [name]: value }), "InvalidAttributeValue", message);
      await refused(createQueue(server, "other", { [name]: value }), "InvalidAttributeValue", message);
    }
  }
});

sqsTest("a refused change changes nothing", async (server) => {
  const queue = await createQueue(server);
  const before = await queue.attributes();
  await refused(queue.set({ DelaySeconds: 5, MaximumMessageSize: 1, VisibilityTimeout: 5 }), "InvalidAttributeValue");
  await refused(queue.call("setQueueAttributes"), "MissingRequiredParameterException");
  assert.deepEqual(await queue.attributes(), before);
});

sqsTest("unknown and read-only attributes cannot be set", async (server) => {
  const queue = await createQueue(server);
  for (const name of ["Colour", "delayseconds", "QueueArn", "CreatedTimestamp", "ApproximateNumberOfMessages"]) {
    await unknown(queue.set({ [name]: "1" }), name);
    await unknown(createQueue(server, "other", { [name]: "1" }), name);
  }
});

sqsTest("FIFO attributes are refused on a standard queue", async (server) => {
  const queue = await createQueue(server);
  await unknown(queue.set({ FifoQueue: true }), "FifoQueue");
  await unknown(queue.set({ ContentBasedDeduplication: true }), "ContentBasedDeduplication");
  await unknown(createQueue(server, "other", { ContentBasedDeduplication: true }), "ContentBasedDeduplication");
  for (const [name, value] of [
    ["DeduplicationScope", "queue"],
    ["FifoThroughputLimit", "perQueue"],
  ]) {
    const message = `You can specify the ${name} only when FifoQueue is set to true.`;
    await refused(createQueue(server, "other", { [name]: value }), "InvalidAttributeName", message);
  }
});

sqsTest("a FIFO queue stays one", async (server) => {
  const message = "Invalid value for the parameter FifoQueue. Reason: Modifying queue type is not supported.";
  await refused((await createQueue(server, "jobs.fifo")).set({ FifoQueue: false }), "InvalidAttributeValue", message);
});

sqsTest("booleans are read in any case and returned in lower case", async (server) => {
  const queue = await createQueue(server, "jobs.fifo", { FifoQueue: "True", ContentBasedDeduplication: "TRUE" });
  const names = ["FifoQueue", "ContentBasedDeduplication"];
  assert.deepEqual(await queue.attributes(names), { FifoQueue: "true", ContentBasedDeduplication: "true" });
  await createQueue(server, "jobs.fifo", { FifoQueue: "TRUE", ContentBasedDeduplication: "True" });
  await queue.set({ ContentBasedDeduplication: "False" });
  assert.equal((await queue.attributes()).ContentBasedDeduplication, "false");
  await refused(queue.set({ ContentBasedDeduplication: "maybe" }), "InvalidAttributeValue");
});

sqsTest("throughput per group needs deduplication per group", async (server) => {
  const queue = await createQueue(server, "jobs.fifo");
  for (const bad of [
    { FifoThroughputLimit: "perMessageGroupId" },
    { FifoThroughputLimit: "x" },
    { DeduplicationScope: "x" },
  ]) {
    await refused(queue.set(bad), "InvalidAttributeValue");
  }
  const high = { DeduplicationScope: "messageGroup", FifoThroughputLimit: "perMessageGroupId" };
  await queue.set(high);
  assert.deepEqual(await queue.attributes(Object.keys(high)), high);
  await refused(queue.set({ DeduplicationScope: "queue" }), "InvalidAttributeValue");
});

sqsTest("a KMS key turns SQS's own encryption off, and removing it does not turn it back on", async (server) => {
  const queue = await createQueue(server);
  const kms = { KmsMasterKeyId: "alias/jobs", KmsDataKeyReusePeriodSeconds: "6000" };
  await queue.set(kms);
  assert.deepEqual(await queue.attributes(ENCRYPTION), { ...kms, SqsManagedSseEnabled: "false" });
  await queue.set({ KmsMasterKeyId: "", KmsDataKeyReusePeriodSeconds: 300 });
  assert.deepEqual(await queue.attributes(ENCRYPTION), { SqsManagedSseEnabled: "false" });
  await refused(
    queue.set({ KmsMasterKeyId: "alias/jobs", SqsManagedSseEnabled: true }),
    "InvalidAttributeName",
    "You can use one type of server-side encryption (SSE) at one time. You can either enable KMS SSE or SQS SSE.",
  );
});

sqsTest("policies read back as they were set, and an empty string removes them", async (server) => {
  const policies = {
    Policy: {
      Version: "2012-10-17",
      Statement: [{ Effect: "Allow", Principal: "*", Action: "sqs:*", Resource: arnOf("jobs") }],
    },
    RedriveAllowPolicy: { redrivePermission: "byQueue", sourceQueueArns: [arnOf("a"), arnOf("b")] },
    RedrivePolicy: { deadLetterTargetArn: (await createQueue(server, "dlq")).arn, maxReceiveCount: 4 },
  };
  const indented = Object.fromEntries(
    Object.entries(policies).map(([name, json]) => [name, JSON.stringify(json, null, 2)]),
  );
  const queue = await createQueue(server, "jobs", { ...indented, ReceiveMessageWaitTimeSeconds: 1 });
  await createQueue(server, "jobs", indented);
  const all = await queue.attributes();
  assert.equal(all.ReceiveMessageWaitTimeSeconds, "1");
  for (const [name, json] of Object.entries(policies)) {
    assert.deepEqual(JSON.parse(all[name]), json);
    await queue.set({ [name]: "" });
    assert.deepEqual(await queue.attributes([name]), {});
  }
  await refused(queue.set({ Policy: "{not json" }), "InvalidAttributeValue");
});
