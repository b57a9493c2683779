import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { failEntries, ok } from "../dlq/proxy.mjs";
import { FAST, numbered, startScene } from "../dlq/scene.mjs";
import { functionArn } from "../functions/scene.mjs";
import { MIB, range } from "../support/queue.mjs";
import { HEAVY } from "./caps.mjs";

test("a look stops short of SQS's limit on messages in flight, and lets go of all that it held", async (t) => {
  const scene = await startScene(t);
  await scene.incident([]);
  // Like SQS past its limit, the queue then only looks empty.
  const DEPTH = 130_000;
  let [given, released] = [0, 0];
  scene.proxy.on("GetQueueAttributes", async (call) => {
    const { Attributes } = (await call.forward()).json;
    return ok({ Attributes: { ...Attributes, ApproximateNumberOfMessages: `${DEPTH - given}` } });
  });
  scene.proxy.on("ReceiveMessage", ({ input }) => {
    const ids = range(Math.min(input.MaxNumberOfMessages, 120_000 - given)).map(() => `m${given++}`);
    return ok({ Messages: ids.map((id) => ({ MessageId: id, ReceiptHandle: id, Body: "a" })) });
  });
  scene.proxy.on("ChangeMessageVisibilityBatch", ({ input }) => {
    released += input.Entries.filter((entry) => entry.VisibilityTimeout === 0).length;
    return ok({ Successful: input.Entries.map(({ Id }) => ({ Id })) });
  });
  const { stderr } = await scene.dlq(["why", "orders-dlq"], { code: 3 });
  assert.match(stderr, /could not be reached: SQS lets about 120,000 be in flight/);
  assert.ok(given >= 119_000 && given < 120_000, `${given}`);
  assert.equal(released, given);
});

test("a file may be as large as its limit, and no larger", async (t) => {
  const scene = await startScene(t);
  const why = ["why", "--from-file", scene.write("one", '{"Body":"a"}')];
  const dump = ["why", "--from-file", "dump"];
  const config = { env: { AWS_CONFIG_FILE: "config" } };
  for (const [name, most, content, args, options, reason] of [
    ["dump", 64 * MIB, (n) => `${'{"Body":"a"'.padEnd(n - 1)}}`, dump, {}, /longer than 64 MiB/],
    ["dump", 100_000, (n) => JSON.stringify({ Messages: Array(n).fill({ Body: "a" }) }), dump, {}, /100,000 Messages/],
    ["config", 16 * MIB, (n) => "#".repeat(n), ["ls"], config, /larger than 16 MiB/],
    ["config", 1024, (n) => `[default]\n${"a".repeat(n)} =\n  b = c`, ["ls"], config, /line 2: .*1,024/],
    ["dlq.yaml", 64 * 1024, (n) => "#".repeat(n), why, {}, /larger than 64 KiB/],
  ]) {
    scene.write(name, content(most));
    await scene.dlq(args, options);
    scene.write(name, content(most + 1));
    const { code, stderr } = await scene.start(args, options).exited;
    assert.match(stderr, reason);
    assert.ok(code === 1 || code === 2, `${code}`);
  }
});

test("a reply may be 64 MiB, and no larger", async (t) => {
  const scene = await startScene(t);
  const replyWith = (bytes) => scene.proxy.on("ListQueues", () => ({ status: 200, body: "{}".padEnd(bytes) }));
  replyWith(64 * MIB);
  await scene.dlq(["ls"]);
  replyWith(64 * MIB + 1);
  assert.match((await scene.dlq(["ls"], { code: 2 })).stderr, /the reply is over 64 MiB/);
});

test("a batch entry that fails is tried 10 times to send, and 20 to delete", HEAVY, async (t) => {
  for (const [action, most] of Object.entries({ SendMessageBatch: 10, DeleteMessageBatch: 20 })) {
    const scene = await startScene(t);
    await scene.incident(numbered(1));
    scene.proxy.on(action, (call) => failEntries(call, () => ({ Code: "InternalError", SenderFault: false })));
    await scene.dlq(["redrive", "orders-dlq", ...FAST], { code: 3 });
    assert.equal(scene.proxy.entries(action).length, most);
  }
});

test("however slow the server, 48 sends are open at once and 4,000 messages held", HEAVY, async (t) => {
  const scene = await startScene(t);
  await scene.incident([]);
  await scene.send("orders-dlq", numbered(9000));
  let [open, mostOpen, mostHeld] = [0, 0, 0];
  scene.proxy.on("SendMessageBatch", async () => {
    mostOpen = Math.max(mostOpen, ++open);
    await sleep(1000);
    mostHeld = Math.max(mostHeld, (await scene.depth("orders-dlq")).hidden);
    --open;
  });
  await scene.dlq(["redrive", "orders-dlq", "--to", "orders", ...FAST]);
  assert.equal(mostOpen, 48);
  assert.ok(mostHeld > 3000 && mostHeld <= 4000, `${mostHeld}`);
});

test("a run's messages may name 1,000 functions", HEAVY, async (t) => {
  const scene = await startScene(t);
  await scene.queue("failures");
  const record = (n) => {
    const requestContext = { functionArn: functionArn(`f${n}`), condition: "RetriesExhausted" };
    return { MessageBody: JSON.stringify({ requestContext, requestPayload: {} }) };
  };
  const redrive = async () => (await scene.start(["redrive", "--dlq", "failures", ...FAST]).exited).stderr;
  await scene.send("failures", range(1000).map(record));
  assert.match(await redrive(), /^seen 1000 = /m);
  assert.equal(scene.proxy.calls("GetFunctionConfiguration").length, 1000);
  await scene.send("failures", [record(1000)]);
  assert.match(await redrive(), /name more than 1000 sources/);
});

test("a time in a file that is out of all range is not taken for its opposite", async (t) => {
  const scene = await startScene(t);
  const dump = ["-9223372036854775808", "9223372036854775807"].map((SentTimestamp) =>
    JSON.stringify({ Body: "a", Attributes: { SentTimestamp } }),
  );
  const [{ first, last }] = (await scene.json(["why", "-i", scene.write("dump", dump.join("\n"))])).causes;
  assert.deepEqual([first, last], [0, Date.UTC(10_000, 0)]);
});
