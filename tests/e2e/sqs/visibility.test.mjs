import assert from "node:assert/strict";
import { invalid, invalidValue, missing, refused } from "../support/errors.mjs";
import { TYPES, createPair, createQueue, receiveCount } from "../support/queue.mjs";
import { sqsTest } from "../support/server.mjs";

const gone = (call, { ReceiptHandle }) =>
  invalidValue(
    call,
    "ReceiptHandle",
    ReceiptHandle,
    "Message does not exist or is not available for visibility timeout change.",
  );
const expired = (call, { ReceiptHandle }) =>
  invalidValue(call, "ReceiptHandle", ReceiptHandle, "The receipt handle has expired.");

async function oneInFlight(server, suffix, attributes) {
  const queue = await createQueue(server, `jobs${suffix}`, { VisibilityTimeout: 100, ...attributes });
  await queue.send("a");
  return { queue, message: await queue.receiveOne() };
}

// The queue's one message is hidden for `seconds` more, and is then received.
async function returnsAfter(queue, seconds) {
  await queue.server.advance(seconds - 10);
  await queue.assertNothingToReceive();
  await queue.server.advance(11);
  await queue.assertDepth({ visible: 1 });
  return queue.receiveOne();
}

for (const { type, suffix } of TYPES) {
  sqsTest(`${type}: a message returns after the queue's timeout, with a new handle`, async (server) => {
    const { queue, message } = await oneInFlight(server, suffix);
    const again = await returnsAfter(queue, 100);
    assert.deepEqual([again.MessageId, receiveCount(again)], [message.MessageId, 2]);
    assert.notEqual(again.ReceiptHandle, message.ReceiptHandle);
  });

  sqsTest(`${type}: a receive's own timeout holds for that receive only`, async (server) => {
    const queue = await createQueue(server, `jobs${suffix}`, { VisibilityTimeout: 100 });
    await queue.send("a");
    assert.deepEqual(await queue.receiveBodies({ VisibilityTimeout: 0 }), ["a"]);
    await queue.receiveOne({ VisibilityTimeout: 500 });
    await returnsAfter(queue, 500);
    await returnsAfter(queue, 100);
  });

  sqsTest(`${type}: a change counts from the call and is not remembered`, async (server) => {
    const { queue, message } = await oneInFlight(server, suffix);
    await server.advance(50);
    await queue.hide(message, 500);
    await returnsAfter(queue, 500);
    await queue.hide(await returnsAfter(queue, 100), 0);
    await queue.assertDepth({ visible: 1 });
  });

  sqsTest(`${type}: a message cannot be hidden for more than 12 hours after its receive`, async (server) => {
    const { queue, message } = await oneInFlight(server, suffix);
    for (const seconds of [-1, 43201]) {
      await invalid(queue.hide(message, seconds));
      await invalid(queue.receive({ VisibilityTimeout: seconds }));
    }
    await queue.hide(message, 40_000);
    await server.advance(39_000);
    await invalid(queue.hide(message, 4300));
    await queue.hide(message, 4100);
  });

  sqsTest(`${type}: a malformed handle is refused`, async (server) => {
    const { queue, message } = await oneInFlight(server, suffix);
    for (const ReceiptHandle of ["zzz", message.MessageId, message.ReceiptHandle.slice(0, 8)]) {
      const wording = `The input receipt handle "${ReceiptHandle}" is not a valid receipt handle.`;
      await refused(queue.delete({ ReceiptHandle }), "ReceiptHandleIsInvalid", wording);
      await refused(queue.hide({ ReceiptHandle }, 0), "ReceiptHandleIsInvalid", wording);
    }
    await missing(queue.delete({}), "ReceiptHandle");
    await missing(queue.hide(message, undefined), "VisibilityTimeout");
    await queue.assertDepth({ inFlight: 1 });
  });

  sqsTest(`${type}: a handle does nothing on another queue`, async (server) => {
    const { queue, message } = await oneInFlight(server, suffix);
    const other = await createQueue(server, `other${suffix}`);
    await other.send("b");
    await other.receiveOne();
    await refused(other.delete(message), "ReceiptHandleIsInvalid");
    await other.assertDepth({ inFlight: 1 });
    await queue.assertDepth({ inFlight: 1 });
  });

  sqsTest(`${type}: a deleted message can be deleted again but not hidden`, async (server) => {
    const { queue, message } = await oneInFlight(server, suffix);
    await queue.delete(message);
    await queue.delete(message);
    await gone(queue.hide(message, 10), message);
    await server.advance(200);
    await queue.assertNothingToReceive();
  });

  sqsTest(`${type}: a message past retention is like a deleted one`, async (server) => {
    const { queue, message } = await oneInFlight(server, suffix, { MessageRetentionPeriod: 60 });
    await server.advance(61);
    await gone(queue.hide(message, 10), message);
    await queue.delete(message);
  });

  sqsTest(`${type}: the handle of a message that has been dead-lettered does not reach it`, async (server) => {
    const { source, dlq } = await createPair(server, { suffix });
    await source.send("a");
    const message = await source.receiveOne({ VisibilityTimeout: 0 });
    await source.assertNothingToReceive();
    await gone(source.hide(message, 10), message);
    await source.delete(message);
    await dlq.assertDepth({ visible: 1 });
  });
}

sqsTest("standard: a lapsed handle still hides and deletes", async (server) => {
  const { queue, message } = await oneInFlight(server, "");
  await server.advance(101);
  await queue.hide(message, 50);
  await queue.assertDepth({ inFlight: 1 });
  await server.advance(51);
  await queue.delete(message);
  await queue.assertDepth({});
});

sqsTest("standard: an earlier handle still changes visibility after another receive", async (server) => {
  const { queue, message } = await oneInFlight(server, "");
  await returnsAfter(queue, 100);
  await queue.hide(message, 0);
  await queue.assertDepth({ visible: 1 });
  await queue.delete(message);
});

sqsTest("FIFO: a lapsed handle has expired, also after another receive", async (server) => {
  const { queue, message } = await oneInFlight(server, ".fifo");
  await server.advance(101);
  await expired(queue.delete(message), message);
  await expired(queue.hide(message, 10), message);
  await queue.receiveOne();
  await expired(queue.delete(message), message);
  await queue.assertDepth({ inFlight: 1 });
});

sqsTest("FIFO: a handle that was extended in time stays valid", async (server) => {
  const { queue, message } = await oneInFlight(server, ".fifo");
  await queue.hide(message, 500);
  await server.advance(400);
  await queue.delete(message);
  await queue.assertDepth({});
});
