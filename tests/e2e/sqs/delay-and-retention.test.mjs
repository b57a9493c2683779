import assert from "node:assert/strict";
import { invalid, invalidValue } from "../support/errors.mjs";
import { DAY, TYPES, createQueue } from "../support/queue.mjs";
import { sqsTest } from "../support/server.mjs";

sqsTest("standard: a message's own delay overrides the queue's, zero included", async (server) => {
  const queue = await createQueue(server, "jobs", { DelaySeconds: 100, VisibilityTimeout: 3600 });
  await queue.send("late", { DelaySeconds: 900 });
  await queue.send("usual");
  await queue.send("now", { DelaySeconds: 0 });
  await queue.assertDepth({ visible: 1, delayed: 2 });
  for (const [seconds, bodies] of [
    [90, ["now"]],
    [11, ["usual"]],
    [789, []],
    [11, ["late"]],
  ]) {
    await server.advance(seconds);
    assert.deepEqual(await queue.receiveBodies(), bodies);
  }
  for (const DelaySeconds of [-1, 901]) await invalid(queue.send("a", { DelaySeconds }));
});

sqsTest("FIFO: a message's own delay is refused, and zero leaves the queue's in force", async (server) => {
  const queue = await createQueue(server, "jobs.fifo", { DelaySeconds: 100 });
  const reason = "The request include parameter that is not valid for this queue type.";
  await invalidValue(queue.send("a", { DelaySeconds: 2 }), "DelaySeconds", 2, reason);
  await queue.send("a", { DelaySeconds: 0 });
  await queue.assertDepth({ delayed: 1 });
});

sqsTest("FIFO: a delayed later message does not hide an earlier one", async (server) => {
  const queue = await createQueue(server, "jobs.fifo", { DelaySeconds: 100 });
  await queue.send("a");
  await queue.assertNothingToReceive();
  await server.advance(101);
  await queue.send("b");
  assert.deepEqual(await queue.receiveBodies(), ["a"]);
});

sqsTest("a change of the queue's delay reaches waiting messages on FIFO only", async (server) => {
  for (const [name, shortened, lengthened] of [
    ["jobs", { delayed: 1 }, { visible: 1 }],
    ["jobs.fifo", { visible: 1 }, { delayed: 1 }],
  ]) {
    for (const [prefix, DelaySeconds, wait, depth] of [
      ["short", 10, 20, shortened],
      ["long", 900, 200, lengthened],
    ]) {
      const queue = await createQueue(server, `${prefix}-${name}`, { DelaySeconds: 100 });
      await queue.send("a");
      await queue.set({ DelaySeconds });
      await server.advance(wait);
      await queue.assertDepth(depth);
    }
  }
});

for (const { type, suffix } of TYPES) {
  sqsTest(`${type}: messages last four days by default`, async (server) => {
    const queue = await createQueue(server, `jobs${suffix}`);
    await queue.send("old");
    await server.advance(4 * DAY - 30);
    await queue.send("new");
    await queue.assertDepth({ visible: 2 });
    await server.advance(31);
    assert.deepEqual(await queue.receiveBodies(), ["new"]);
    await queue.assertDepth({ inFlight: 1 });
  });

  sqsTest(`${type}: lowering the retention expires waiting and in-flight messages`, async (server) => {
    const queue = await createQueue(server, `jobs${suffix}`);
    await queue.sendAll(["held", "waiting"]);
    await queue.receiveOne({ VisibilityTimeout: 3600 });
    await server.advance(100);
    await queue.send("new");
    await queue.set({ MessageRetentionPeriod: 60 });
    await queue.assertDepth({ visible: 1 });
    assert.deepEqual(await queue.receiveBodies(), ["new"]);
  });

  sqsTest(`${type}: raising the retention keeps live messages and revives no expired one`, async (server) => {
    const queue = await createQueue(server, `jobs${suffix}`, { MessageRetentionPeriod: 60 });
    await queue.send("expired");
    await server.advance(40);
    await queue.send("live");
    await server.advance(30);
    await queue.set({ MessageRetentionPeriod: 600 });
    await server.advance(100);
    assert.deepEqual(await queue.receiveBodies(), ["live"]);
  });

  sqsTest(`${type}: a message can expire before its delay ends`, async (server) => {
    const queue = await createQueue(server, `jobs${suffix}`, { MessageRetentionPeriod: 60, DelaySeconds: 900 });
    await queue.send("a");
    await server.advance(61);
    await queue.assertDepth({});
    await server.advance(900);
    await queue.assertNothingToReceive();
  });
}
