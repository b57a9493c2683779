import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { invalid } from "../support/errors.mjs";
import { bodiesOf, createQueue, range, text, withIds } from "../support/queue.mjs";
import { sqsTest } from "../support/server.mjs";

const id = (MessageDeduplicationId, MessageGroupId = "g") => ({ MessageDeduplicationId, MessageGroupId });
const identity = (sent) => [sent.MessageId, sent.SequenceNumber];
const drained = async (queue) => bodiesOf(await queue.drain());

sqsTest("a duplicate is answered as the first send was, with its own digests, and is not stored", async (server) => {
  const queue = await createQueue(server, "jobs.fifo");
  const first = await queue.send("first", id("k"));
  const second = await queue.send("second", { ...id("k", "other"), MessageAttributes: { Foo: text("Bar") } });
  assert.deepEqual(identity(second), identity(first));
  assert.equal(second.MD5OfMessageBody, createHash("md5").update("second").digest("hex"));
  assert.equal(second.MD5OfMessageAttributes, "ae7155c6026991b6d54b11589678bf9c");
  assert.deepEqual(await drained(queue), ["first"]);
});

sqsTest("an id outlives its message, for five minutes from the first send", async (server) => {
  const queue = await createQueue(server, "jobs.fifo");
  const first = await queue.send("first", id("k"));
  await queue.drain();
  await server.advance(290);
  assert.deepEqual(identity(await queue.send("second", id("k"))), identity(first));
  await server.advance(11);
  assert.notEqual((await queue.send("third", id("k"))).MessageId, first.MessageId);
  assert.deepEqual(await drained(queue), ["third"]);
});

sqsTest("duplicates within a batch, and in simultaneous sends, are stored once", async (server) => {
  const queue = await createQueue(server, "jobs.fifo");
  const entry = { MessageBody: "batch", ...id("k") };
  const { Successful } = await queue.call("sendMessageBatch", { Entries: withIds([entry, entry]) });
  assert.deepEqual(identity(Successful[1]), identity(Successful[0]));
  await Promise.all(range(10).map(() => queue.send("race", id("r"))));
  assert.deepEqual(await drained(queue), ["batch", "race"]);
});

sqsTest("a content-based id is the SHA-256 of the body alone, and an explicit id wins", async (server) => {
  const queue = await createQueue(server, "jobs.fifo");
  await invalid(
    queue.send("a", id(undefined)),
    "The queue should either have ContentBasedDeduplication enabled or MessageDeduplicationId provided explicitly",
  );
  await queue.set({ ContentBasedDeduplication: true });
  await queue.send("a", id(undefined));
  await queue.send("a", { ...id(undefined), MessageAttributes: { other: text("attributes") } });
  await queue.send("a", id("explicit"));
  const ids = (await queue.drain()).map((message) => message.Attributes.MessageDeduplicationId);
  assert.deepEqual(ids, [createHash("sha256").update("a").digest("hex"), "explicit"]);
});

sqsTest("with the scope messageGroup, each group has its own ids", async (server) => {
  const queue = await createQueue(server, "jobs.fifo", { DeduplicationScope: "messageGroup" });
  for (const [body, key, group] of [
    ["1", "k", "a"],
    ["2", "k", "b"],
    ["repeat", "k", "a"],
    ["3", "bc", "a"],
    ["4", "c", "ab"],
  ]) {
    await queue.send(body, id(key, group));
  }
  assert.deepEqual((await drained(queue)).sort(), ["1", "2", "3", "4"]);
});

sqsTest("a changed scope holds for ids first seen after the change", async (server) => {
  const queue = await createQueue(server, "jobs.fifo");
  await queue.send("before", id("old", "a"));
  await queue.set({ DeduplicationScope: "messageGroup" });
  await queue.send("repeat", id("old", "a"));
  await queue.send("after-a", id("new", "a"));
  await queue.send("after-b", id("new", "b"));
  await queue.set({ DeduplicationScope: "queue" });
  await queue.send("repeat", id("new", "b"));
  assert.deepEqual(await drained(queue), ["before", "after-a", "after-b"]);
});

sqsTest("a refused send does not use up its id", async (server) => {
  const queue = await createQueue(server, "jobs.fifo", { MaximumMessageSize: 1024 });
  await invalid(queue.send("a".repeat(1025), id("k")));
  await queue.send("smaller", id("k"));
  assert.deepEqual(await drained(queue), ["smaller"]);
});
