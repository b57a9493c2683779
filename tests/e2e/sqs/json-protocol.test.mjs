import assert from "node:assert/strict";
import { assertErrorReply } from "../support/errors.mjs";
import { jsonCall } from "../support/http.mjs";
import { createQueue } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";

const call = (server, action, input) => jsonCall(server.url, `AmazonSQS.${action}`, input);

serverTest("empty collections are left out of JSON replies", async (server) => {
  assert.equal((await call(server, "ListQueues")).text, "{}");
  const queue = await createQueue(server);
  for (const action of ["ReceiveMessage", "ListQueueTags", "GetQueueAttributes"]) {
    const reply = await call(server, action, { QueueUrl: queue.url });
    assert.deepEqual(
      [reply.status, reply.headers["content-type"], reply.text],
      [200, "application/x-amz-json-1.0", "{}"],
    );
  }
});

serverTest("a JSON error has both its shape and its Query code", async (server) => {
  const reply = await call(server, "GetQueueUrl", { QueueName: "nope" });
  assert.equal(reply.status, 400);
  assert.deepEqual(reply.json, {
    __type: "com.amazonaws.sqs#QueueDoesNotExist",
    message: "The specified queue does not exist.",
  });
  assert.equal(reply.headers["x-amzn-query-error"], "AWS.SimpleQueueService.NonExistentQueue;Sender");
});

serverTest("every reply has its own request id, and Nixie's version", async (server) => {
  const replies = await Promise.all(
    ["ListQueues", "ListQueues", "GetQueueUrl", "Dance"].map((action) => call(server, action)),
  );
  assert.deepEqual(
    replies.map((reply) => reply.status),
    [200, 200, 400, 400],
  );
  for (const { headers } of replies) {
    assert.match(headers["x-amzn-requestid"], /^[0-9a-f-]{36}$/);
    assert.match(headers["x-nixie-version"], /^\d+\.\d+/);
  }
  assert.equal(new Set(replies.map((reply) => reply.headers["x-amzn-requestid"])).size, 4);
});

serverTest("a JSON call may be posted to the queue's URL", async (server) => {
  const queue = await createQueue(server);
  for (const input of [{ QueueUrl: queue.url }, {}]) {
    assert.equal((await jsonCall(queue.url, "AmazonSQS.SendMessage", { ...input, MessageBody: "a" })).status, 200);
  }
  await queue.assertDepth({ visible: 2 });
});

serverTest("nulls and empty collections, as some SDKs send them, count as absent", async (server) => {
  const queue = await createQueue(server);
  const sent = await call(server, "SendMessage", {
    QueueUrl: "jobs",
    MessageBody: "a",
    DelaySeconds: null,
    MessageAttributes: {},
  });
  assert.deepEqual(Object.keys(sent.json).sort(), ["MD5OfMessageBody", "MessageId"]);
  const attribute = {
    DataType: "String",
    StringValue: "v",
    BinaryValue: null,
    StringListValues: [],
    BinaryListValues: [],
  };
  await call(server, "SendMessage", { QueueUrl: "jobs", MessageBody: "b", MessageAttributes: { note: attribute } });
  assert.deepEqual(await queue.receiveBodies({ AttributeNames: [], MessageAttributeNames: [] }), ["a", "b"]);
});

serverTest("escapes in a JSON string are decoded before the body is checked", async (server) => {
  const queue = await createQueue(server);
  const send = (escaped) => call(server, "SendMessage", `{"QueueUrl":"jobs","MessageBody":"${escaped}"}`);
  await send(String.raw`\ud83d\ude00\u00e9\/`);
  assertErrorReply(await send(String.raw`\u0001`), "InvalidMessageContents");
  assert.equal((await send(String.raw`\ud83d`)).status, 400);
  assert.deepEqual(await queue.receiveBodies(), ["😀é/"]);
});

serverTest("a value of the wrong type is refused and not ignored", async (server) => {
  const queue = await createQueue(server);
  for (const wrong of [
    { MessageBody: 5 },
    { MessageBody: { a: 1 } },
    { DelaySeconds: "soon" },
    { DelaySeconds: 1.5 },
    { DelaySeconds: 2 ** 32 },
    { DelaySeconds: 1e30 },
    { MessageAttributes: ["a"] },
    { MessageAttributes: { a: "b" } },
    { MessageAttributes: { a: { DataType: "Binary", BinaryValue: "not base64!" } } },
  ]) {
    const reply = await call(server, "SendMessage", { QueueUrl: "jobs", MessageBody: "a", ...wrong });
    assert.equal(reply.status, 400, JSON.stringify(wrong));
  }
  await queue.assertDepth({});
});
