// Celery's worker builds its receives by hand, and sends them with libcurl instead of boto3.
import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { Child, run } from "../support/processes.mjs";
import { createQueue, range } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";

const PYTHON = "/usr/bin/python3";

serverTest("a Celery worker runs and acknowledges its tasks", async (server, t) => {
  const options = {
    cwd: fileURLToPath(new URL(".", import.meta.url)),
    env: { BROKER: new URL(server.url).host, PYTHONDONTWRITEBYTECODE: "1" },
    timeoutMs: 60_000,
  };
  const producer = await run(PYTHON, ["celery_app.py"], options);
  assert.equal(producer.code, 0, producer.stderr);
  const queue = await createQueue(server, "celery");
  await queue.assertDepth({ visible: 5 });

  const worker = new Child(PYTHON, ["-m", "celery", "-A", "celery_app", "worker", "--pool", "solo"], options);
  t.after(() => worker.signal("SIGKILL"));
  for (const n of range(5)) await worker.waitForOutput(new RegExp(`square of ${n} is ${n * n}`), "stderr");
  await queue.reachesDepth({});
});
