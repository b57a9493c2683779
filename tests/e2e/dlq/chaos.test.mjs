// All the proxy's faults at once, with kills and interruptions among them. $DLQ_CHAOS_SEEDS tries more seeds.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { DROP, failEntries, ok, refusal } from "./proxy.mjs";
import { byGroup, grouped, jsonLines, numbered, range, startScene } from "./scene.mjs";

const COUNT = 240;

function misbehave(scene, seed, onCall) {
  let state = seed * 7919 + 1;
  const chance = (odds) => (state = (state * 48271) % 2147483647) / 2147483647 < odds;
  scene.proxy.on("*", async (call) => {
    onCall(chance);
    if (chance(0.2)) await sleep(15);
    if (chance(0.03)) return refusal(400, "RequestThrottled");
    if (chance(0.02)) return refusal(500, "InternalError");
    if (chance(0.02)) return call.forward().then(() => DROP);
    if (call.action === "ReceiveMessage" && chance(0.1)) return ok({});
    if (call.action.endsWith("Batch")) return failEntries(call, () => chance(0.02) && { Code: "InternalError" });
  });
}

describe("through every fault at once", { concurrency: 3 }, () => {
  for (const seed of range(Number(process.env.DLQ_CHAOS_SEEDS ?? 3))) {
    const kind = ["redrive", "FIFO redrive", "drain"][seed % 3];
    test(`a ${kind} loses nothing, and hides no duplicate (seed ${seed})`, async (t) => {
      const scene = await startScene(t);
      const suffix = kind === "FIFO redrive" ? ".fifo" : "";
      await scene.incident(suffix ? grouped(COUNT, 12) : numbered(COUNT));
      const before = await scene.peek(`orders-dlq${suffix}`);
      const action = kind === "drain" ? ["drain", "--out", "saved.jsonl"] : ["redrive"];
      const command = [...action, `orders-dlq${suffix}`, "--rate", "5000", "--lease", "2s", "--json"];

      let [child, signals, result] = [undefined, 4, {}];
      misbehave(scene, seed, (chance) => {
        // Only while much is left: the moment after a job's end is not part of it.
        const early = scene.proxy.entries("DeleteMessageBatch").length < COUNT / 2;
        if (early && chance(0.08) && signals-- > 0) child.signal(chance(0.7) ? "SIGKILL" : "SIGINT");
      });
      const listed = new Set();
      for (let runs = 0; result.code !== 0; runs++) {
        assert.ok(runs < 8, result.stderr);
        result = await (child = scene.start(command)).exited;
        if (result.stdout) for (const id of JSON.parse(result.stdout).in_doubt) listed.add(id);
      }

      assert.deepEqual(await scene.peek(`orders-dlq${suffix}`), []);
      const arrived = kind === "drain" ? jsonLines(scene.read("saved.jsonl")) : await scene.peek(`orders${suffix}`);
      if (suffix) assert.deepEqual(byGroup(arrived), byGroup(before));
      for (const { Body, MessageId } of before) {
        const copies = arrived.filter((one) => one.Body === Body).length;
        assert.ok(copies === 1 || (copies > 1 && listed.has(MessageId)), `${copies} of ${Body}`);
      }
    });
  }
});
