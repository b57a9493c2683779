/* global gate, note */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { Random } from "../support/random.mjs";
import { arnOf, assertSameItems, binary, createPair, createQueue, numbered, range, text } from "../support/queue.mjs";
import { eventually } from "../support/wait.mjs";
import { createFunction, fails, functionTest, invalid, notFound } from "./scene.mjs";

const bodies = async ({ Records }) => note(Records.map(({ body }) => body));
const filters = (...patterns) => ({ Filters: patterns.map((pattern) => ({ Pattern: JSON.stringify(pattern) })) });
const REPORTS = { FunctionResponseTypes: ["ReportBatchItemFailures"] };

functionTest("a mapping is made, read, listed, changed and deleted", async (server) => {
  const queue = await createQueue(server);
  const fn = await createFunction(server, bodies);
  const { $metadata, UUID, LastModified, ...made } = await fn.trigger(queue, { Tags: { a: "1" } });
  assert.equal($metadata.httpStatusCode, 202);
  assert.ok(Math.abs(LastModified - Date.now()) < 600_000);
  assert.deepEqual(made, {
    EventSourceMappingArn: `arn:aws:lambda:us-east-1:000000000000:event-source-mapping:${UUID}`,
    EventSourceArn: queue.arn,
    FunctionArn: fn.arn,
    BatchSize: 10,
    MaximumBatchingWindowInSeconds: 0,
    FunctionResponseTypes: [],
    State: "Enabled",
    StateTransitionReason: "USER_INITIATED",
  });
  const Resource = made.EventSourceMappingArn;
  await fn.lambda.tagResource({ Resource, Tags: { b: "2" } });
  assert.deepEqual((await fn.lambda.listTags({ Resource })).Tags, { a: "1", b: "2" });
  await fails(fn.trigger(queue), "ResourceConflictException", new RegExp(UUID));

  const update = (input) => fn.lambda.updateEventSourceMapping({ UUID, ...input });
  const extras = { FilterCriteria: filters({ body: ["x"] }), ScalingConfig: { MaximumConcurrency: 2 } };
  await update({ ...extras, Enabled: false });
  const read = await fn.lambda.getEventSourceMapping({ UUID });
  assert.deepEqual(read, { ...read, ...extras, State: "Disabled" });
  const cleared = await update({ FilterCriteria: {}, ScalingConfig: {} });
  assert.deepEqual([cleared.FilterCriteria, cleared.ScalingConfig], [undefined, undefined]);
  const count = async (input) => (await fn.lambda.listEventSourceMappings(input)).EventSourceMappings.length;
  const lists = [{}, { FunctionName: "worker" }, { FunctionName: "other" }, { EventSourceArn: arnOf("other") }];
  assert.deepEqual(await Promise.all(lists.map(count)), [1, 1, 0, 0]);

  await queue.send("held");
  await sleep(200);
  await queue.assertDepth({ visible: 1 });
  await update({ Enabled: true });
  assert.deepEqual(await fn.noted(1), [["held"]]);
  await queue.reachesDepth({});
  assert.equal((await fn.lambda.deleteEventSourceMapping({ UUID })).State, "Deleting");
  await notFound(fn.lambda.getEventSourceMapping({ UUID }));
  await queue.send("left");
  await sleep(200);
  await queue.assertDepth({ visible: 1 });
});

functionTest("a mapping that AWS would refuse is refused", async (server) => {
  const [queue, fifo] = [await createQueue(server), await createQueue(server, "jobs.fifo")];
  const hasty = await createQueue(server, "hasty", { VisibilityTimeout: 5 });
  const fn = await createFunction(server, bodies);
  const refusals = [
    [queue, { BatchSize: 11 }, /batch window in seconds must be greater than 0/],
    [fifo, { BatchSize: 11 }, /from 1 to 10\./],
    [fifo, { MaximumBatchingWindowInSeconds: 1 }, /not supported for FIFO/],
    [hasty, {}, /^Queue visibility timeout: 5 seconds is less than Function timeout: 30 seconds$/],
    [queue, { ScalingConfig: { MaximumConcurrency: 1 } }, /from 2 to 1000/],
    [queue, { FilterCriteria: filters({ body: "x" }) }, /^Invalid filter pattern definition/],
    [queue, { DestinationConfig: { OnFailure: { Destination: hasty.arn } } }, /DestinationConfig/],
    [queue, { FunctionName: "absent" }, /Function does not exist/],
    [{ arn: arnOf("absent") }, {}, /queue does not exist/],
    [{ arn: "arn:aws:kinesis:us-east-1:000000000000:stream/s" }, {}, /an SQS queue/],
  ];
  for (const [source, input, message] of refusals) await invalid(fn.trigger(source, input), message);
});

functionTest("records have AWS's shape, and success deletes them", async (server) => {
  const queue = await createQueue(server, "jobs.fifo");
  const fn = await createFunction(server, async (event) => note(event));
  await fn.trigger(queue);
  const MessageAttributes = { word: text("é"), bytes: binary(0, 255) };
  const sent = await queue.send('say "hi"\n', { MessageAttributes, MessageDeduplicationId: "d" });
  const [
    {
      Records: [{ receiptHandle, attributes, ...record }],
    },
  ] = await fn.noted(1);
  const lists = { stringListValues: [], binaryListValues: [] };
  assert.deepEqual(record, {
    messageId: sent.MessageId,
    body: 'say "hi"\n',
    messageAttributes: {
      word: { stringValue: "é", ...lists, dataType: "String" },
      bytes: { binaryValue: "AP8=", ...lists, dataType: "Binary" },
    },
    md5OfMessageAttributes: sent.MD5OfMessageAttributes,
    md5OfBody: sent.MD5OfMessageBody,
    eventSource: "aws:sqs",
    eventSourceARN: queue.arn,
    awsRegion: "us-east-1",
  });
  assert.match(receiptHandle, /^\S+$/);
  const fifo = { MessageGroupId: "g", MessageDeduplicationId: "d", SequenceNumber: sent.SequenceNumber };
  assert.deepEqual(attributes, { ...attributes, ...fifo, ApproximateReceiveCount: "1" });
  await queue.reachesDepth({});
});

functionTest("a failed batch waits out its visibility, and dies with the handler's error", async (server) => {
  const { source, dlq } = await createPair(server, { maxReceiveCount: 2, attributes: { VisibilityTimeout: 100 } });
  const own = await createQueue(server, "own-dlq");
  const handler = async ({ Records }) => (note(Records.length), JSON.parse(Records[0].body).amount.toFixed());
  const fn = await createFunction(server, handler, { DeadLetterConfig: { TargetArn: own.arn } });
  await fn.trigger(source);
  await source.send('{"amount":null}');
  for (const attempt of [1, 2]) {
    await eventually(async () => assert.match((await source.list())[0].Attempts[attempt - 1].Error, /^TypeError/));
    await server.advance(70);
    await source.assertDepth({ inFlight: 1 });
    assert.equal(fn.notes().length, attempt);
    await server.advance(30);
  }
  await dlq.reachesDepth({ visible: 1 });
  const [{ Death }] = await dlq.list();
  assert.equal(Death.SourceArn, source.arn);
  assert.equal(Death.Attempts[1].Error, "TypeError: Cannot read properties of null (reading 'toFixed')");
  await own.assertDepth({});
});

functionTest("ReportBatchItemFailures keeps what is reported, and all if the report is malformed", async (server) => {
  // The first body is the reply, in which FIRST stands for its message's id.
  const handler = async ({ Records: [{ body, messageId }] }) => JSON.parse(body.replace("FIRST", messageId));
  const fn = await createFunction(server, handler);
  const report = (...items) => ({ batchItemFailures: items });
  const cases = [
    [report({ itemIdentifier: "FIRST" }), 1],
    [report(), 0],
    [null, 0],
    [{ batchItemFailures: null }, 0],
    [report({ itemIdentifier: "" }), 2],
    [report({ itemIdentifier: null }), 2],
    [report({ itemIdentifier: "unknown" }), 2],
    [report({ ItemIdentifier: "FIRST" }), 2],
    [report({ itemIdentifier: "FIRST" }), 0, {}],
  ];
  const check = async ([reply, kept, settings = REPORTS], index) => {
    const queue = await createQueue(server, `case${index}`, { VisibilityTimeout: 600 });
    await queue.sendAll([JSON.stringify(reply), "second"]);
    await fn.trigger(queue, settings);
    await eventually(async () => {
      const errors = (await queue.list()).map(({ Attempts }) => typeof Attempts?.[0].Error);
      assert.deepEqual(errors, Array(kept).fill("string"), JSON.stringify(reply));
    });
  };
  await Promise.all(cases.map(check));
});

functionTest("filters pass what any of them matches, and delete the rest", async (server) => {
  const queue = await createQueue(server);
  const fn = await createFunction(server, bodies);
  const urgent = { messageAttributes: { level: { stringValue: ["urgent"] } } };
  const FilterCriteria = filters(
    { body: { amount: [{ numeric: [">", 10] }] } },
    { body: [{ prefix: "text" }] },
    urgent,
  );
  const wanted = ['{"amount": 11}', '\r\n {"amount": 12}\r\n', "text and more"];
  await queue.sendAll([...wanted, '{"amount": 10}', '{"text": 1}', "amount", '{"amount": 11']);
  await queue.send("labelled", { MessageAttributes: { level: text("urgent") } });
  await fn.trigger(queue, { FilterCriteria });
  await queue.reachesDepth({});
  assertSameItems(fn.notes().flat(), [...wanted, "labelled"]);
});

functionTest("a batch closes on its size, its window or 6 MB", async (server) => {
  const queue = await createQueue(server);
  const fn = await createFunction(server, async ({ Records }) => note(Records.length), { MemorySize: 512 });
  await fn.trigger(queue, { BatchSize: 25, MaximumBatchingWindowInSeconds: 300 });
  await queue.sendAll(numbered(32));
  assert.deepEqual(await fn.noted(1), [25]);
  await queue.reachesDepth({ inFlight: 7 });
  await server.advance(300);
  assert.deepEqual(await fn.noted(2), [25, 7]);

  for (let n = 0; n < 7; n++) await queue.send("x".repeat(1_000_000));
  assert.deepEqual(await fn.noted(4), [25, 7, 6, 1]);
  await queue.reachesDepth({});
});

functionTest("a batch stays hidden for as long as it runs, and each part is settled as it ends", async (server) => {
  const queue = await createQueue(server, "jobs.fifo", { ContentBasedDeduplication: true });
  const handler = async ({ Records }) => {
    note(Records.map(({ body }) => body[0]).join(""));
    if (Records.length === 1) await gate();
  };
  const fn = await createFunction(server, handler, { MemorySize: 512 });
  for (const n of range(7)) await queue.send(`${n}`.repeat(1_000_000), { MessageGroupId: "g" });
  await fn.trigger(queue);
  await fn.noted(2);
  await queue.assertDepth({ inFlight: 1 });
  // A lease is renewed in its last ten seconds. Two rounds take the clock past the end of the first.
  const leaseEnd = async () => (await queue.list())[0].VisibleAt;
  for (let round = 0; round < 2; round++) {
    const [end, { Now }] = [await leaseEnd(), await server.action("DescribeQueues", {})];
    await server.advance(Math.max(Math.floor((end - Now) / 1000) - 9, 0));
    await eventually(async () => assert.ok((await leaseEnd()) > end), { intervalMs: 200 });
  }
  await queue.assertDepth({ inFlight: 1 });
  assert.deepEqual(fn.notes(), ["012345", "6"]);
  fn.open();
  await queue.reachesDepth({});
});

functionTest("no more batches run at once than MaximumConcurrency", async (server) => {
  const queue = await createQueue(server);
  const fn = await createFunction(server, async () => (note(0), gate()));
  await queue.sendAll(numbered(9));
  await fn.trigger(queue, { BatchSize: 1, ScalingConfig: { MaximumConcurrency: 3 } });
  await fn.noted(3);
  await sleep(200);
  await queue.assertDepth({ visible: 6, inFlight: 3 });
  fn.open();
  await queue.reachesDepth({});
  assert.equal(fn.notes().length, 9);
});

functionTest("each FIFO group is handled in order, through random failures", async (server) => {
  const queue = await createQueue(server, "jobs.fifo");
  const handler = async ({ Records }) => {
    const failsNow = ({ body, attributes }) => body.endsWith("!") && attributes.ApproximateReceiveCount === "1";
    const stop = Records.some(failsNow) ? Records.findIndex(failsNow) : Records.length;
    for (const { body } of Records.slice(0, stop)) note(body);
    return { batchItemFailures: Records.slice(stop).map(({ messageId }) => ({ itemIdentifier: messageId })) };
  };
  const fn = await createFunction(server, handler);
  const random = new Random("groups");
  const sent = range(120).map((n) => `${random.pick("abcd")}${n}${random.between(0, 14) === 0 ? "!" : ""}`);
  await queue.sendAll(sent.map((body) => ({ MessageBody: body, MessageGroupId: body[0] })));
  const { UUID } = await fn.trigger(queue, { BatchSize: 4, Enabled: false, ...REPORTS });
  await queue.set({ VisibilityTimeout: 1 });
  await fn.lambda.updateEventSourceMapping({ UUID, Enabled: true });
  await queue.reachesDepth({});
  const inGroup = (list, group) => list.filter((body) => body[0] === group);
  for (const group of "abcd") assert.deepEqual(inGroup(fn.notes(), group), inGroup(sent, group));
});

functionTest("a mapping goes on after a restart, and with its queue made anew", { durable: true }, async (server) => {
  const queue = await createQueue(server);
  const fn = await createFunction(server, bodies);
  await fn.trigger(queue);
  await server.restart();
  await queue.send("first");
  await fn.noted(1);
  await queue.call("deleteQueue");
  await (await createQueue(server)).send("second");
  assert.deepEqual(await fn.noted(2), [["first"], ["second"]]);
});

functionTest("reserved concurrency holds across triggers, whichever nodes their queues are on", async (server) => {
  const fn = await createFunction(server, async () => {
    note("start");
    await new Promise((done) => setTimeout(done, 20));
    note("end");
  });
  await fn.reserve(1);
  const queues = await Promise.all(numbered(8, "jobs-").map((name) => createQueue(server, name)));
  for (const queue of queues) await fn.trigger(queue, { BatchSize: 1 });
  await Promise.all(queues.flatMap((queue) => numbered(3).map((body) => queue.send(body))));
  assert.deepEqual(await fn.noted(48), Array(24).fill(["start", "end"]).flat());
  for (const queue of queues) await queue.reachesDepth({});
});
