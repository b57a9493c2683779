import assert from "node:assert/strict";
import { SQS_CLIENTS } from "../support/clients.mjs";
import { invalid, missing, refused } from "../support/errors.mjs";
import { ACCOUNT } from "../support/processes.mjs";
import { Queue, TYPES, arnOf, createQueue, range } from "../support/queue.mjs";
import { serverTest, sqsTest } from "../support/server.mjs";

const namesOf = (reply) => (reply.QueueUrls ?? []).map((url) => url.split("/").at(-1));

sqsTest("a new queue has a URL and an ARN made of its name", async (server) => {
  const queue = await createQueue(server, "Jobs_1-a");
  assert.equal(queue.url, `${server.url}/${ACCOUNT}/Jobs_1-a`);
  assert.deepEqual(await queue.attributes(["QueueArn"]), { QueueArn: arnOf("Jobs_1-a") });
  for (const owner of [undefined, ACCOUNT]) {
    assert.equal(
      (await server.sqs.getQueueUrl({ QueueName: "Jobs_1-a", QueueOwnerAWSAccountId: owner })).QueueUrl,
      queue.url,
    );
  }
  await refused(server.sqs.getQueueUrl({ QueueName: "jobs_1-a" }), "QueueDoesNotExist");
  await refused(
    server.sqs.getQueueUrl({ QueueName: "Jobs_1-a", QueueOwnerAWSAccountId: "111122223333" }),
    "QueueDoesNotExist",
  );
});

sqsTest("creating a queue again compares only the attributes given, with their current values", async (server) => {
  const queue = await createQueue(server, "jobs", { VisibilityTimeout: 60, DelaySeconds: 5 });
  await queue.send("kept");
  for (const attributes of [{}, { VisibilityTimeout: 60 }, { MessageRetentionPeriod: 345600 }]) {
    assert.equal((await createQueue(server, "jobs", attributes)).url, queue.url);
  }
  await queue.set({ VisibilityTimeout: 70 });
  await createQueue(server, "jobs", { VisibilityTimeout: 70 });
  await refused(
    createQueue(server, "jobs", { DelaySeconds: 5, VisibilityTimeout: 60 }),
    "QueueNameExists",
    "A queue already exists with the same name and a different value for attribute VisibilityTimeout",
  );
  await queue.assertDepth({ delayed: 1 });
});

serverTest("clients that create one queue at the same time all get it", async (server) => {
  await Promise.all(range(20).map(async (n) => (await createQueue(server)).send(`${n}`)));
  await (await createQueue(server)).assertDepth({ visible: 20 });
});

sqsTest("a name has 1 to 80 allowed characters, counting .fifo", async (server) => {
  for (const name of ["a", "a".repeat(80), `${"a".repeat(75)}.fifo`, "test-queue.dlq"]) await createQueue(server, name);
  for (const name of ["a".repeat(81), `${"a".repeat(76)}.fifo`, "a b", "a/b", "a:b", "é", "a\n", ".", ".."]) {
    await invalid(createQueue(server, name));
  }
  await missing(server.sqs.createQueue({}), "QueueName");
  assert.equal(namesOf(await server.sqs.listQueues({})).length, 4);
});

sqsTest("the .fifo suffix and FifoQueue must agree", async (server) => {
  await invalid(server.sqs.createQueue({ QueueName: "jobs.fifo" }));
  await invalid(createQueue(server, "jobs.fifo", { FifoQueue: false }));
  await invalid(createQueue(server, "jobs", { FifoQueue: true }));
});

sqsTest("queues are listed by name, and by prefix", async (server) => {
  assert.equal((await server.sqs.listQueues({})).QueueUrls, undefined);
  for (const name of ["b", "ab", "c", "aa", "Ac"]) await createQueue(server, name);
  assert.deepEqual(namesOf(await server.sqs.listQueues({})), ["Ac", "aa", "ab", "b", "c"]);
  assert.deepEqual(namesOf(await server.sqs.listQueues({ QueueNamePrefix: "a" })), ["aa", "ab"]);
});

sqsTest("pages of queues skip none when one is deleted in between", async (server) => {
  const [first] = await Promise.all(["a", "b", "c", "d"].map((name) => createQueue(server, name)));
  const page = await server.sqs.listQueues({ MaxResults: 2 });
  assert.deepEqual(namesOf(page), ["a", "b"]);
  await first.call("deleteQueue");
  const last = await server.sqs.listQueues({ MaxResults: 2, NextToken: page.NextToken });
  assert.deepEqual([namesOf(last), last.NextToken], [["c", "d"], undefined]);
  for (const MaxResults of [0, 1001]) await invalid(server.sqs.listQueues({ MaxResults }));
  await invalid(server.sqs.listQueues({ MaxResults: 2, NextToken: "not a token!" }));
});

serverTest(
  "a list ends at 1000 queues, with a token only if MaxResults was given",
  { protocol: "bulk" },
  async (server) => {
    for (const n of range(1001)) await createQueue(server, `q${n}`);
    const plain = await server.sqs.listQueues({});
    assert.deepEqual([plain.QueueUrls.length, plain.NextToken], [1000, undefined]);
    const { NextToken } = await server.sqs.listQueues({ MaxResults: 1000 });
    assert.deepEqual(namesOf(await server.sqs.listQueues({ MaxResults: 1000, NextToken })), ["q999"]);
  },
);

sqsTest("regions are separate, and a miss names the region that has the queue", async (server) => {
  const here = await createQueue(server);
  const ireland = { sqs: SQS_CLIENTS[server.protocol](server.url, { region: "eu-west-1" }) };
  assert.deepEqual(namesOf(await ireland.sqs.listQueues({})), []);
  await refused(ireland.sqs.getQueueUrl({ QueueName: "jobs" }), "QueueDoesNotExist", /does not exist.*us-east-1/);
  const there = await createQueue(ireland);
  assert.equal((await there.attributes()).QueueArn, `arn:aws:sqs:eu-west-1:${ACCOUNT}:jobs`);
  await there.send("a");
  await here.assertNothingToReceive();
  assert.deepEqual(await there.receiveBodies(), ["a"]);
});

sqsTest("every action on a missing queue says so", async (server) => {
  const queue = new Queue(server, "nope", `${server.url}/${ACCOUNT}/nope`);
  const handle = { ReceiptHandle: "h" };
  const calls = {
    addPermission: { Label: "l", AWSAccountIds: [ACCOUNT], Actions: ["SendMessage"] },
    changeMessageVisibility: { ...handle, VisibilityTimeout: 1 },
    changeMessageVisibilityBatch: { Entries: [{ Id: "a", ...handle, VisibilityTimeout: 1 }] },
    deleteMessage: handle,
    deleteMessageBatch: { Entries: [{ Id: "a", ...handle }] },
    deleteQueue: {},
    getQueueAttributes: { AttributeNames: ["All"] },
    listDeadLetterSourceQueues: {},
    listQueueTags: {},
    purgeQueue: {},
    receiveMessage: {},
    removePermission: { Label: "l" },
    sendMessage: { MessageBody: "a" },
    sendMessageBatch: { Entries: [{ Id: "a", MessageBody: "a" }] },
    setQueueAttributes: { Attributes: { DelaySeconds: "1" } },
    tagQueue: { Tags: { a: "b" } },
    untagQueue: { TagKeys: ["a"] },
  };
  const message = `The specified queue does not exist${server.protocol === "query" ? " for this wsdl version" : ""}.`;
  await refused(server.sqs.getQueueUrl({ QueueName: "nope" }), "QueueDoesNotExist", message);
  for (const [method, input] of Object.entries(calls)) {
    await refused(queue.call(method, input), "QueueDoesNotExist", message);
    await missing(server.sqs[method](input), "QueueUrl");
  }
});

for (const { type, suffix } of TYPES) {
  sqsTest(`a ${type} queue made under a deleted name inherits nothing`, async (server) => {
    const old = await createQueue(server, `jobs${suffix}`, { VisibilityTimeout: 99 }, { team: "a" });
    const sameId = old.fifo ? { MessageDeduplicationId: "k" } : {};
    await old.send("old", sameId);
    const stale = await old.receiveOne();
    await old.call("deleteQueue");
    await refused(old.attributes(), "QueueDoesNotExist");

    const queue = await createQueue(server, old.name);
    assert.equal((await queue.attributes()).VisibilityTimeout, "30");
    assert.equal(await queue.tags(), undefined);
    await queue.send("new", sameId);
    assert.equal((await queue.receiveOne()).Body, "new");
    await Promise.allSettled([queue.delete(stale)]);
    await queue.assertDepth({ inFlight: 1 });
  });
}

sqsTest("a purge drops visible, delayed and in-flight messages, and no later ones", async (server) => {
  const queue = await createQueue(server);
  await queue.sendAll(["held", "visible", { MessageBody: "delayed", DelaySeconds: 60 }]);
  const held = await queue.receiveOne();
  await queue.assertDepth({ visible: 1, inFlight: 1, delayed: 1 });
  await queue.call("purgeQueue");
  await queue.call("purgeQueue");
  await queue.assertDepth({});
  await queue.send("later");
  await queue.delete(held);
  await server.advance(120);
  assert.deepEqual(await queue.receiveBodies(), ["later"]);
});

sqsTest("a purge forgets deduplication ids and unlocks groups", async (server) => {
  const queue = await createQueue(server, "jobs.fifo");
  await queue.send("first", { MessageDeduplicationId: "k" });
  await queue.receiveOne();
  await queue.call("purgeQueue");
  await queue.send("second", { MessageDeduplicationId: "k" });
  assert.deepEqual(await queue.receiveBodies(), ["second"]);
});
