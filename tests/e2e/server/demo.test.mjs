import assert from "node:assert/strict";
import { readdir } from "node:fs/promises";
import { test } from "node:test";
import { sqsClient } from "../support/clients.mjs";
import { Child, programPath, run, scratchFolder } from "../support/processes.mjs";
import { Queue } from "../support/queue.mjs";
import { LISTENING } from "../support/server.mjs";

test("--demo prints three dlq commands that work when pasted, and keeps nothing", async (t) => {
  const HOME = scratchFolder();
  const demo = new Child(programPath("nixie"), ["--demo", "--listen", "127.0.0.1:0"], {
    env: { HOME },
    timeoutMs: 120_000,
  });
  t.after(() => demo.signal("SIGKILL"));
  const [, , url] = await demo.waitForOutput(LISTENING);
  const [, setUp, ...commands] = await demo.waitForOutput(
    /^ +(export .*)\n +(.*dlq .*)\n +(.*dlq .*)\n +(.*dlq .*)\n/m,
  );
  assert.ok(setUp.includes(`AWS_ENDPOINT_URL=${url} `), setUp);
  async function paste(command) {
    const { code, stdout, stderr } = await run("sh", ["-c", `${setUp}\n${command}`]);
    assert.equal(code, 0, `${command}\n${stdout}${stderr}`);
    return stdout;
  }
  const dlq = new Queue({ sqs: sqsClient(url) }, "checkout-dlq", "checkout-dlq");
  const before = (await dlq.depth()).visible;

  assert.match(await paste(commands[0]), /checkout-dlq.*shipments-dlq\.fifo/s);
  assert.match(await paste(commands[1]), /exprss/);
  await dlq.assertDepth({ visible: before });
  await paste(commands[2]);
  const after = (await dlq.depth()).visible;
  assert.ok(after > 0 && after < before, `${before} dead letters became ${after}`);
  assert.doesNotMatch(await paste(commands[1]), /exprss/);
  assert.deepEqual(await readdir(HOME), []);
});
