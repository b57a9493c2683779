/* global gate, note */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { arnOf, assertSameItems, createQueue, numbered } from "../support/queue.mjs";
import { eventually } from "../support/wait.mjs";
import { createTopic, isSigned } from "../topics/topic.mjs";
import { createFunction, functionTest, nodeCode } from "./scene.mjs";

const ONCE = { MaximumRetryAttempts: 0 };
const to = (target) => ({ Destination: target.arn });

async function failing(event, context) {
  note(context.awsRequestId);
  throw new TypeError(event.error ?? "no amount");
}

async function withDlq(server, handler = failing) {
  const dlq = await createQueue(server, "dead");
  return { dlq, fn: await createFunction(server, handler, { DeadLetterConfig: { TargetArn: dlq.arn } }) };
}

async function onlyMessage(queue) {
  await queue.reachesDepth({ visible: 1 });
  return (await queue.list())[0];
}

const onlyRecord = async (queue) => JSON.parse((await onlyMessage(queue)).Body);
const attributesOf = ({ MessageAttributes }) =>
  Object.fromEntries(
    Object.entries(MessageAttributes).map(([name, value]) => [name, [value.DataType, value.StringValue]]),
  );

functionTest(
  "an event fails at once, after one minute and after two more, and then is a dead letter",
  async (server) => {
    const { fn, dlq } = await withDlq(server);
    const Payload = '{ "id": 12345678901234567890 }';
    const id = await fn.submit({}, { Payload });
    for (const [attempts, wait] of [
      [1, 60],
      [2, 120],
    ]) {
      await fn.failed(attempts);
      await server.advance(wait - 20);
      await sleep(200);
      assert.equal(fn.notes().length, attempts, "the retry came early");
      await server.advance(20);
    }
    assert.deepEqual(await fn.noted(3), [id, id, id]);
    const letter = await onlyMessage(dlq);
    assert.equal(letter.Body, Payload);
    assert.deepEqual(attributesOf(letter), {
      RequestID: ["String", id],
      ErrorCode: ["Number", "200"],
      ErrorMessage: ["String", "no amount"],
    });
    assert.deepEqual([letter.Death.Reason, letter.Death.SourceArn], ["function-error", fn.arn]);
    assert.deepEqual(
      letter.Death.Attempts.map(({ Error }) => Error),
      Array(3).fill("TypeError: no amount"),
    );
    assert.equal((await dlq.receiveOne()).Body, Payload);
  },
);

functionTest("a long error with odd characters is cut, and loses no event", async (server) => {
  const { fn, dlq } = await withDlq(server);
  await fn.onEvents(ONCE);
  await fn.submit({ error: `\x1b[31m\0\ud800${"é".repeat(5000)}` });
  await dlq.reachesDepth({ visible: 1 });
  const { StringValue } = (await dlq.receiveOne()).MessageAttributes.ErrorMessage;
  assert.match(StringValue, /^\\x1b\[31m\\x00\ufffdé+$/);
  assert.ok(Buffer.byteLength(StringValue) > 1000 && Buffer.byteLength(StringValue) <= 1024);
});

functionTest("characters that no message may hold are escaped in letters", async (server) => {
  const { fn, dlq } = await withDlq(server);
  const failed = await createQueue(server, "failed");
  await fn.onEvents({ ...ONCE, DestinationConfig: { OnFailure: to(failed) } });
  const event = { error: "\\\uffff \ufffe \ufffd" };
  await fn.submit(event);
  const [letter, record] = [await onlyMessage(dlq), await onlyMessage(failed)];
  assert.doesNotMatch(JSON.stringify([letter, record]), /[\ufffe\uffff]/);
  assert.deepEqual(JSON.parse(letter.Body), event);
  const { requestPayload, responsePayload } = JSON.parse(record.Body);
  assert.deepEqual([requestPayload, responsePayload.errorMessage], [event, event.error]);
});

functionTest("Node: a rejection that nobody awaits fails its own event, and not the next", async (server) => {
  const { fn, dlq } = await withDlq(server, async (event) => {
    await gate();
    if (event === "bad") Promise.reject(new Error("forgot await"));
    note(event);
  });
  await fn.onEvents(ONCE);
  await fn.reserve(1);
  for (const event of ["bad", "good"]) await fn.submit(event);
  fn.open();
  assert.deepEqual(await fn.noted(2), ["bad", "good"]);
  const letter = await onlyMessage(dlq);
  assert.equal(letter.Body, '"bad"');
  assert.match(letter.MessageAttributes.ErrorMessage.StringValue, /forgot await/);
});

functionTest("the events of a deleted alias or version go to the targets that it had", async (server) => {
  const { fn, dlq } = await withDlq(server);
  const failed = await createQueue(server, "failed");
  await fn.call("publishVersion");
  await fn.call("updateFunctionConfiguration", { DeadLetterConfig: { TargetArn: "" } });
  await fn.call("createAlias", { Name: "live", FunctionVersion: "$LATEST" });
  await fn.onEvents({ Qualifier: "live", DestinationConfig: { OnFailure: to(failed) } });
  for (const Qualifier of ["live", "1"]) await fn.submit(Qualifier, { Qualifier });
  await fn.failed(2);
  await fn.call("deleteAlias", { Name: "live" });
  await fn.call("deleteFunction", { Qualifier: "1" });
  await server.advance(100);
  assert.equal((await onlyRecord(failed)).requestPayload, "live");
  assert.equal((await onlyMessage(dlq)).Body, '"1"');
});

functionTest("the events of a deleted alias with no target wait for it to come back", async (server) => {
  const fn = await createFunction(server, async (event) => note(event));
  const alias = { Name: "live", FunctionVersion: "$LATEST" };
  await fn.call("createAlias", alias);
  await fn.reserve(0);
  await fn.submit("kept", { Qualifier: "live" });
  await fn.call("deleteAlias", { Name: "live" });
  await fn.reserve(1);
  await fn.submit("later");
  assert.deepEqual(await fn.noted(1), ["later"]);
  await fn.call("createAlias", alias);
  await server.advance(20);
  assert.deepEqual(await fn.noted(2), ["later", "kept"]);
});

functionTest("destinations get records of success and failure, and the DLQ gets the event too", async (server) => {
  const { fn, dlq } = await withDlq(server, async (event) => event.amount.toFixed(1));
  const failed = await createQueue(server, "failed");
  const next = await createFunction(server, async (event) => note(event), { name: "next" });
  await fn.onEvents({ ...ONCE, DestinationConfig: { OnSuccess: to(next), OnFailure: to(failed) } });
  const requestId = await fn.submit({ amount: 2 });
  const [{ timestamp, ...success }] = await next.noted(1);
  assert.match(timestamp, /^20.*Z$/);
  assert.deepEqual(success, {
    version: "1.0",
    requestContext: { requestId, functionArn: `${fn.arn}:$LATEST`, condition: "Success", approximateInvokeCount: 1 },
    requestPayload: { amount: 2 },
    responseContext: { statusCode: 200, executedVersion: "$LATEST" },
    responsePayload: "2.0",
  });

  await fn.submit({ amount: null });
  const { requestContext, requestPayload, responseContext, responsePayload } = await onlyRecord(failed);
  assert.deepEqual([requestContext.condition, requestPayload], ["RetriesExhausted", { amount: null }]);
  assert.deepEqual([responseContext.functionError, responsePayload.errorType], ["Unhandled", "TypeError"]);
  assert.equal((await onlyMessage(dlq)).Body, '{"amount":null}');
  await fn.error({ amount: null });
  await failed.assertDepth({ visible: 1 });
});

functionTest("a reply that would not fit in a queue is left out of the record", async (server) => {
  const done = await createQueue(server, "done");
  const fn = await createFunction(server, async () => "x".repeat(2 << 20));
  await fn.onEvents({ DestinationConfig: { OnSuccess: to(done) } });
  await fn.submit({});
  assert.equal((await onlyRecord(done)).responsePayload, "The reply of 2097154 bytes is too large for this record.");
});

functionTest("an event is given up at once if its retry would come past the age limit", async (server) => {
  const failed = await createQueue(server, "failed");
  const fn = await createFunction(server, failing);
  await fn.onEvents({ MaximumEventAgeInSeconds: 60, DestinationConfig: { OnFailure: to(failed) } });
  await fn.submit({});
  const { condition, approximateInvokeCount } = (await onlyRecord(failed)).requestContext;
  assert.deepEqual([condition, approximateInvokeCount], ["EventAgeExceeded", 1]);
});

functionTest("with no concurrency, events go to the destination, or wait if there is none", async (server) => {
  const fn = await createFunction(server, async (event) => note(event));
  await fn.reserve(0);
  await fn.submit("waits");
  await server.advance(7 * 3600);
  await fn.reserve(1);
  assert.deepEqual(await fn.noted(1), ["waits"]);

  const failed = await createQueue(server, "failed");
  await fn.onEvents({ DestinationConfig: { OnFailure: to(failed) } });
  await fn.reserve(0);
  await fn.submit("refused");
  const { requestContext, responseContext } = await onlyRecord(failed);
  assert.deepEqual([requestContext.condition, requestContext.approximateInvokeCount], ["ZeroReservedConcurrency", 0]);
  assert.equal(responseContext, undefined);
});

functionTest("a burst of records for a topic reaches its subscriber, each once and signed", async (server) => {
  const topic = await createTopic(server);
  const subscriber = await topic.queue("subscriber");
  const fn = await createFunction(server, failing);
  await fn.reserve(0);
  const events = numbered(50);
  for (const event of events) await fn.submit(event);
  await fn.onEvents({ DestinationConfig: { OnFailure: to(topic) } });
  await subscriber.reachesDepth({ visible: events.length });
  const envelopes = (await subscriber.listBodies()).map((body) => JSON.parse(body));
  assertSameItems(
    envelopes.map(({ Message }) => JSON.parse(Message).requestPayload),
    events,
  );
  for (const envelope of envelopes) assert.ok(await isSigned(envelope));
});

functionTest("a dead letter whose queue is missing is kept until the queue exists", async (server) => {
  const failed = await createQueue(server, "failed");
  const fn = await createFunction(server, failing, { DeadLetterConfig: { TargetArn: arnOf("late") } });
  await fn.onEvents({ ...ONCE, DestinationConfig: { OnFailure: to(failed) } });
  await fn.submit({ n: 1 });
  await onlyMessage(failed);
  for (let day = 0; day < 3; day++) await server.advance(86_400);
  const late = await createQueue(server, "late");
  await eventually(async () => {
    await server.advance(300);
    await late.assertDepth({ visible: 1 });
  });
  assert.deepEqual(Object.keys(attributesOf(await onlyMessage(late))).sort(), [
    "ErrorCode",
    "ErrorMessage",
    "RequestID",
  ]);
  assert.equal(fn.notes().length, 1);
  await failed.assertDepth({ visible: 1 });
});

functionTest("a dead letter or a failure record that is sent home runs as the original event", async (server) => {
  const { fn, dlq } = await withDlq(server);
  await fn.onEvents({ ...ONCE, DestinationConfig: { OnFailure: to(dlq) } });
  await fn.submit({ n: 1 });
  await dlq.reachesDepth({ visible: 2 });
  await fn.call("updateFunctionCode", { ZipFile: nodeCode(async (event) => note(event)) });
  await dlq.action("RedriveMessages", { Entries: (await dlq.list()).map(({ Ref }) => ({ Ref })) });
  assert.deepEqual((await fn.noted(3)).slice(1), [{ n: 1 }, { n: 1 }]);
  await dlq.assertDepth({});
});

for (const clean of [false, true]) {
  const name = `events that were running or waiting run after ${clean ? "a stop" : "kill -9"}, with no attempt used up`;
  functionTest(name, { durable: true }, async (server) => {
    const done = await createQueue(server, "done");
    const fn = await createFunction(server, async (event) => (note(event), gate()));
    await fn.onEvents({ ...ONCE, DestinationConfig: { OnSuccess: to(done) } });
    await fn.reserve(2);
    const events = numbered(40);
    for (const event of events) await fn.submit(event);
    await fn.noted(2);
    await server.restart({ clean });
    fn.open();
    await done.reachesDepth({ visible: events.length });
    assertSameItems(
      (await done.listBodies()).map((body) => JSON.parse(body).requestPayload),
      events,
    );
  });
}
