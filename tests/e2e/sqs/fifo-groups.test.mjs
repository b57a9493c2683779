import assert from "node:assert/strict";
import { invalidValue, missing } from "../support/errors.mjs";
import { bodiesOf, createQueue, inGroups, numbered, receiveCount } from "../support/queue.mjs";
import { sqsTest } from "../support/server.mjs";

async function fifoWith(server, ...bodies) {
  const queue = await createQueue(server, "jobs.fifo", { VisibilityTimeout: 100 });
  await queue.sendAll(inGroups(...bodies));
  return queue;
}

sqsTest("a FIFO message carries its group, deduplication id and a rising sequence number", async (server) => {
  const queue = await fifoWith(server);
  let last = -1n;
  for (const id of numbered(3)) {
    const { SequenceNumber } = await queue.send("a", { MessageDeduplicationId: id });
    assert.match(SequenceNumber, /^\d{20}$/);
    assert.ok(BigInt(SequenceNumber) > last);
    last = BigInt(SequenceNumber);
    const [{ Attributes }] = await queue.drain();
    assert.deepEqual(
      [Attributes.MessageGroupId, Attributes.MessageDeduplicationId, Attributes.SequenceNumber],
      ["g", id, SequenceNumber],
    );
  }
});

sqsTest("group and deduplication ids are 1 to 128 printable characters without spaces", async (server) => {
  const queue = await fifoWith(server);
  await missing(queue.send("a", { MessageGroupId: undefined }), "MessageGroupId");
  for (const name of ["MessageGroupId", "MessageDeduplicationId"]) {
    for (const id of ["i".repeat(128), "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"]) await queue.send("a", { [name]: id });
    for (const id of ["", "i".repeat(129), "a b", "é"]) {
      const reason = `${name} can only include alphanumeric and punctuation characters. 1 to 128 in length.`;
      await invalidValue(queue.send("a", { [name]: id }), name, id, reason);
    }
  }
});

sqsTest("a receive drains one group before it takes the next", async (server) => {
  const queue = await fifoWith(server, "a1", "b1", "a2", "a3");
  assert.deepEqual(await queue.receiveBodies(), ["a1", "a2", "a3", "b1"]);
});

sqsTest("a head in flight blocks its own group only", async (server) => {
  const queue = await fifoWith(server, "a1", "a2", "b1");
  const head = await queue.receiveOne();
  assert.deepEqual(await queue.receiveBodies(), ["b1"]);
  await queue.sendAll(inGroups("a3"));
  await queue.assertNothingToReceive();
  await queue.assertDepth({ visible: 2, inFlight: 2 });
  await queue.delete(head);
  assert.deepEqual(await queue.receiveBodies(), ["a2", "a3"]);
});

sqsTest("deleting part of a received batch leaves the group blocked", async (server) => {
  const queue = await fifoWith(server, "a1", "a2", "a3", "a4");
  const [a1, a2, a3] = await queue.receive({ MaxNumberOfMessages: 3 });
  await queue.deleteAll([a1, a3]);
  await queue.assertNothingToReceive();
  await queue.hide(a2, 0);
  assert.deepEqual(await queue.receiveBodies(), ["a2", "a4"]);
});

sqsTest("a head that returns while later messages are in flight is redelivered alone", async (server) => {
  const queue = await fifoWith(server, "a1", "a2", "a3");
  const [head] = await queue.receive({ MaxNumberOfMessages: 2 });
  await queue.hide(head, 0);
  assert.deepEqual(await queue.receiveBodies(), ["a1"]);
});

sqsTest("extending one message hides all that follow it", async (server) => {
  const queue = await fifoWith(server, "a1", "a2", "a3");
  await queue.hide((await queue.receive())[1], 500);
  await server.advance(101);
  assert.deepEqual(bodiesOf(await queue.drain()), ["a1"]);
  await server.advance(400);
  assert.deepEqual(await queue.receiveBodies(), ["a2", "a3"]);
});

sqsTest("a group that has been served goes behind the others", async (server) => {
  const queue = await fifoWith(server, "a1", "a2", "b1", "b2", "c1");
  for (const body of ["a1", "b1", "c1", "a2", "b2"]) {
    const message = await queue.receiveOne();
    assert.equal(message.Body, body);
    await queue.delete(message);
  }
});

sqsTest("a repeated receive attempt returns the same handles and restarts their timeout", async (server) => {
  const queue = await fifoWith(server, "a1", "a2", "b1");
  const attempt = { ReceiveRequestAttemptId: "try", MaxNumberOfMessages: 2 };
  const first = await queue.receive(attempt);
  await server.advance(80);
  assert.deepEqual(await queue.receive(attempt), first);
  await server.advance(80);
  assert.deepEqual(await queue.receiveBodies({ ReceiveRequestAttemptId: "other" }), ["b1"]);
  await queue.deleteAll(first);
});

sqsTest("a receive attempt is forgotten after five minutes", async (server) => {
  const queue = await fifoWith(server, "a1");
  const attempt = { ReceiveRequestAttemptId: "try", VisibilityTimeout: 3600 };
  await queue.receiveOne(attempt);
  await server.advance(301);
  await queue.assertNothingToReceive(attempt);
});

sqsTest("a receive attempt is not repeated once one of its messages was deleted or changed", async (server) => {
  const queue = await fifoWith(server, "a1", "a2");
  const [a1] = await queue.receive({ ReceiveRequestAttemptId: "one" });
  await queue.delete(a1);
  await queue.assertNothingToReceive({ ReceiveRequestAttemptId: "one" });
  await server.advance(101);
  const a2 = await queue.receiveOne({ ReceiveRequestAttemptId: "two" });
  await queue.hide(a2, 0);
  assert.equal(receiveCount(await queue.receiveOne({ ReceiveRequestAttemptId: "two" })), 3);
});
