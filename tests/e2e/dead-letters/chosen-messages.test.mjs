// Nixie.RedriveMessages and Nixie.DiscardMessages.
import assert from "node:assert/strict";
import { failures } from "../support/errors.mjs";
import { jsonCall } from "../support/http.mjs";
import {
  DAY,
  MIB,
  TYPES,
  arnOf,
  assertSameItems,
  binary,
  bodiesOf,
  createPair,
  createQueue,
  createSource,
  inGroups,
  numbered,
  range,
  receiveCount,
  refsOf,
  text,
} from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";

const entriesOf = (refs) => refs.map((Ref) => (typeof Ref === "string" ? { Ref } : Ref));
const redrive = (dlq, refs, input) => dlq.action("RedriveMessages", { Entries: entriesOf(refs), ...input });
const outcome = (reply) => [reply.Moved ?? reply.Discarded, failures(reply)];

async function withDead(server, dead, options) {
  const pair = await createPair(server, { dead, ...options });
  return { ...pair, refs: refsOf(await pair.dlq.list()) };
}

for (const { type, suffix } of TYPES) {
  serverTest(
    `${type}: chosen messages go home in the order given, as new, and the rest are untouched`,
    async (server) => {
      const { source, dlq, refs } = await withDead(server, ["a", "b", "c", "d"], { suffix });
      const [a, b, c, d] = await dlq.list();
      await server.advance(DAY);
      assert.deepEqual(await redrive(dlq, [refs[3], refs[1]]), { Moved: 2 });
      assert.deepEqual(await dlq.list(), [a, c]);
      const home = await source.list();
      assert.deepEqual(
        home.map((message) => [message.Body, message.Redrives, message.Death]),
        [
          ["d", 1, undefined],
          ["b", 1, undefined],
        ],
      );
      assert.equal(new Set([b, d, ...home].map((message) => message.MessageId)).size, 4);
      assert.ok(home[0].ExpiresAt - d.ExpiresAt >= DAY * 1000);
      assert.deepEqual((await source.receive()).map(receiveCount), [1, 1]);
    },
  );

  serverTest(`${type}: repeated and simultaneous calls move each message once`, async (server) => {
    const { source, dlq, refs } = await withDead(server, numbered(50), { suffix });
    const replies = await Promise.all(range(4).map(() => redrive(dlq, refs)));
    assert.equal(
      replies.reduce((sum, reply) => sum + reply.Moved, 0),
      50,
    );
    assert.deepEqual(outcome(await redrive(dlq, refs)), [0, refs.map((ref) => [ref, "StaleSelection"])]);
    assert.deepEqual(await source.listBodies(), numbered(50));
  });

  serverTest(`${type}: chosen messages are discarded, unless held or gone`, async (server) => {
    const { dlq, refs } = await withDead(server, ["held", "a", "kept", "b"], { suffix });
    const held = await dlq.receiveOne();
    const reply = await dlq.action("DiscardMessages", { Refs: [refs[1], refs[3], refs[1], "junk", refs[0]] });
    assert.equal(reply.Discarded, 2);
    assert.deepEqual(Object.fromEntries(failures(reply)), {
      [refs[1]]: "StaleSelection",
      junk: "InvalidParameterValue",
      [refs[0]]: "MessageInFlight",
    });
    await dlq.delete(held);
    assert.deepEqual(await dlq.receiveBodies(), ["kept"]);
  });
}

serverTest("a replacement changes only what it names", async (server) => {
  const original = { note: text("old"), raw: binary(0, 255) };
  const { source, dlq, refs } = await withDead(
    server,
    numbered(3).map((MessageBody) => ({ MessageBody, MessageAttributes: original })),
  );
  await redrive(dlq, [
    { Ref: refs[0], MessageBody: "edited" },
    { Ref: refs[1], MessageAttributes: { note: text("new") } },
    { Ref: refs[2], MessageAttributes: {} },
  ]);
  assert.deepEqual(
    (await source.receive()).map((message) => [message.Body, message.MessageAttributes]),
    [
      ["edited", original],
      ["m1", { note: text("new") }],
      ["m2", undefined],
    ],
  );
});

serverTest("an entry that fails changes nothing and does not stop the others", async (server) => {
  const { source, dlq } = await createPair(server, { dead: numbered(6) });
  const gone = await createSource(dlq, "gone");
  await gone.send("orphan");
  await gone.exhaust();
  await gone.call("deleteQueue");
  await dlq.send("direct");
  await dlq.receiveOne();
  await source.send("foreign");
  const before = await dlq.list();
  const refs = refsOf(before);
  const cases = [
    [{ Ref: refs[0] }, "MessageInFlight"],
    [{ Ref: refs[1], MessageBody: "\0" }, "InvalidMessageContents"],
    [{ Ref: refs[2], MessageBody: "" }, "InvalidParameterValue"],
    [{ Ref: refs[3], MessageAttributes: { "aws.x": text("v") } }, "InvalidParameterValue"],
    [{ Ref: refs[4], MessageBody: "a".repeat(MIB + 1) }, "InvalidParameterValue"],
    [{ Ref: refs[6] }, "AWS.SimpleQueueService.NonExistentQueue"],
    [{ Ref: refs[7] }, "CouldNotDetermineMessageSource"],
    [{ Ref: (await source.list())[0].Ref }, "InvalidParameterValue"],
  ];
  const reply = await redrive(dlq, [...cases.map(([entry]) => entry), refs[5]]);
  assert.deepEqual(outcome(reply), [1, cases.map(([{ Ref }, code]) => [Ref, code])]);
  assert.deepEqual(
    await dlq.list(),
    before.filter((message) => message.Body !== "m5"),
  );
  assert.deepEqual(await source.listBodies(), ["foreign", "m5"]);
});

serverTest("a selection goes stale when its messages are deleted, expired or purged", async (server) => {
  const { source, dlq, refs } = await withDead(server, ["deleted", "expired"]);
  await dlq.delete(await dlq.receiveOne());
  await server.advance(4 * DAY + 1);
  assert.deepEqual(outcome(await redrive(dlq, refs)), [0, refs.map((ref) => [ref, "StaleSelection"])]);
  await dlq.send("purged");
  const [{ Ref }] = await dlq.list();
  await dlq.call("purgeQueue");
  await dlq.sendAll(numbered(5));
  assert.deepEqual(outcome(await redrive(dlq, [Ref], { DestinationArn: source.arn })), [0, [[Ref, "StaleSelection"]]]);
});

serverTest("a Ref does not reach into a new queue of the same name", async (server) => {
  const { dlq, refs } = await withDead(server, ["old"]);
  await dlq.call("deleteQueue");
  await (await createQueue(server, dlq.name)).send("new");
  assert.equal((await dlq.action("DiscardMessages", { Refs: refs })).Discarded, 0);
  await dlq.assertDepth({ visible: 1 });
});

serverTest("a destination takes any message, if it exists and is of the same type", async (server) => {
  const { dlq } = await createPair(server, { dead: ["dead"] });
  await dlq.send("direct");
  const refs = refsOf(await dlq.list());
  const [target, fifo] = [await createQueue(server, "target"), await createQueue(server, "target.fifo")];
  for (const DestinationArn of [fifo.arn, arnOf("nope"), "target"]) {
    const { status, json } = await jsonCall(server.url, "Nixie.RedriveMessages", {
      QueueUrl: dlq.url,
      DestinationArn,
      Entries: entriesOf(refs),
    });
    assert.ok(status === 400 || json.Failed.length === 2, JSON.stringify(json));
    await dlq.assertDepth({ visible: 2 });
  }
  await redrive(dlq, refs, { DestinationArn: target.arn });
  assert.deepEqual(await target.receiveBodies(), ["dead", "direct"]);
});

serverTest("FIFO: a failed entry takes the rest of its group with it, unless it was stale", async (server) => {
  const { source, dlq } = await createPair(server, { suffix: ".fifo", dead: inGroups("a1", "a2", "a3", "b1", "b2") });
  const ref = Object.fromEntries((await dlq.list()).map((message) => [message.Body, message.Ref]));
  await dlq.action("DiscardMessages", { Refs: [ref.b1] });
  const reply = await redrive(dlq, [ref.a1, { Ref: ref.a2, MessageBody: "\0" }, ref.b1, ref.a3, ref.b2]);
  assert.deepEqual(outcome(reply), [
    2,
    [
      [ref.a2, "InvalidMessageContents"],
      [ref.b1, "StaleSelection"],
      [ref.a3, "GroupBlocked"],
    ],
  ]);
  assertSameItems(await source.listBodies(), ["a1", "b2"]);
  assert.deepEqual(bodiesOf(await dlq.drain()), ["a2", "a3"]);
});

serverTest("redrives of either kind are counted across round trips", async (server) => {
  const { source, dlq, refs } = await withDead(server, ["a"]);
  await redrive(dlq, refs);
  await source.exhaust();
  await dlq.startMove();
  await dlq.moveReaches("COMPLETED");
  await source.exhaust();
  const [{ Redrives, Death, Ref }] = await dlq.list();
  assert.deepEqual([Redrives, Death.Attempts.length], [2, 1]);
  assert.notEqual(Ref, refs[0]);
});
