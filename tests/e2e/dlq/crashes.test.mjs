// kill -9 in the middle of a call, and then the same command again.
import assert from "node:assert/strict";
import { appendFileSync, existsSync, statSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DROP } from "./proxy.mjs";
import { balance, byGroup, FAST, grouped, jsonLines, numbered, range, startScene } from "./scene.mjs";

const LEASE = ["--lease", "2s"];
const numbersIn = (dump) =>
  jsonLines(dump)
    .map((one) => JSON.parse(one.Body).n)
    .sort((a, b) => a - b);

/**
 * Runs `dlq` and kills it during its `nth` call of the action: after the server has acted, if `landed`. Later calls
 * get nowhere, so that how much is left does not depend on how soon the kill comes.
 */
async function killDuring(scene, args, action, nth, landed) {
  let count = 0;
  const open = [];
  const serve = async (call) => {
    if (count >= nth) return child.exited.then(() => DROP);
    const chosen = (action === "*" || call.action === action) && ++count === nth;
    const reply = chosen && !landed ? DROP : await call.forward();
    if (chosen) await child.signal("SIGKILL");
    return reply;
  };
  scene.proxy.on("*", (call) => open[open.push(serve(call)) - 1]);
  const child = scene.start(args);
  const result = await child.exited;
  await Promise.allSettled(open);
  scene.proxy.clear();
  assert.equal(result.signal, "SIGKILL", result.stderr);
  return result;
}

/** Every number arrived, and any that arrived more than once is among the few `listed`. */
async function assertDuplicatesListed(scene, count, listed) {
  const arrived = await scene.numbers("orders");
  assert.deepEqual([...new Set(arrived)], range(count));
  const twice = arrived.filter((n, i) => n === arrived[i - 1]);
  assert.deepEqual(
    twice.filter((n) => !listed.includes(n)),
    [],
  );
  return twice;
}

describe("on plain SQS", { concurrency: 4 }, () => {
  for (const [action, landed] of [
    ["SendMessageBatch", true],
    ["SendMessageBatch", false],
    ["DeleteMessageBatch", false],
    ["*", true],
  ]) {
    test(`a redrive killed three times in ${action}, ${landed ? "after" : "before"} it lands, finishes`, async (t) => {
      const scene = await startScene(t);
      await scene.incident(numbered(600));
      const ids = (await scene.peek("orders-dlq")).map((one) => one.MessageId);
      const command = ["redrive", "orders-dlq", "--rate", "200", ...LEASE];
      for (const nth of action === "*" ? [5, 14, 23] : [1, 3, 6]) await killDuring(scene, command, action, nth, landed);
      const summary = await scene.json([...command.slice(0, 2), ...FAST, ...LEASE]);
      const twice = await assertDuplicatesListed(
        scene,
        600,
        summary.in_doubt.map((id) => ids.indexOf(id)),
      );
      if (action === "SendMessageBatch" && landed) assert.ok(twice.length > 0);
      assert.ok(summary.in_doubt.length < 300);
      assert.deepEqual(await scene.depth("orders-dlq"), { visible: 0, hidden: 0 });
      assert.deepEqual((await scene.json(command)).in_doubt, [], "the job is over");
    });
  }

  test("a killed FIFO redrive ends with each message once, in order", async (t) => {
    const scene = await startScene(t);
    await scene.incident(grouped(120, 4));
    const before = byGroup(await scene.peek("orders-dlq.fifo"));
    const command = ["redrive", "orders-dlq.fifo", ...FAST, ...LEASE];
    await killDuring(scene, command, "SendMessageBatch", 14, true);
    await scene.dlq(command);
    assert.deepEqual(byGroup(await scene.peek("orders.fifo")), before);
  });

  test("a limit counts what the killed run did", async (t) => {
    const scene = await startScene(t);
    await scene.incident(numbered(100));
    const command = ["redrive", "orders-dlq", "--limit", "40", ...FAST, ...LEASE];
    await killDuring(scene, command, "DeleteMessageBatch", 2, false);
    await scene.dlq(command);
    assert.equal(new Set(await scene.numbers("orders")).size, 40);
    assert.deepEqual(await scene.depth("orders-dlq"), { visible: 60, hidden: 0 });
  });

  test("a file is resumed, after a kill or a limit", async (t) => {
    const scene = await startScene(t);
    await scene.incident([]);
    scene.write("in.jsonl", range(500, (n) => JSON.stringify({ Body: JSON.stringify({ n }) })).join("\n"));
    const command = ["redrive", "orders", "--from-file", "in.jsonl"];
    await scene.dlq([...command, ...FAST, "--limit", "50"]);
    await killDuring(scene, [...command, "--rate", "200", "--max-rate", "200"], "SendMessageBatch", 5, true);
    const summary = await scene.json([...command, ...FAST]);
    const twice = await assertDuplicatesListed(
      scene,
      500,
      summary.in_doubt.map((key) => Number(key.slice(1)) - 1),
    );
    assert.ok(twice.length > 0 && summary.in_doubt.length <= 100);
  });

  test("a killed drain goes on in its file, with each message once, though the file never is overwritten", async (t) => {
    const scene = await startScene(t);
    await scene.incident(numbered(300));
    const command = ["drain", "orders-dlq", "--out", "saved.jsonl", ...LEASE];
    await killDuring(scene, command, "DeleteMessageBatch", 3, false);
    appendFileSync(path.join(scene.home, "saved.jsonl"), '{"MessageId":"cut sho');
    await killDuring(scene, command, "DeleteMessageBatch", 2, true);
    await scene.dlq(command);
    assert.deepEqual(numbersIn(scene.read("saved.jsonl")), range(300));
    assert.deepEqual(await scene.depth("orders-dlq"), { visible: 0, hidden: 0 });
    for (const time of ["once", "again"])
      assert.match((await scene.dlq(command, { code: 2 })).stderr, /never overwrites/, time);
    assert.equal(numbersIn(scene.read("saved.jsonl")).length, 300);
  });

  test("a drain to a pipe keeps a private copy first, and after a kill prints it all again", async (t) => {
    const scene = await startScene(t);
    await scene.incident(numbered(200));
    const command = ["drain", "orders-dlq", ...LEASE];
    const copy = /keeping a copy in (.*)/.exec(
      (await killDuring(scene, command, "DeleteMessageBatch", 4, true)).stderr,
    )[1];
    assert.deepEqual(
      [...new Set([...numbersIn(scene.read(copy)), ...(await scene.numbers("orders-dlq"))])].sort((a, b) => a - b),
      range(200),
    );
    assert.deepEqual(numbersIn((await scene.dlq(command)).stdout), range(200));
    assert.deepEqual(numbersIn(scene.read(copy)), range(200));
    for (const file of [scene.journals, ...scene.journalFiles()]) assert.equal(statSync(file).mode & 0o077, 0, file);
  });

  test("a drain that cannot write deletes nothing", async (t) => {
    const scene = await startScene(t);
    await scene.incident(numbered(20));
    await scene.dlq(["drain", "orders-dlq", "--out", "no/such/folder"], { code: 2 });
    await scene.dlq(["-c", '"$0" drain orders-dlq > /dev/full', scene.program], { program: "sh", code: 2 });
    assert.deepEqual(await scene.depth("orders-dlq"), { visible: 20, hidden: 0 });
  });

  test("the same job cannot run twice at once, and only old finished journals are pruned", async (t) => {
    const scene = await startScene(t);
    await scene.incident(numbered(30));
    const { journal: finished } = await scene.json(["redrive", "orders-dlq", "--where", ".body.n == 0"]);
    const command = ["redrive", "orders-dlq", ...FAST, ...LEASE];
    let second;
    scene.proxy.on("SendMessageBatch", async () => {
      second = await scene.start(command).exited;
      return first.signal("SIGKILL").then(() => DROP);
    });
    const first = scene.start(command);
    await first.exited;
    assert.match(second.stderr, /another dlq is running this same job/);
    scene.proxy.clear();

    writeFileSync(path.join(scene.journals, "notes.jsonl"), "");
    const files = scene.journalFiles();
    for (const file of files) utimesSync(file, 1e9, 1e9);
    await scene.dlq(["redrive", "orders-dlq", "--where", "false", ...LEASE]);
    assert.deepEqual(
      files.filter((file) => !existsSync(file)),
      [finished],
    );
  });
});

describe("on Nixie", { concurrency: 2 }, () => {
  for (const fifo of [false, true]) {
    const [dlq, source] = fifo ? ["orders-dlq.fifo", "orders.fifo"] : ["orders-dlq", "orders"];
    test(`a ${fifo ? "FIFO" : "standard"} redrive is exactly once through kills of either program`, async (t) => {
      const scene = await startScene(t, { nixie: true, durable: true });
      await scene.incident(fifo ? grouped(1500, 5) : numbered(1500));
      const before = await scene.peek(dlq);
      // At this rate no call has more than 100 messages, however long the last one took.
      const command = ["redrive", dlq, "--rate", "500", "--max-rate", "500", "--edit", ".body.fixed = true"];
      for (const landed of [true, false]) await killDuring(scene, command, "RedriveMessages", 2, landed);

      // The server dies once with a move under way, and once when it has moved but not yet told dlq.
      let [count, restart] = [0, Promise.resolve()];
      scene.proxy.on("RedriveMessages", async (call) => {
        const nth = ++count;
        if (nth !== 2 && nth !== 6) return;
        await restart;
        const forwarded = call.forward().catch(() => {});
        await (nth === 2 ? new Promise(setImmediate) : forwarded);
        await (restart = restart.then(() => scene.server.restart()));
        return DROP;
      });
      const left = (await scene.peek(dlq)).length;
      const run = await scene.dlq(command);
      assert.ok(count > 6);
      assert.equal(balance(run).redriven, left);
      assert.doesNotMatch(run.stderr, /in doubt/);
      assert.deepEqual(await scene.numbers(source), range(1500));
      assert.deepEqual(await scene.peek(dlq), []);
      if (fifo) assert.deepEqual(byGroup(await scene.peek(source)), byGroup(before));
    });
  }

  test("a killed drain saves each message once, and receives none", async (t) => {
    const scene = await startScene(t, { nixie: true });
    await scene.incident(grouped(400, 3));
    const before = byGroup(await scene.peek("orders-dlq.fifo"));
    const command = ["drain", "orders-dlq.fifo", "--out", "saved.jsonl"];
    await killDuring(scene, command, "DiscardMessages", 2, false);
    // The deletes that it owes end before the next page comes, which must not look like deletes that fail.
    scene.proxy.on("ListMessages", () => sleep(100));
    await scene.dlq(command);
    assert.deepEqual(byGroup(jsonLines(scene.read("saved.jsonl"))), before);
    assert.deepEqual(await scene.peek("orders-dlq.fifo"), []);
    assert.deepEqual(scene.proxy.calls("ReceiveMessage"), []);
  });

  test("a message that a consumer holds fails, and stops its FIFO group only", async (t) => {
    const scene = await startScene(t, { nixie: true });
    await scene.incident(grouped(10, 2));
    await scene.server.sqs.receiveMessage({ QueueUrl: "orders-dlq.fifo", VisibilityTimeout: 600 });
    assert.equal(balance(await scene.dlq(["show", "orders-dlq.fifo"])).seen, 10);
    const summary = await scene.json(["redrive", "orders-dlq.fifo", ...FAST], { code: 3 });
    assert.deepEqual([summary.redriven, summary.failed, summary.blocked], [5, 1, 4]);
  });
});
