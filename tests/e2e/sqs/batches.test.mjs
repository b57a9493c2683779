import assert from "node:assert/strict";
import { failures, invalid, refused } from "../support/errors.mjs";
import { MIB, createQueue, handlesOf, numbered, text, withIds } from "../support/queue.mjs";
import { sqsTest } from "../support/server.mjs";

const BAD_ID =
  "A batch entry id can only contain alphanumeric characters, hyphens and underscores. It can be at most 80 letters long.";
const sendBatch = (queue, entries) => queue.call("sendMessageBatch", { Entries: withIds(entries) });
const bodies = (...all) => all.map((MessageBody) => ({ MessageBody }));
const idsOf = (entries) => entries.map((entry) => entry.Id);

sqsTest("a batch send answers for each entry and omits an empty Failed", async (server) => {
  const queue = await createQueue(server);
  const reply = await sendBatch(queue, [
    { Id: "A-z_9", MessageBody: "a", MessageAttributes: { Foo: text("Bar") } },
    { Id: "i".repeat(80), MessageBody: "b" },
    { MessageBody: "c", DelaySeconds: 60 },
  ]);
  assert.equal(reply.Failed, undefined);
  assert.deepEqual(idsOf(reply.Successful), ["A-z_9", "i".repeat(80), "2"]);
  const identity = (message) => [message.MessageId, message.MD5OfMessageAttributes];
  assert.deepEqual((await queue.receive()).map(identity), reply.Successful.slice(0, 2).map(identity));
  await queue.assertDepth({ inFlight: 2, delayed: 1 });
});

for (const method of ["sendMessageBatch", "deleteMessageBatch", "changeMessageVisibilityBatch"]) {
  sqsTest(`${method} fails as a whole on the number of entries or their ids`, async (server) => {
    const queue = await createQueue(server);
    await queue.send("a");
    const { ReceiptHandle } = await queue.receiveOne();
    const call = (ids) =>
      queue.call(method, { Entries: ids.map((Id) => ({ Id, MessageBody: "a", ReceiptHandle, VisibilityTimeout: 0 })) });
    await refused(call([]), "EmptyBatchRequest");
    await refused(
      call(numbered(11)),
      "TooManyEntriesInBatchRequest",
      "Maximum number of entries per request are 10. You have sent 11.",
    );
    await refused(call(["a", "b", "a"]), "BatchEntryIdsNotDistinct");
    for (const id of ["a.b", "a b", "", "i".repeat(81)]) await refused(call(["ok", id]), "InvalidBatchEntryId", BAD_ID);
    await queue.assertDepth({ inFlight: 1 });
  });
}

sqsTest("a batch may total 1 MiB, whatever the queue's own limit", async (server) => {
  const queue = await createQueue(server, "jobs", { MaximumMessageSize: MIB / 2 });
  const half = "a".repeat(MIB / 2);
  assert.equal((await sendBatch(queue, bodies(half, half))).Successful.length, 2);
  const message = "Batch requests cannot be longer than 1048576 bytes. You have sent 1048577 bytes.";
  await refused(sendBatch(queue, bodies(half, half, "a")), "BatchRequestTooLong", message);
  await queue.assertDepth({ visible: 2 });
});

sqsTest("a bad character or an oversized body fails only its entry", async (server) => {
  const queue = await createQueue(server, "jobs", { MaximumMessageSize: 1024 });
  const reply = await sendBatch(queue, bodies("first", "a\0", "a".repeat(1025), "last"));
  assert.deepEqual(idsOf(reply.Successful), ["0", "3"]);
  assert.deepEqual(failures(reply), [
    ["1", "InvalidMessageContents"],
    ["2", "InvalidParameterValue"],
  ]);
  assert.deepEqual(reply.Failed[1], {
    Id: "2",
    SenderFault: true,
    Code: "InvalidParameterValue",
    Message: "One or more parameters cannot be validated. Reason: Message must be shorter than 1024 bytes.",
  });
  assert.deepEqual(await queue.receiveBodies(), ["first", "last"]);
});

sqsTest("a missing group or deduplication id fails a whole FIFO batch", async (server) => {
  const queue = await createQueue(server, "jobs.fifo");
  const good = { MessageBody: "a", MessageGroupId: "g", MessageDeduplicationId: "k" };
  await invalid(
    sendBatch(queue, [good, { ...good, MessageGroupId: undefined }]),
    "The request must contain the parameter MessageGroupId.",
  );
  await invalid(
    sendBatch(queue, [good, { ...good, MessageDeduplicationId: undefined }]),
    "The queue should either have ContentBasedDeduplication enabled or MessageDeduplicationId provided explicitly",
  );
  await queue.assertDepth({});
  await queue.sendAll([good]);
  await queue.assertDepth({ visible: 1 });
});

sqsTest("a bad handle fails only its entry", async (server) => {
  const queue = await createQueue(server);
  await queue.sendAll(["a", "b"]);
  const [a, b] = await queue.receive();
  const junk = { ReceiptHandle: "zzz" };

  const deleted = await queue.call("deleteMessageBatch", { Entries: handlesOf([junk, a]) });
  assert.deepEqual([idsOf(deleted.Successful), failures(deleted)], [["1"], [["0", "ReceiptHandleIsInvalid"]]]);
  const changed = await queue.call("changeMessageVisibilityBatch", {
    Entries: handlesOf([junk, a, b], { VisibilityTimeout: 0 }),
  });
  assert.deepEqual(idsOf(changed.Successful), ["2"]);
  assert.deepEqual(failures(changed), [
    ["0", "ReceiptHandleIsInvalid"],
    ["1", "InvalidParameterValue"],
  ]);
  assert.deepEqual(await queue.receiveBodies(), ["b"]);
});
