import assert from "node:assert/strict";
import { assertErrorReply } from "../support/errors.mjs";
import { jsonCall } from "../support/http.mjs";
import {
  DAY,
  bodiesOf,
  createPair,
  createQueue,
  createSource,
  numbered,
  receiveCount,
  refsOf,
  text,
} from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";

async function sharedDlq(server) {
  const { source: jobs, dlq } = await createPair(server);
  const billing = await createSource(dlq, "billing");
  for (const [queue, count, error] of [
    [jobs, 5, "bad mode"],
    [billing, 3, "amount is null"],
  ]) {
    await queue.sendAll(numbered(count, queue.name));
    await queue.fail(await queue.receive(), { error, deadLetter: true });
  }
  return { jobs, billing, dlq };
}

serverTest("messages are listed in every state, or in chosen ones", async (server) => {
  const queue = await createQueue(server);
  assert.deepEqual(await queue.action("ListMessages"), {});
  await queue.sendAll(["in-flight", { MessageBody: "delayed", DelaySeconds: 600 }, "visible"]);
  await queue.receiveOne({ VisibilityTimeout: 300 });
  const messages = await queue.list();
  assert.deepEqual(bodiesOf(messages), ["in-flight", "delayed", "visible"]);
  assert.deepEqual(
    messages.map((message) => message.State),
    bodiesOf(messages),
  );
  const [held, delayed, visible] = messages;
  assert.equal(held.VisibleAt - held.Attempts[0].ReceivedAt, 300_000);
  assert.equal(delayed.VisibleAt - delayed.Attributes.SentTimestamp, 600_000);
  assert.deepEqual(
    [visible.VisibleAt, visible.ExpiresAt - visible.Attributes.SentTimestamp],
    [undefined, 4 * DAY * 1000],
  );
  assert.deepEqual(await queue.listBodies({ States: ["delayed", "visible"] }), ["delayed", "visible"]);
  assert.deepEqual(await queue.listBodies({ States: ["in-flight"] }), ["in-flight"]);
});

serverTest("a listed message has the fields of a received one", async (server) => {
  const queue = await createQueue(server, "jobs.fifo");
  await queue.send("a", { MessageAttributes: { note: text("é") } });
  const received = await queue.receiveOne();
  const [listed] = await queue.list();
  for (const field of ["MessageId", "Body", "MD5OfBody", "Attributes", "MessageAttributes"])
    assert.deepEqual(listed[field], received[field]);
  assert.equal(listed.ReceiptHandle, undefined);
});

serverTest("a listing sees a whole FIFO group, and neither counts nor locks", async (server) => {
  const { source, dlq } = await createPair(server, { suffix: ".fifo" });
  await source.sendAll(numbered(25));
  const first = await source.list();
  assert.deepEqual(bodiesOf(first), numbered(25));
  assert.deepEqual(await source.list(), first);
  assert.equal(receiveCount(await source.receiveOne()), 1);
  assert.deepEqual(refsOf(await source.list()), refsOf(first));
  await dlq.assertDepth({});
});

serverTest(
  "pages hold 100 by default, skip what has left, and end with what was there at the first",
  async (server) => {
    const queue = await createQueue(server);
    await queue.sendAll(numbered(250));
    const refs = refsOf(await queue.list({ MaxResults: 7 }));
    assert.equal(new Set(refs).size, 250);
    const first = await queue.action("ListMessages");
    assert.deepEqual(bodiesOf(first.Messages), numbered(100));
    await queue.send("later");
    await queue.action("DiscardMessages", { Refs: refs.slice(50, 150) });
    const last = await queue.action("ListMessages", { NextToken: first.NextToken, MaxResults: 1000 });
    assert.deepEqual([bodiesOf(last.Messages), last.NextToken], [numbered(250).slice(150), undefined]);
  },
);

serverTest("a page ends at about 1 MiB", async (server) => {
  const queue = await createQueue(server);
  for (const name of numbered(10)) await queue.send(name.padEnd(400_000));
  assert.ok((await queue.action("ListMessages")).Messages.length <= 3);
  assert.deepEqual(
    (await queue.listBodies()).map((body) => body.trim()),
    numbered(10),
  );
});

serverTest("a listing can keep to one source", async (server) => {
  const { billing, dlq } = await sharedDlq(server);
  await dlq.send("direct");
  assert.deepEqual(await dlq.listBodies({ SourceArn: billing.arn, MaxResults: 2 }), numbered(3, "billing"));
});

serverTest("a summary groups by recorded error, can keep to one source, and changes nothing", async (server) => {
  const { billing, dlq } = await sharedDlq(server);
  const before = await dlq.list();
  const report = await dlq.action("SummarizeMessages");
  assert.deepEqual([report.total, report.causes.map((cause) => cause.count)], [8, [5, 3]]);
  assert.match(report.causes[0].label, /bad mode/);
  assert.match(report.causes[1].label, /amount is null/);
  assert.equal((await dlq.action("SummarizeMessages", { SourceArn: billing.arn })).total, 3);
  assert.equal((await billing.action("SummarizeMessages")).total, 0);
  assert.deepEqual(await dlq.list(), before);
});

serverTest("Nixie's actions refuse unknown fields, bad values and missing queues", async (server) => {
  await createQueue(server);
  const call = (action, input) => jsonCall(server.url, `Nixie.${action}`, { QueueUrl: "jobs", ...input });
  const valid = {
    ListMessages: {},
    SummarizeMessages: {},
    RedriveMessages: { Entries: [{ Ref: "r" }] },
    DiscardMessages: { Refs: ["r"] },
  };
  for (const [action, input] of Object.entries(valid)) {
    assertErrorReply(await call(action, { ...input, QueueUrl: "nope" }), "QueueDoesNotExist");
    assertErrorReply(await call(action, { ...input, QueueUrl: undefined }), "MissingRequiredParameterException");
    assertErrorReply(await call(action, { ...input, DryRun: true }), "InvalidParameterValueException", /DryRun/);
  }
  for (const [action, input] of [
    ["ListMessages", { MaxResults: 0 }],
    ["ListMessages", { MaxResults: 1001 }],
    ["ListMessages", { States: ["dead"] }],
    ["ListMessages", { NextToken: "junk" }],
    ["ListMessages", { SourceArn: "jobs" }],
    ["RedriveMessages", { Entries: [] }],
    ["RedriveMessages", { Entries: [{ Ref: "r", Body: "misspelt" }] }],
    ["RedriveMessages", { Entries: numbered(1001).map((Ref) => ({ Ref })) }],
    ["DiscardMessages", { Refs: [] }],
    ["DiscardMessages", { Refs: numbered(1001) }],
    ["Dance", {}],
  ]) {
    assert.equal((await call(action, input)).status, 400, `${action} ${JSON.stringify(input).slice(0, 80)}`);
  }
});
