import assert from "node:assert/strict";
import { readdirSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { callBytes } from "../support/connection.mjs";
import { scratchFolder } from "../support/processes.mjs";
import { createQueue, MIB } from "../support/queue.mjs";
import { cappedTest, HEAVY, pipeline, runCapped } from "./caps.mjs";

test("a key's id, secret and policy may be as long as their limits", async () => {
  const file = path.join(scratchFolder(), "keys.yaml");
  const policy = JSON.stringify({ Statement: { Effect: "Allow", Action: "*", Resource: "*" } });
  // A second key that is always wrong shows that the first was taken.
  const complaint = async (key) => {
    writeFileSync(file, `- ${JSON.stringify({ id: "a", secret: "s", policy, ...key })}\n- {}\n`);
    return (await runCapped("nixie", ["--ephemeral", "--listen", "127.0.0.1:0", "--keys", file], { mib: 1500 })).stderr;
  };
  for (const [most, keyOf, reason] of [
    [128, (n) => ({ id: "a".repeat(n) }), /line 1: .*128/],
    [1024, (n) => ({ secret: "s".repeat(n) }), /line 1: .*1,024/],
    [32 * 1024, (n) => ({ policy: policy.padEnd(n) }), /line 1: .*32768/],
  ]) {
    assert.match(await complaint(keyOf(most)), /line 2: /);
    assert.match(await complaint(keyOf(most + 1)), reason);
  }
});

const logs = scratchFolder();
const audited = { ...HEAVY, mib: 200, seconds: 120, args: ["--audit-log", path.join(logs, "audit.log")] };

cappedTest("the audit log is eight files of 16 MiB", audited, async (server) => {
  const queue = await createQueue(server, "q".repeat(80));
  // Each leaves a line of over 200 bytes.
  await pipeline(server, 700_000, () => callBytes("PurgeQueue", { QueueUrl: queue.name }));
  const sizes = readdirSync(logs).map((name) => statSync(path.join(logs, name)).size);
  assert.equal(sizes.length, 8);
  assert.ok(sizes.every((size) => size <= 16 * MIB) && sizes.some((size) => size > 15 * MIB), `${sizes}`);
});
