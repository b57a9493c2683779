import assert from "node:assert/strict";
import { assertErrorReply, failures } from "../support/errors.mjs";
import { jsonCall, queryCall } from "../support/http.mjs";
import { TYPES, createPair, createQueue, createSource, handlesOf, range } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";

const DEAD_LETTER = { "x-nixie-dead-letter": "true" };
const errorsOf = (attempts) => attempts.map((attempt) => attempt.Error);

function changeVisibility(queue, { ReceiptHandle }, headers) {
  const input = { QueueUrl: queue.url, ReceiptHandle, VisibilityTimeout: 0 };
  return jsonCall(queue.server.url, "AmazonSQS.ChangeMessageVisibility", input, { headers });
}

for (const { type, suffix } of TYPES) {
  serverTest(`${type}: a dead letter keeps its origin, its time and its last five attempts`, async (server) => {
    const { source, dlq } = await createPair(server, { suffix, maxReceiveCount: 7 });
    await source.send("a");
    for (const n of range(7)) {
      const message = await source.receiveOne();
      if (n !== 4) await source.fail(message, { error: `error ${n}` });
      await server.advance(100);
    }
    await source.assertNothingToReceive();
    const [{ Death, Redrives, Attempts }] = await dlq.list();
    assert.deepEqual([Death.Reason, Death.SourceArn, Redrives, Attempts], ["max-receives", source.arn, 0, undefined]);
    assert.deepEqual(errorsOf(Death.Attempts), ["error 2", "error 3", undefined, "error 5", "error 6"]);
    const times = [...Death.Attempts.map((attempt) => attempt.ReceivedAt), Death.DiedAt];
    for (const n of range(5))
      assert.ok(times[n + 1] - times[n] >= 100_000 && times[n + 1] - times[n] < 160_000, `${times}`);
  });

  serverTest(
    `${type}: a consumer can dead-letter at once, and stock clients see a plain dead letter`,
    async (server) => {
      const { source, dlq } = await createPair(server, { suffix, maxReceiveCount: 10 });
      await source.sendAll(["poison", "next"]);
      const reply = await changeVisibility(source, await source.receiveOne(), {
        ...DEAD_LETTER,
        "x-nixie-failure": "no%20amount",
      });
      assert.equal(reply.status, 200);
      const [{ Death }] = await dlq.list();
      assert.deepEqual([Death.Reason, errorsOf(Death.Attempts)], ["rejected", ["no amount"]]);
      const dead = await dlq.receiveOne();
      assert.deepEqual(
        [dead.Body, dead.MessageAttributes, dead.Attributes.DeadLetterQueueSourceArn],
        ["poison", undefined, source.arn],
      );
      assert.deepEqual(await source.receiveBodies(), ["next"]);
    },
  );
}

serverTest("an error is recorded on the live message, which stays hidden as asked", async (server) => {
  const queue = await createQueue(server);
  await queue.send("a");
  const error = "TypeError: 100% é😀 a+b\n\tat <main> \x1b[31m";
  await queue.fail(await queue.receiveOne(), { error, visibility: 500 });
  await server.advance(400);
  const [message] = await queue.list();
  assert.deepEqual([message.State, errorsOf(message.Attempts), message.Death], ["in-flight", [error], undefined]);
});

serverTest("a long error is cut to 1 KiB, between characters", async (server) => {
  const queue = await createQueue(server);
  await queue.send("a");
  for (const error of ["a".repeat(5000), "€".repeat(2000)]) await queue.fail(await queue.receiveOne(), { error });
  assert.deepEqual(errorsOf((await queue.list())[0].Attempts), ["a".repeat(1024), "€".repeat(341)]);
});

serverTest("an error that is not percent-encoded is refused, and one that is not UTF-8 is mended", async (server) => {
  const queue = await createQueue(server);
  await queue.send("a");
  const failWith = async (header) =>
    changeVisibility(queue, await queue.receiveOne({ VisibilityTimeout: 0 }), { "x-nixie-failure": header });
  assertErrorReply(await failWith("disk 100% full"), "InvalidParameterValueException", /x-nixie-failure.*%25/);
  for (const header of ["bad %FF byte", "a+b"]) assert.equal((await failWith(header)).status, 200, header);
  const [percent, byte, plus] = errorsOf((await queue.list())[0].Attempts);
  assert.deepEqual([percent, plus], [undefined, "a+b"]);
  assert.match(byte, /^bad .+ byte$/);
});

serverTest("the headers work over Query, in any letter case", async (server) => {
  const { source, dlq } = await createPair(server, { maxReceiveCount: 10 });
  await source.send("a");
  const { ReceiptHandle } = await source.receiveOne();
  const headers = { "X-Nixie-Dead-Letter": "True", "X-Nixie-Failure": "bad" };
  await queryCall(source.url, "ChangeMessageVisibility", { ReceiptHandle, VisibilityTimeout: 30 }, { headers });
  assert.deepEqual(errorsOf((await dlq.list())[0].Death.Attempts), ["bad"]);
});

serverTest("the headers hold for each good entry of a batch", async (server) => {
  const { source, dlq } = await createPair(server, { maxReceiveCount: 10 });
  await source.sendAll(["a", "b"]);
  const Entries = handlesOf([{ ReceiptHandle: "zzz" }, ...(await source.receive())], { VisibilityTimeout: 0 });
  const headers = { ...DEAD_LETTER, "x-nixie-failure": "bad" };
  const { json } = await jsonCall(source.url, "AmazonSQS.ChangeMessageVisibilityBatch", { Entries }, { headers });
  assert.deepEqual(failures(json), [["0", "ReceiptHandleIsInvalid"]]);
  assert.deepEqual(
    (await dlq.list()).map(({ Death }) => errorsOf(Death.Attempts)),
    [["bad"], ["bad"]],
  );
});

serverTest("only the value true dead-letters, and an unknown value is refused", async (server) => {
  const { source, dlq } = await createPair(server, { maxReceiveCount: 10 });
  await source.send("a");
  const message = await source.receiveOne();
  assertErrorReply(
    await changeVisibility(source, message, { "x-nixie-dead-letter": "soon" }),
    "InvalidParameterValueException",
  );
  assert.equal((await changeVisibility(source, message, { "x-nixie-dead-letter": "false" })).status, 200);
  await source.assertDepth({ visible: 1 });
  await dlq.assertDepth({});
});

serverTest("dead-lettering is refused where there is no redrive policy", async (server) => {
  const queue = await createQueue(server);
  await queue.send("a");
  const reply = await changeVisibility(queue, await queue.receiveOne(), DEAD_LETTER);
  assertErrorReply(reply, "InvalidParameterValueException", /redrive ?policy/i);
  await queue.assertDepth({ inFlight: 1 });
});

serverTest("a rejected message is kept when its dead-letter queue is gone", async (server) => {
  const { source, dlq } = await createPair(server);
  await source.send("a");
  await dlq.call("deleteQueue");
  await changeVisibility(source, await source.receiveOne(), DEAD_LETTER);
  await server.advance(31);
  assert.deepEqual(await source.receiveBodies(), ["a"]);
});

serverTest("in a chain, the record is that of the latest death", async (server) => {
  const { source: middle, dlq: last } = await createPair(server);
  const first = await createSource(middle, "first");
  await first.send("a");
  await first.fail(await first.receiveOne(), { error: "in first", deadLetter: true });
  await middle.fail(await middle.receiveOne(), { error: "in middle" });
  await middle.assertNothingToReceive();
  const [{ Death }] = await last.list();
  assert.deepEqual(
    [Death.Reason, Death.SourceArn, errorsOf(Death.Attempts)],
    ["max-receives", middle.arn, ["in middle"]],
  );
});
