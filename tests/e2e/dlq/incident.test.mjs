import assert from "node:assert/strict";
import { test } from "node:test";
import { jsonCall } from "../support/http.mjs";
import { fifoIncident, FIX, fixed, isBad, sharedIncident } from "./incidents.mjs";
import { balance, byGroup, FAST, grouped, jsonLines, range, startScene } from "./scene.mjs";

const content = ({ Body, MessageAttributes }) => JSON.stringify([Body, MessageAttributes]);
const fixedContent = (one) => content({ ...one, Body: fixed(one.Body) });
const bodiesOf = (messages, group) =>
  messages.filter((one) => one.Attributes.MessageGroupId === group).map((one) => one.Body);

async function assertThreeCauses(scene, args, total) {
  const { causes } = await scene.json(["why", ...args]);
  assert.equal(causes.length, 3, JSON.stringify(causes));
  for (const [field, share] of Object.entries({ mode: 0.4, amount: 0.4, tenant: 0.2 })) {
    const cause = causes.find((one) => one.where.includes(field));
    assert.equal(cause?.count, total * share, JSON.stringify(causes));
    assert.equal(jsonLines((await scene.dlq(["show", ...args, "--where", cause.where])).stdout).length, cause.count);
  }
}

async function assertFifoFixed(scene, before) {
  const [home, left] = [await scene.peek("orders.fifo"), await scene.peek("orders-dlq.fifo")];
  for (const group of range(5, (i) => `g${i}`)) {
    assert.deepEqual(bodiesOf(home, group), bodiesOf(before, group).filter(isBad).map(fixed));
    assert.deepEqual(
      bodiesOf(left, group),
      bodiesOf(before, group).filter((body) => !isBad(body)),
    );
  }
  return left;
}

async function runSuggestions(scene, stderr, env) {
  const commands = stderr.match(/^ {2}dlq (drain|redrive|restore) .*$/gm);
  assert.equal(commands.length, 3);
  const script = `set -e; dlq() { "$DLQ" "$@"; }\n${commands.join("\n")}`;
  await scene.dlq(["-c", script], { program: "sh", env: { DLQ: scene.program, ...env } });
}

for (const mode of [["--plain-sqs"], []]) {
  test(`a shared DLQ is explained, fixed and sent home ${mode[0] ?? "on Nixie"}`, async (t) => {
    const scene = await startScene(t, { nixie: true });
    await scene.queues("shared-dlq", "orders", "billing");
    await Promise.all(Object.entries(sharedIncident()).map(([queue, messages]) => scene.kill(queue, messages)));
    const before = await scene.peek("shared-dlq");
    await assertThreeCauses(scene, ["shared-dlq", ...mode], 4500);

    const run = await scene.dlq(["redrive", "shared-dlq", ...FIX, ...FAST, ...mode]);
    assert.deepEqual(balance(run), { seen: 4500, redriven: 1800, drained: 0, kept: 2700, failed: 0 });
    for (const queue of ["orders", "billing"]) {
      const own = before.filter((one) => isBad(one.Body) && one.Attributes.DeadLetterQueueSourceArn.endsWith(queue));
      assert.deepEqual((await scene.peek(queue)).map(content).sort(), own.map(fixedContent).sort());
    }
    const [left, kept] = [await scene.peek("shared-dlq"), before.filter((one) => !isBad(one.Body))];
    assert.deepEqual(await scene.depth("shared-dlq"), { visible: 2700, hidden: 0 });
    assert.deepEqual(left.map(content), kept.map(content));
    const own = scene.proxy.calls().filter((call) => call.headers["x-amz-target"].startsWith("Nixie."));
    if (mode.length > 0) assert.deepEqual(own, []);
    else assert.deepEqual(left, kept, "receive counts and all else are untouched");
  });
}

test("plain SQS reaches part of a FIFO DLQ, says so, and its suggested commands finish the job", async (t) => {
  const scene = await startScene(t);
  await scene.incident(fifoIncident());
  const before = await scene.peek("orders-dlq.fifo");

  const { stderr } = await scene.dlq(["redrive", "orders-dlq.fifo", ...FIX, ...FAST], { code: 3 });
  assert.match(stderr, /reached \d+ of about 500; \d+ could not be reached: .*FIFO/);
  assert.equal((await scene.depth("orders-dlq.fifo")).hidden, 0);
  await runSuggestions(scene, stderr);
  await assertFifoFixed(scene, before);
});

test("the suggested commands get one source out of a shared FIFO DLQ, on the same endpoint", async (t) => {
  const scene = await startScene(t);
  await scene.queues("shared.fifo", "orders.fifo", "billing.fifo");
  for (const queue of ["billing.fifo", "orders.fifo"]) await scene.kill(queue, grouped(12, 1));
  const { stderr } = await scene.dlq(["redrive", "orders.fifo", "--endpoint-url", scene.proxy.url, ...FAST], {
    code: 3,
  });
  await runSuggestions(scene, stderr, { AWS_ENDPOINT_URL: scene.server.url });
  for (const queue of ["orders.fifo", "shared.fifo"])
    assert.deepEqual(byGroup(await scene.peek(queue)), { g0: range(12) });
  assert.equal(scene.proxy.entries("SendMessageBatch").length, 24);
});

test("a drained FIFO DLQ is explained from its file", async (t) => {
  const scene = await startScene(t);
  await scene.incident(fifoIncident());
  await scene.dlq(["drain", "orders-dlq.fifo", "--out", "saved.jsonl"]);
  await assertThreeCauses(scene, ["--from-file", "saved.jsonl"], 500);
});

test("on Nixie a FIFO DLQ is explained and fixed completely, and kept messages are untouched", async (t) => {
  const scene = await startScene(t, { nixie: true });
  await scene.incident(fifoIncident());
  const before = await scene.peek("orders-dlq.fifo");
  await assertThreeCauses(scene, ["orders-dlq.fifo"], 500);
  await scene.dlq(["redrive", "orders-dlq.fifo", ...FIX, ...FAST]);
  assert.deepEqual(
    await assertFifoFixed(scene, before),
    before.filter((one) => !isBad(one.Body)),
  );
});

test("on Nixie, why leads with recorded errors, which a dump keeps", async (t) => {
  const scene = await startScene(t, { nixie: true });
  await scene.incident(range(60, (n) => ({ MessageBody: JSON.stringify({ n, mode: "bad" }) })));
  await scene.send(
    "orders",
    range(20, (n) => ({ MessageBody: JSON.stringify({ n }) })),
  );
  for (const n of range(20)) {
    const { Messages } = await scene.server.sqs.receiveMessage({ QueueUrl: "orders" });
    const input = { QueueUrl: "orders", ReceiptHandle: Messages[0].ReceiptHandle, VisibilityTimeout: 0 };
    const headers = {
      "x-nixie-failure": encodeURIComponent(`order ${1000 + n} timed out`),
      "x-nixie-dead-letter": "true",
    };
    assert.equal(
      (await jsonCall(scene.server.url, "AmazonSQS.ChangeMessageVisibility", input, { headers })).status,
      200,
    );
  }
  const { stdout } = await scene.dlq(["why", "orders-dlq"]);
  assert.match(stdout, /^1 +20 +25% +order .* timed out$/m);
  assert.match(stdout, /reason +rejected/);
  const [first] = (await scene.json(["why", "orders-dlq"])).causes;
  const dump = (await scene.dlq(["show", "orders-dlq", "--where", first.where])).stdout;
  assert.equal(jsonLines(dump).length, 20);
  const saved = await scene.json(["why", "--from-file", "-"], { input: dump });
  assert.deepEqual(
    saved.causes.map((one) => one.label),
    [first.label],
  );
});
