// Ways in which a dead letter, or its record, could vanish without anybody having asked for that.
import assert from "node:assert/strict";
import { invalid } from "../support/errors.mjs";
import { DAY, createPair, inGroups, numbered, refsOf } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";

for (const [reason, tags, kill] of [
  ["rejected", {}, async (source) => source.fail(await source.receive(), { deadLetter: true })],
  ["overflow", {}, (source) => source.tag({ "nixie:max-length": "1" }).then(() => source.send("newer"))],
  ["max-receives", { "nixie:on-expiry": "dead-letter" }, (source) => source.exhaust()],
]) {
  serverTest(`an old message that dies of ${reason} gets a fresh retention clock`, async (server) => {
    const { source, dlq } = await createPair(server, { dlqAttributes: { MessageRetentionPeriod: DAY } });
    await source.tag({ team: "a", ...tags });
    await source.send("old");
    await server.advance(2 * DAY);
    await kill(source);
    await server.advance(DAY / 2);
    assert.deepEqual(
      (await dlq.list()).map(({ Body, Death }) => [Body, Death.Reason]),
      [["old", reason]],
    );
  });
}

serverTest("a replay does not wait past the dead-letter queue's retention", async (server) => {
  const { source, dlq } = await createPair(server, { dead: numbered(20) });
  await dlq.tag({ "nixie:replay": "base=14d cap=14d attempts=3" });
  await server.advance(3.7 * DAY);
  await source.reachesDepth({ visible: 20 });
});

serverTest("a redrive into the same queue, which would erase the death records, is refused", async (server) => {
  const { dlq } = await createPair(server, { dead: ["m"] });
  await invalid(dlq.startMove({ DestinationArn: dlq.arn }), /source queue itself/);
  const Entries = refsOf(await dlq.list()).map((Ref) => ({ Ref }));
  await assert.rejects(dlq.action("RedriveMessages", { DestinationArn: dlq.arn, Entries }), /source queue itself/);
});

serverTest("a move task that has to leave a FIFO group behind says so", async (server) => {
  const { source, dlq } = await createPair(server, { suffix: ".fifo", dead: inGroups("a0", "a1", "b0") });
  assert.equal((await dlq.receiveOne()).Body, "a0");
  await dlq.startMove();
  assert.equal((await dlq.moveReaches("FAILED")).FailureReason, "MessageGroupInFlight");
  assert.deepEqual(await source.listBodies(), ["b0"]);
});
