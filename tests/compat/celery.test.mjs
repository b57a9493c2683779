import assert from "node:assert/strict";
import { test } from "node:test";
import { startGuarded } from "../e2e/deployment/keys.mjs";
import { run } from "../e2e/support/processes.mjs";
import { Queue } from "../e2e/support/queue.mjs";
import { PYTHON, inRepository, optionsFor, startExample } from "./examples.mjs";

test("a Celery worker acknowledges one task, and fails another until it is a dead letter", async (t) => {
  const server = await startGuarded(t);
  const options = { ...optionsFor(server), cwd: inRepository("examples/celery") };
  const producer = await run(PYTHON, ["tasks.py"], options);
  assert.equal(producer.code, 0, producer.stderr);
  const worker = startExample(t, PYTHON, ["-m", "celery", "-A", "tasks", "worker", "--concurrency", "1"], options);
  await worker.waitForOutput(/charged 5\.00/, "stderr");
  await new Queue(server, "orders-dlq", "orders-dlq").reachesDepth({ visible: 1 });
  await new Queue(server, "orders", "orders").assertDepth({});
  assert.equal(worker.stderr.match(/raised unexpected: ValueError\('no amount'\)/g).length, 2);
});
