import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { describe } from "node:test";
import { invalid, missing, refused } from "../support/errors.mjs";
import {
  DAY,
  TYPES,
  arnOf,
  assertSameItems,
  binary,
  bodiesOf,
  createPair,
  createQueue,
  createSource,
  numbered,
  receiveCount,
} from "../support/queue.mjs";
import { serverTest, sqsTest } from "../support/server.mjs";

const SLOWLY = { MaxNumberOfMessagesPerSecond: 1 };
const notFound = (call, message) => refused(call, "ResourceNotFoundException", message);
const noSuch = (call, parameter) =>
  notFound(call, `The resource that you specified for the ${parameter} parameter doesn't exist.`);

async function move(dlq, input) {
  await dlq.startMove(input);
  return dlq.moveReaches("COMPLETED");
}

// Together, because rates are kept in real time.
describe("move tasks", { concurrency: 6 }, () => {
  for (const { type, suffix } of TYPES) {
    sqsTest(`${type}: each message goes back to its own source, in order`, async (server) => {
      const bodies = numbered(25);
      const { source, dlq } = await createPair(server, { suffix, dead: bodies });
      const other = await createSource(dlq, `other${suffix}`);
      await other.send("other");
      await other.exhaust();
      const { StartedTimestamp, ...task } = await move(dlq);
      const counts = { ApproximateNumberOfMessagesMoved: 26, ApproximateNumberOfMessagesToMove: 26 };
      assert.deepEqual(task, { Status: "COMPLETED", SourceArn: dlq.arn, ...counts });
      assert.ok(Math.abs(StartedTimestamp - Date.now()) < 60_000);
      assert.deepEqual(bodiesOf(await source.drain()), bodies);
      assert.deepEqual(await other.receiveBodies(), ["other"]);
      await dlq.assertDepth({});
    });

    sqsTest(`${type}: a moved message is new, but keeps its content and group`, async (server) => {
      const entry = { MessageBody: "a", MessageAttributes: { raw: binary(0, 255) }, MessageGroupId: "tenant" };
      const { source, dlq } = await createPair(server, { suffix, dead: [entry] });
      const dead = await dlq.receiveOne();
      await server.advance(3 * DAY);
      await move(dlq);
      await server.advance(3 * DAY);
      const { MessageId, Body, MessageAttributes, Attributes } = await source.receiveOne();
      assert.deepEqual({ MessageBody: Body, MessageAttributes, MessageGroupId: Attributes.MessageGroupId }, entry);
      assert.notEqual(MessageId, dead.MessageId);
      assert.ok(Attributes.SentTimestamp - dead.Attributes.SentTimestamp >= 3 * DAY * 1000);
      assert.deepEqual([Attributes.ApproximateReceiveCount, Attributes.DeadLetterQueueSourceArn], ["1", undefined]);
    });
  }

  serverTest("FIFO: deduplication swallows nothing on repeated round trips", async (server) => {
    const { source, dlq } = await createPair(server, {
      suffix: ".fifo",
      attributes: { ContentBasedDeduplication: true },
    });
    await source.send("same", { MessageDeduplicationId: undefined });
    await source.send("same");
    for (let trip = 0; trip < 3; trip++) {
      await source.exhaust();
      await move(dlq);
    }
    assert.deepEqual((await source.receive()).map(receiveCount), [1, 1]);
  });

  sqsTest("a running task shows its handle, destination and rate, and keeps the rate", async (server) => {
    const { dlq } = await createPair(server, { dead: numbered(100) });
    const target = await createQueue(server, "target");
    const start = performance.now();
    const { TaskHandle } = await dlq.startMove({ DestinationArn: target.arn, ...SLOWLY });
    assert.match(atob(TaskHandle), new RegExp(`^\\{"taskId":"[0-9a-f-]{36}","sourceArn":"${dlq.arn}"\\}$`));
    const [task] = await dlq.moveTasks();
    assert.deepEqual([task.Status, task.TaskHandle, task.DestinationArn], ["RUNNING", TaskHandle, target.arn]);
    assert.deepEqual([task.MaxNumberOfMessagesPerSecond, task.ApproximateNumberOfMessagesToMove], [1, 100]);
    await invalid(
      dlq.startMove(),
      "There is already a task running. Only one active task is allowed for a source queue arn at a given time.",
    );
    await dlq.moveReaches("RUNNING", 4);
    assert.ok(performance.now() - start > 2990);
    await server.advance(100);
    assert.equal((await dlq.moveReaches("COMPLETED")).TaskHandle, undefined);
    await target.assertDepth({ visible: 100 });
  });

  sqsTest("a cancelled task stops, moves nothing back, and makes way for another", async (server) => {
    const { source, dlq } = await createPair(server, { dead: numbered(30) });
    const { TaskHandle } = await dlq.startMove(SLOWLY);
    await dlq.moveReaches("RUNNING", 1);
    const cancelled = await server.sqs.cancelMessageMoveTask({ TaskHandle });
    const moved = (await dlq.moveReaches("CANCELLED")).ApproximateNumberOfMessagesMoved;
    assert.ok(
      cancelled.ApproximateNumberOfMessagesMoved >= 1 &&
        cancelled.ApproximateNumberOfMessagesMoved <= moved &&
        moved < 30,
    );
    await assert.rejects(server.sqs.cancelMessageMoveTask({ TaskHandle }), { $fault: "client" });
    await server.advance(100);
    await source.assertDepth({ visible: moved });
    await dlq.assertDepth({ visible: 30 - moved });
    assert.equal((await move(dlq)).ApproximateNumberOfMessagesMoved, 30 - moved);
  });

  sqsTest("tasks are listed newest first: one unless more are asked for, and at most ten", async (server) => {
    const { source, dlq } = await createPair(server);
    assert.deepEqual(await dlq.moveTasks(), []);
    for (let rate = 1; rate <= 11; rate++)
      await move(dlq, { DestinationArn: source.arn, MaxNumberOfMessagesPerSecond: rate });
    const rates = async (input) => (await dlq.moveTasks(input)).map((task) => task.MaxNumberOfMessagesPerSecond);
    assert.deepEqual(await rates(), [11]);
    assert.deepEqual(await rates({ MaxResults: 10 }), [11, 10, 9, 8, 7, 6, 5, 4, 3, 2]);
    for (const MaxResults of [0, 11]) await invalid(dlq.moveTasks({ MaxResults }));
  });

  sqsTest("bad tasks and handles are refused", async (server) => {
    const { source, dlq } = await createPair(server);
    const fifo = await createQueue(server, "jobs.fifo");
    await invalid(source.startMove(), "Source queue must be configured as a Dead Letter Queue.");
    await invalid(
      dlq.startMove({ DestinationArn: fifo.arn }),
      "The source queue and destination queue must be of the same queue type.",
    );
    for (const rate of [0, 501]) await invalid(dlq.startMove({ MaxNumberOfMessagesPerSecond: rate }));
    await missing(dlq.startMove({ SourceArn: undefined }), "SourceArn");
    await noSuch(dlq.startMove({ SourceArn: arnOf("nope") }), "SourceArn");
    await noSuch(dlq.moveTasks({ SourceArn: arnOf("nope") }), "SourceArn");
    await noSuch(dlq.startMove({ DestinationArn: arnOf("nope") }), "DestinationArn");

    const cancel = (TaskHandle) => server.sqs.cancelMessageMoveTask({ TaskHandle });
    const handleFor = (sourceArn) => btoa(JSON.stringify({ taskId: randomUUID(), sourceArn }));
    for (const junk of ["foobared", btoa("{}"), btoa("[1]")])
      await invalid(cancel(junk), "Value for parameter TaskHandle is invalid.");
    await notFound(cancel(handleFor(dlq.arn)), "Task does not exist.");
    await noSuch(cancel(handleFor(arnOf("nope"))), "SourceArn");
    assert.deepEqual(await dlq.moveTasks(), []);
  });

  sqsTest("a task fails when its destination is deleted, and keeps what it has not moved", async (server) => {
    const { dlq } = await createPair(server, { dead: numbered(30) });
    const target = await createQueue(server, "target");
    await dlq.startMove({ DestinationArn: target.arn, ...SLOWLY });
    await dlq.moveReaches("RUNNING", 1);
    await target.call("deleteQueue");
    const task = await dlq.moveReaches("FAILED");
    assert.equal(task.FailureReason, "AWS.SimpleQueueService.NonExistentQueue");
    assertSameItems(bodiesOf(await dlq.drain()), numbered(30).slice(task.ApproximateNumberOfMessagesMoved));
  });

  serverTest("a message that was sent directly needs a destination, and stays without one", async (server) => {
    const { source, dlq } = await createPair(server);
    await dlq.send("direct");
    await source.send("dead");
    await source.exhaust();
    await dlq.startMove();
    assert.equal((await dlq.moveReaches("FAILED")).FailureReason, "CouldNotDetermineMessageSource");
    await dlq.assertDepth({ visible: 1 });
    await move(dlq, { DestinationArn: source.arn });
    assert.deepEqual(await source.receiveBodies(), ["dead", "direct"]);
  });

  serverTest("in-flight messages are skipped and later arrivals are left", async (server) => {
    const { source, dlq } = await createPair(server, { dead: ["held", "a", "b", "c"] });
    const target = await createQueue(server, "target");
    await dlq.receiveOne({ VisibilityTimeout: 3600 });
    await dlq.startMove({ DestinationArn: target.arn, ...SLOWLY });
    await source.send("later");
    await source.exhaust();
    await dlq.moveReaches("COMPLETED");
    assert.deepEqual(await target.receiveBodies(), ["a", "b", "c"]);
    assert.deepEqual(await dlq.listBodies(), ["held", "later"]);
  });

  serverTest("a task ends when its queue is purged under it", async (server) => {
    const { dlq } = await createPair(server, { dead: numbered(100) });
    await dlq.startMove(SLOWLY);
    await dlq.call("purgeQueue");
    assert.ok((await dlq.moveReaches("COMPLETED")).ApproximateNumberOfMessagesMoved < 100);
  });
});
