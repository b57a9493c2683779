// The tags nixie:retry and nixie:replay.
import assert from "node:assert/strict";
import { parkPoll } from "../support/connection.mjs";
import {
  assertSameItems,
  bodiesOf,
  createPair,
  createQueue,
  createSource,
  inGroups,
  numbered,
  receiveCount,
} from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";

const HOUR = 3600;
const BODIES = numbered(100);
// Real time passes too, while a test works.
const SLACK = 60;

// Full jitter: none is over the ceiling, and both outer quarters are used. By chance this fails once in 10^12 runs.
function assertJittered(waitsMs, ceilingSeconds) {
  const [least, most] = [Math.min(...waitsMs) / 1000, Math.max(...waitsMs) / 1000];
  assert.ok(
    least < ceilingSeconds / 4 && most > (ceilingSeconds * 3) / 4 && most <= ceilingSeconds + SLACK,
    `${least} to ${most} s`,
  );
}

const rejectAll = async (queue) => queue.fail(await queue.receiveAll(), { deadLetter: true });

serverTest("retry: the wait after a failure doubles up to the cap, and counts as delayed", async (server) => {
  const queue = await createQueue(server, "jobs", {}, { "nixie:retry": "base=2h cap=8h" });
  await queue.sendAll(BODIES);
  for (const ceiling of [2 * HOUR, 4 * HOUR, 8 * HOUR, 8 * HOUR]) {
    await queue.fail(await queue.receiveAll());
    const { visible, delayed } = await queue.depth();
    assert.ok(delayed > 90 && visible + delayed === 100);
    const waiting = await queue.list({ States: ["delayed"] });
    assertJittered(
      waiting.map((message) => message.VisibleAt - message.Attempts.at(-1).ReceivedAt),
      ceiling,
    );
    await server.advance(ceiling);
    await queue.assertDepth({ visible: 100 });
  }
});

serverTest("retry: a lapsed timeout is a failure too, and the wait comes on top of it", async (server) => {
  const queue = await createQueue(server, "jobs", {}, { "nixie:retry": "base=10h cap=10h" });
  await queue.sendAll(BODIES);
  await queue.receiveAll();
  await server.advance(HOUR - SLACK);
  await queue.assertDepth({ inFlight: 100 });
  await server.advance(5 * HOUR);
  let early = 0;
  await eventually(async () => {
    early += (await queue.drain()).length;
    await queue.assertDepth({ delayed: 100 - early });
  });
  assert.ok(early > 10 && early < 90, `${early}`);
  await server.advance(5 * HOUR + SLACK);
  await queue.assertDepth({ visible: 100 - early });
});

serverTest("retry: a FIFO group waits behind its failed head, and others go on", async (server) => {
  const queue = await createQueue(
    server,
    "jobs.fifo",
    { MessageRetentionPeriod: 1209600 },
    { "nixie:retry": "base=10d cap=10d" },
  );
  await queue.sendAll(inGroups("a1", "a2", "b1"));
  await queue.fail(await queue.receiveOne());
  assert.deepEqual(bodiesOf(await queue.drain()), ["b1"]);
  await server.advance(240 * HOUR);
  assert.deepEqual(await queue.receiveBodies(), ["a1", "a2"]);
});

serverTest("retry: the end of a wait wakes a poll, and removing the tag ends the policy", async (server) => {
  const queue = await createQueue(server, "jobs", {}, { "nixie:retry": "base=500ms cap=500ms" });
  await queue.send("a");
  const first = await queue.receiveOne();
  const poll = await parkPoll(queue);
  await queue.fail(first);
  const [second] = await poll.messages();
  await queue.call("untagQueue", { TagKeys: ["nixie:retry"] });
  await queue.fail(second);
  assert.equal(receiveCount(await queue.receiveOne()), 3);
});

serverTest("replay: dead letters go home after doubling delays, then stay for a person", async (server) => {
  const { source, dlq } = await createPair(server);
  await dlq.tag({ "nixie:replay": "base=2h cap=4h attempts=3" });
  await source.sendAll(BODIES);
  const ids = new Set();
  for (const [redrives, ceiling] of [2 * HOUR, 4 * HOUR, 4 * HOUR].entries()) {
    const messages = await source.receiveAll();
    assert.ok(messages.every((message) => receiveCount(message) === 1));
    for (const { MessageId } of messages) ids.add(MessageId);
    await source.fail(messages, { deadLetter: true });

    await server.advance(ceiling / 2);
    await eventually(async () => assert.ok((await source.depth()).visible > 15));
    assert.ok((await dlq.depth()).visible > 15);
    await server.advance(ceiling / 2);
    await source.reachesDepth({ visible: 100 });
    assert.ok((await source.list()).every((message) => message.Redrives === redrives + 1));
  }
  assert.equal(ids.size, 300);
  await rejectAll(source);
  await server.advance(24 * HOUR);
  assertSameItems(await dlq.listBodies(), BODIES);
  await source.assertDepth({});
});

serverTest("replay: a tag alone heals a passing outage, in real time", async (server) => {
  const { source, dlq } = await createPair(server, { attributes: { VisibilityTimeout: 0 } });
  await dlq.tag({ "nixie:replay": "base=100ms cap=400ms attempts=5" });
  await source.send("a");
  const ids = new Set();
  let message;
  for (let delivery = 0; delivery < 3; delivery++) {
    message = await source.receiveOne({ WaitTimeSeconds: 20 });
    ids.add(message.MessageId);
  }
  await source.delete(message);
  assert.equal(ids.size, 3);
  for (const queue of [source, dlq]) await queue.assertDepth({});
});

serverTest("replay: a new tag reaches the dead letters already there, each going to its own source", async (server) => {
  const { source, dlq } = await createPair(server, { dead: ["jobs"] });
  const other = await createSource(dlq, "other");
  await other.send("other");
  await other.exhaust();
  await dlq.tag({ "nixie:replay": "base=1h cap=1h attempts=1" });
  await server.advance(HOUR);
  for (const queue of [source, other])
    assert.deepEqual(await queue.receiveBodies({ WaitTimeSeconds: 20 }), [queue.name]);
});

serverTest("replay: messages without a home stay, and one in flight waits for its release", async (server) => {
  const { source, dlq } = await createPair(server, { dead: ["held", "free"] });
  const gone = await createSource(dlq, "gone");
  await gone.send("orphan");
  await gone.exhaust();
  await gone.call("deleteQueue");
  await dlq.send("direct");
  const held = await dlq.receiveOne({ VisibilityTimeout: 10 * HOUR });
  await dlq.tag({ "nixie:replay": "base=1h cap=1h attempts=1" });
  await server.advance(HOUR);
  await source.reachesDepth({ visible: 1 });
  await dlq.reachesDepth({ visible: 2, inFlight: 1 });
  await dlq.fail(held);
  await server.advance(HOUR);
  await source.reachesDepth({ visible: 2 });
  assertSameItems(await dlq.listBodies(), ["orphan", "direct"]);
});

serverTest("replay: dead letters go home when a source that was missing is back", async (server) => {
  const { source, dlq } = await createPair(server, { dead: ["a"] });
  await source.call("deleteQueue");
  await dlq.tag({ "nixie:replay": "base=1h cap=1h attempts=3" });
  await server.advance(HOUR);
  await dlq.reachesDepth({ visible: 1 });
  await createSource(dlq, source.name);
  await server.advance(2 * HOUR);
  await source.reachesDepth({ visible: 1 });
});

serverTest("replay: removing the tag stops it", async (server) => {
  const { source, dlq } = await createPair(server, { dead: ["a"] });
  await dlq.tag({ "nixie:replay": "base=3d cap=3d attempts=1" });
  await dlq.call("untagQueue", { TagKeys: ["nixie:replay"] });
  await server.advance(72 * HOUR);
  await source.assertNothingToReceive({ WaitTimeSeconds: 1 });
  await dlq.assertDepth({ visible: 1 });
});

serverTest("replay: FIFO groups go home in order, whatever each message's delay", async (server) => {
  const groups = ["a", "b", "c"].map((group) => numbered(30, group));
  const { source, dlq } = await createPair(server, { suffix: ".fifo", dead: inGroups(...groups.flat()) });
  await dlq.tag({ "nixie:replay": "base=1h cap=1h attempts=1" });
  for (let step = 0; step < 10; step++) await server.advance(HOUR / 10);
  await source.reachesDepth({ visible: 90 });
  const home = await source.listBodies();
  for (const bodies of groups)
    assert.deepEqual(
      home.filter((body) => body[0] === bodies[0][0]),
      bodies,
    );
});

serverTest("replay: a FIFO message waits behind an earlier one of its group that stays", async (server) => {
  const { source, dlq } = await createPair(server, { suffix: ".fifo", dead: inGroups("a1") });
  await dlq.tag({ "nixie:replay": "base=1h cap=1h attempts=1" });
  await server.advance(HOUR);
  await source.reachesDepth({ visible: 1 });
  await source.sendAll(inGroups("a2", "b1"));
  await rejectAll(source);
  await server.advance(HOUR);
  await source.reachesDepth({ visible: 1 });
  assert.deepEqual(await dlq.listBodies(), ["a1", "a2"]);

  await dlq.delete(await dlq.receiveOne());
  await server.advance(HOUR);
  await source.reachesDepth({ visible: 2 });
});

serverTest("retry: a message does not wait after its last delivery", async (server) => {
  const { source, dlq } = await createPair(server);
  await source.tag({ "nixie:retry": "base=3d cap=3d" });
  await source.send("a");
  await source.fail(await source.receiveOne());
  await source.assertNothingToReceive();
  await dlq.assertDepth({ visible: 1 });
});

serverTest("replay: a redrive by a person starts the attempts again", async (server) => {
  const { source, dlq } = await createPair(server, { dead: ["a"] });
  await dlq.tag({ "nixie:replay": "base=1h cap=1h attempts=1" });
  for (let round = 0; round < 2; round++) {
    await server.advance(HOUR);
    await source.reachesDepth({ visible: 1 });
    await source.exhaust();
    await server.advance(HOUR);
    const [{ Ref }] = await dlq.list();
    await dlq.action("RedriveMessages", { Entries: [{ Ref }] });
    await source.exhaust();
  }
});
