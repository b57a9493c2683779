import assert from "node:assert/strict";
import { invalid, invalidValue } from "../support/errors.mjs";
import { createQueue, numbered, range } from "../support/queue.mjs";
import { sqsTest } from "../support/server.mjs";

sqsTest("a standard queue returns a message's group, and neither numbers nor locks it", async (server) => {
  const queue = await createQueue(server);
  for (const body of ["a", "b"]) {
    assert.equal((await queue.send(body, { MessageGroupId: "t1" })).SequenceNumber, undefined);
    const { Body, Attributes } = await queue.receiveOne();
    assert.deepEqual([Body, Attributes.MessageGroupId, Attributes.SequenceNumber], [body, "t1", undefined]);
  }
});

sqsTest("a standard queue checks group ids and refuses deduplication ids", async (server) => {
  const queue = await createQueue(server);
  const reason = "MessageGroupId can only include alphanumeric and punctuation characters. 1 to 128 in length.";
  for (const id of ["", "a b", "i".repeat(129)])
    await invalidValue(queue.send("a", { MessageGroupId: id }), "MessageGroupId", id, reason);
  await invalid(queue.send("a", { MessageDeduplicationId: "k" }), /MessageDeduplicationId/);
});

sqsTest(
  "a quiet group is served before one that holds most in-flight messages, which is not throttled",
  async (server) => {
    const queue = await createQueue(server, "jobs", { VisibilityTimeout: 3600 });
    await queue.sendAll(numbered(300), { MessageGroupId: "noisy" });
    await Promise.all(range(10).map(() => queue.receive()));
    await queue.send("quiet", { MessageGroupId: "quiet" });
    assert.equal((await queue.receiveOne()).Body, "quiet");
    assert.equal((await queue.receiveAll()).length, 200);
  },
);
