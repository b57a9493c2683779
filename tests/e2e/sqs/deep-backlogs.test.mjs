// Backlogs far deeper than what a server would keep at hand, before and after it has had to reload them.
import assert from "node:assert/strict";
import { refused } from "../support/errors.mjs";
import { bodiesOf, chunks, createQueue, numbered, range } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";

const DEEP = 30_000;
const DURABLE = { durable: true, protocol: "bulk" };

const sendInAnyOrder = (queue, count, fields) =>
  Promise.all(chunks(numbered(count), count / 20).map((part) => queue.sendAll(part, fields)));

// A message sent behind the backlog is the next one out: at once, and when the server restarts in between.
async function assertNotStarved(queue, fields) {
  for (const restart of [false, true]) {
    await queue.send("behind", fields);
    if (restart) await queue.server.restart();
    const message = await queue.receiveOne();
    assert.equal(message.Body, "behind");
    await queue.delete(message);
  }
}

serverTest("a blocked FIFO group does not starve the groups behind it", DURABLE, async (server) => {
  const queue = await createQueue(server, "jobs.fifo", { VisibilityTimeout: 3600 });
  await sendInAnyOrder(queue, DEEP, { MessageGroupId: "blocked" });
  await queue.receiveOne();
  await assertNotStarved(queue, { MessageGroupId: "free" });
  await queue.assertDepth({ visible: DEEP - 1, inFlight: 1 });
});

serverTest("a noisy tenant does not starve a quiet one", DURABLE, async (server) => {
  const queue = await createQueue(server, "jobs", { VisibilityTimeout: 3600 });
  await sendInAnyOrder(queue, DEEP, { MessageGroupId: "noisy" });
  await Promise.all(range(10).map(() => queue.receive()));
  await assertNotStarved(queue, { MessageGroupId: "quiet" });
});

serverTest("delayed messages do not hold up a later one", DURABLE, async (server) => {
  const queue = await createQueue(server);
  await sendInAnyOrder(queue, DEEP, { DelaySeconds: 900 });
  await assertNotStarved(queue);
  await queue.assertDepth({ delayed: DEEP });
});

serverTest("a deep FIFO backlog drains in each group's order across a restart", DURABLE, async (server) => {
  const queue = await createQueue(server, "jobs.fifo");
  const groups = numbered(20, "group");
  const bodies = numbered(1000);
  await Promise.all(groups.map((MessageGroupId) => queue.sendAll(bodies, { MessageGroupId })));
  await server.restart();
  await queue.assertDepth({ visible: 20_000 });
  const received = [];
  const consume = (batch) => {
    received.push(...batch);
    return queue.deleteAll(batch);
  };
  await Promise.all(range(8).map(() => queue.receiveAll(consume)));
  for (const group of groups) {
    assert.deepEqual(bodiesOf(received.filter((message) => message.Attributes.MessageGroupId === group)), bodies);
  }
});

serverTest(
  "a standard queue holds 120,000 messages in flight and refuses more",
  { protocol: "bulk" },
  async (server) => {
    const queue = await createQueue(server, "jobs", { VisibilityTimeout: 3600 });
    await sendInAnyOrder(queue, 120_000);
    await queue.send("one more");
    const plain = { AttributeNames: undefined };
    const held = await Promise.all(
      range(20).map(async () => {
        for (let n = 1; n < 600; n++) await queue.receive(plain);
        return queue.receive(plain);
      }),
    );
    await queue.assertDepth({ visible: 1, inFlight: 120_000 });
    await refused(queue.receive(), "OverLimit");
    await queue.deleteAll(held[0]);
    assert.deepEqual(await queue.receiveBodies(), ["one more"]);
  },
);
