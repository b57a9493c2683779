import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { invalid, invalidValue, missing, refused } from "../support/errors.mjs";
import { jsonCall } from "../support/http.mjs";
import { MIB, bodiesOf, createQueue, numbered, text } from "../support/queue.mjs";
import { serverTest, sqsTest } from "../support/server.mjs";

const TRACE = "Root=1-5759e988-bd862e3fe1be46a994272793;Sampled=1";
const traced = (value) => ({ MessageSystemAttributes: { AWSTraceHeader: text(value) } });
const tooLarge = (limit) => `One or more parameters are invalid. Reason: Message must be shorter than ${limit} bytes.`;
const fieldsOf = (reply) =>
  Object.keys(reply)
    .filter((name) => name !== "$metadata")
    .sort();

sqsTest("a plain message has no attribute fields, sent or received", async (server) => {
  const queue = await createQueue(server);
  const sent = await queue.send("hello");
  assert.deepEqual(fieldsOf(sent), ["MD5OfMessageBody", "MessageId"]);
  assert.match(sent.MessageId, /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/);
  const { ReceiptHandle, ...rest } = await queue.receiveOne({ AttributeNames: undefined });
  assert.ok(ReceiptHandle);
  assert.deepEqual(rest, {
    MessageId: sent.MessageId,
    Body: "hello",
    MD5OfBody: createHash("md5").update("hello").digest("hex"),
  });
});

sqsTest("a receive gives one message unless asked for up to ten, in send order", async (server) => {
  const queue = await createQueue(server);
  const bodies = numbered(15);
  await queue.sendAll(bodies);
  assert.deepEqual(bodiesOf((await queue.call("receiveMessage")).Messages), bodies.slice(0, 1));
  assert.deepEqual(await queue.receiveBodies(), bodies.slice(1, 11));
  await queue.assertDepth({ visible: 4, inFlight: 11 });
  for (const count of [0, 11, -1]) {
    await invalidValue(
      queue.receive({ MaxNumberOfMessages: count }),
      "MaxNumberOfMessages",
      count,
      "Must be between 1 and 10, if provided.",
    );
  }
});

sqsTest("bodies come back byte for byte", async (server) => {
  const queue = await createQueue(server);
  const bodies = [
    " ",
    "\t\r\n a \r",
    '<a b="c">&amp;]]>\'</a>',
    "a+b=c&d%20\\u0041",
    "\x7f\x85\ud7ff\ue000\ufffd",
    "😀\u{10ffff}",
    "\ufeffa",
  ];
  await queue.sendAll(bodies);
  assert.deepEqual(await queue.receiveBodies(), bodies);
});

sqsTest("a body is not empty and holds only the characters of XML", async (server) => {
  const queue = await createQueue(server);
  for (const body of ["", undefined]) await missing(queue.send(body), "MessageBody");
  for (const character of ["\0", "\b", "\v", "\f", "\x1f", "\ufffe", "\uffff"]) {
    await refused(queue.send(`a${character}`), "InvalidMessageContents");
    await invalid(queue.send("a", { MessageAttributes: { note: text(`a${character}`) } }));
  }
  await queue.assertDepth({});
});

sqsTest("a message may be exactly 1 MiB, counted in bytes", async (server) => {
  const queue = await createQueue(server);
  const body = "é".repeat(MIB / 2);
  await queue.send(body);
  await invalid(queue.send(`${body}a`), tooLarge(MIB));
  assert.ok((await queue.receiveOne()).Body === body);
});

sqsTest("an attribute's name, type and value count towards the size, and the trace header does not", async (server) => {
  const queue = await createQueue(server, "jobs", { MaximumMessageSize: 1024 });
  const twentyBytes = { MessageAttributes: { name: text("0123456789") } };
  await queue.send("a".repeat(1004), twentyBytes);
  await invalid(queue.send("a".repeat(1005), twentyBytes), tooLarge(1024));
  await queue.send("a".repeat(1024), traced(TRACE));
  await queue.assertDepth({ visible: 2 });
});

sqsTest("system attributes are returned through either parameter", async (server) => {
  const queue = await createQueue(server, "jobs", { VisibilityTimeout: 0 });
  await queue.send("a");
  await server.advance(100);
  const first = (await queue.receiveOne()).Attributes;
  assert.deepEqual(fieldsOf(first), [
    "ApproximateFirstReceiveTimestamp",
    "ApproximateReceiveCount",
    "SenderId",
    "SentTimestamp",
  ]);
  for (const name of ["SentTimestamp", "ApproximateFirstReceiveTimestamp"]) assert.match(first[name], /^\d{13}$/);
  assert.ok(Math.abs(first.SentTimestamp - Date.now()) < 60_000);
  assert.ok(first.ApproximateFirstReceiveTimestamp - first.SentTimestamp >= 100_000);
  assert.equal(first.ApproximateReceiveCount, "1");

  await server.advance(100);
  const second = await queue.receiveOne({ AttributeNames: undefined, MessageSystemAttributeNames: ["All"] });
  assert.deepEqual(second.Attributes, { ...first, ApproximateReceiveCount: "2" });
  const third = await queue.receiveOne({ AttributeNames: ["ApproximateReceiveCount", "SequenceNumber"] });
  assert.deepEqual(third.Attributes, { ApproximateReceiveCount: "3" });
});

serverTest("both system attribute parameters together give their union", async (server) => {
  const queue = await createQueue(server);
  await queue.send("a");
  const { Attributes } = await queue.receiveOne({
    AttributeNames: ["SenderId"],
    MessageSystemAttributeNames: ["SentTimestamp"],
  });
  assert.deepEqual(fieldsOf(Attributes), ["SenderId", "SentTimestamp"]);
});

sqsTest("AWSTraceHeader is the only system attribute that a sender sets", async (server) => {
  const queue = await createQueue(server);
  const sent = await queue.send("a", traced(TRACE));
  const asUserAttribute = await queue.send("b", { MessageAttributes: traced(TRACE).MessageSystemAttributes });
  assert.equal(sent.MD5OfMessageSystemAttributes, asUserAttribute.MD5OfMessageAttributes);
  assert.equal(sent.MD5OfMessageAttributes, undefined);
  const message = await queue.receiveOne();
  assert.deepEqual([message.Attributes.AWSTraceHeader, message.MessageAttributes], [TRACE, undefined]);
  await invalid(queue.send("a", { MessageSystemAttributes: { SenderId: text("me") } }));
});

serverTest("the X-Amzn-Trace-Id header supplies a trace that the message lacks", async (server) => {
  const queue = await createQueue(server);
  const own = "Root=1-00000000-000000000000000000000001";
  const call = (action, input) =>
    jsonCall(
      server.url,
      `AmazonSQS.${action}`,
      { QueueUrl: queue.url, ...input },
      { headers: { "x-amzn-trace-id": TRACE } },
    );
  await call("SendMessage", { MessageBody: "a" });
  await call("SendMessageBatch", {
    Entries: [
      { Id: "b", MessageBody: "b" },
      { Id: "c", MessageBody: "c", ...traced(own) },
    ],
  });
  assert.deepEqual(
    (await queue.receive()).map((message) => message.Attributes.AWSTraceHeader),
    [TRACE, TRACE, own],
  );
});
