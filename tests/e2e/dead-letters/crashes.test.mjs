// Every way of moving a message, cut off by kill -9.
import assert from "node:assert/strict";
import { describe } from "node:test";
import { crashDuring } from "../support/crashes.mjs";
import { TYPES, assertSameItems, chunks, createPair, numbered, range } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";

const DURABLE = { durable: true, protocol: "bulk" };

// Exactly these bodies have come home, in order where the queue promises one, and none has stayed behind.
async function assertAllHome({ source, dlq }, bodies) {
  await source.reachesDepth({ visible: bodies.length });
  (source.fifo ? assert.deepEqual : assertSameItems)(await source.listBodies(), bodies);
  assert.deepEqual(await dlq.list(), []);
}

describe("kill -9", { concurrency: 2 }, () => {
  for (const { type, suffix } of TYPES) {
    const withDead = (server, count) => createPair(server, { suffix, dead: numbered(count) });

    serverTest(`${type}: a move task resumes, with its handle and its count`, DURABLE, async (server) => {
      const pair = await withDead(server, 1500);
      // The first task is slow enough to outlast any restart.
      const { TaskHandle } = await pair.dlq.startMove({ MaxNumberOfMessagesPerSecond: 10 });
      await server.restart();
      const resumed = await pair.dlq.moveReaches("RUNNING");
      assert.equal(resumed.TaskHandle, TaskHandle);
      await pair.dlq.moveReaches("RUNNING", resumed.ApproximateNumberOfMessagesMoved + 2);
      await server.sqs.cancelMessageMoveTask({ TaskHandle });
      const rest = 1500 - (await pair.dlq.moveReaches("CANCELLED")).ApproximateNumberOfMessagesMoved;

      await pair.dlq.startMove({ MaxNumberOfMessagesPerSecond: 500 });
      await eventually(async () => assert.ok((await pair.dlq.moveTasks())[0].ApproximateNumberOfMessagesMoved >= 100));
      await server.restart();
      const task = await pair.dlq.moveReaches("COMPLETED");
      assert.deepEqual([task.ApproximateNumberOfMessagesMoved, task.ApproximateNumberOfMessagesToMove], [rest, rest]);
      await server.restart();
      assert.deepEqual(await pair.dlq.moveTasks(), [task]);
      await assertAllHome(pair, numbered(1500));
    });

    serverTest(
      `${type}: an interrupted redrive that is sent again yields each edited message once`,
      DURABLE,
      async (server) => {
        const pair = await withDead(server, 3000);
        const entries = (await pair.dlq.list()).map(({ Ref, Body }) => ({ Ref, MessageBody: `edited-${Body}` }));
        const calls = chunks(entries, 50);
        const redriveNext = async () => {
          if (calls.length === 0) return;
          const { Failed = [] } = await pair.dlq.action("RedriveMessages", { Entries: calls[0] });
          assert.deepEqual(
            Failed.filter((entry) => entry.Code !== "StaleSelection"),
            [],
          );
          calls.shift();
        };
        // The second worker only sets the moment of the kill, so that it falls inside a call of the first.
        for (const round of range(6)) await crashDuring(server, 4 + round, [redriveNext, () => pair.source.depth()]);
        while (calls.length > 0) await redriveNext();
        await assertAllHome(pair, numbered(3000, "edited-m"));
      },
    );

    serverTest(`${type}: replay goes on, and sends each message home once`, DURABLE, async (server) => {
      const pair = await withDead(server, 1000);
      await pair.dlq.tag({ "nixie:replay": "base=2s cap=2s attempts=1" });
      for (const round of range(3)) await crashDuring(server, 10 + round, [() => pair.source.depth()]);
      await assertAllHome(pair, numbered(1000));
    });
  }

  serverTest("death records, attempts, retry waits and Refs are the same afterwards", DURABLE, async (server) => {
    const { source, dlq } = await createPair(server, { maxReceiveCount: 5 });
    await source.tag({ "nixie:retry": "base=3d cap=3d" });
    await source.sendAll(["dead", "waiting"]);
    const [dead, waiting] = await source.receive();
    await source.fail(dead, { error: "poison", deadLetter: true });
    await source.fail(waiting, { error: "try later" });
    const lists = () => Promise.all([source.list(), dlq.list()]);
    const before = await lists();
    assert.deepEqual([before[0][0].State, before[1][0].Death.Attempts[0].Error], ["delayed", "poison"]);
    await server.restart();
    assert.deepEqual(await lists(), before);
  });
});
