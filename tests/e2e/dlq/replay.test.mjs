import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { eventually } from "../support/wait.mjs";
import { balance, byGroup, FAST, grouped, numbered, range, startScene, text } from "./scene.mjs";

/** Runs a consumer that always fails, until `dlq replay` says that `count` messages have had all their attempts. */
async function failUntilParked(scene, source, args, count) {
  const child = scene.start(["replay", source, ...args, ...FAST]);
  await eventually(
    async () => {
      await scene.failAll(source);
      assert.match(child.stderr, new RegExp(`kept ${count} .*all its attempts`));
    },
    { timeoutMs: 60_000 },
  );
  const result = await child.signal("SIGTERM");
  assert.equal(result.code, 0, result.stderr);
  return result;
}

describe("replay", { concurrency: 5 }, () => {
  for (const nixie of [false, true]) {
    const where = nixie ? "on Nixie" : "on plain SQS";
    test(`dead letters go home until their attempts are spent, and then stay, ${where}`, async (t) => {
      const scene = await startScene(t, { nixie });
      await scene.incident(numbered(20).map((one) => ({ ...one, MessageAttributes: { own: text("kept") } })));
      const result = await failUntilParked(scene, "orders", ["--base", "100ms", "--attempts", "3"], 20);
      assert.equal(balance(result).redriven, 60);
      const parked = await scene.peek("orders-dlq");
      assert.deepEqual(await scene.numbers("orders-dlq"), range(20));
      for (const one of parked) {
        assert.equal(one.State, "visible");
        assert.equal(one.MessageAttributes.own.StringValue, "kept");
        assert.equal(nixie ? one.Redrives : Number(one.MessageAttributes["dlq-replays"].StringValue), 3);
      }
    });

    test(`a FIFO group goes home in order, whatever each message's wait, ${where}`, async (t) => {
      const scene = await startScene(t, { nixie });
      await scene.incident(grouped(24, 2));
      const before = byGroup(await scene.peek("orders-dlq.fifo"));
      await scene.dlq(["replay", "orders-dlq.fifo", "--base", "500ms", "--limit", "24", ...FAST]);
      assert.deepEqual(byGroup(await scene.peek("orders.fifo")), before);
    });
  }

  test("waits are spread over a span that doubles with each attempt, up to the cap", async (t) => {
    const scene = await startScene(t);
    const tried = (count) =>
      numbered(60).map((one) => ({
        ...one,
        MessageAttributes: { "dlq-replays": { DataType: "Number", StringValue: `${count}` } },
      }));
    // The longest waits come first, so that a slow run cannot start them after the others have ended.
    await scene.incident([20, 2, 0].flatMap(tried));
    await scene.dlq([
      "replay",
      "orders-dlq",
      "--base",
      "500ms",
      "--cap",
      "4s",
      "--attempts",
      "30",
      "--limit",
      "180",
      ...FAST,
    ]);
    const start = scene.proxy.calls("ReceiveMessage")[0].at;
    const waits = { 1: [], 3: [], 21: [] };
    for (const { at, input } of scene.proxy.calls("SendMessageBatch")) {
      for (const entry of input.Entries) waits[entry.MessageAttributes["dlq-replays"].StringValue].push(at - start);
    }
    // A busy machine can only lengthen a wait. Sixty uniform waits all fall in the lower 70% once in a billion runs.
    assert.ok(Math.max(...waits[3]) > 1400 && Math.max(...waits[21]) > 2800, JSON.stringify(waits));
    assert.ok(Math.min(...waits[21]) <= Math.max(...waits[3]), "the jitter is full");
  });

  test("a message with ten attributes stays, with all ten, and replay says why", async (t) => {
    const scene = await startScene(t);
    const MessageAttributes = Object.fromEntries(range(10, (i) => [`a${i}`, text("x")]));
    await scene.incident([{ MessageBody: '{"n":0}', MessageAttributes }, { MessageBody: '{"n":1}' }]);
    const { stderr } = await scene.dlq(["replay", "orders-dlq", "--base", "50ms", "--limit", "1"]);
    assert.match(stderr, /kept 1 .*no room for the replay counter/);
    assert.deepEqual(await scene.numbers("orders"), [1]);
    assert.deepEqual((await scene.peek("orders-dlq"))[0].MessageAttributes, MessageAttributes);
  });
});
