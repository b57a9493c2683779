import assert from "node:assert/strict";
import { test } from "node:test";
import { startGuarded } from "../e2e/deployment/keys.mjs";
import { Queue } from "../e2e/support/queue.mjs";
import { inRepository, javaCommand, optionsFor, startExample } from "./examples.mjs";

test("an @SqsListener acknowledges one order, and throws on another until it is a dead letter", async (t) => {
  const server = await startGuarded(t, {}, { args: ["--resources", inRepository("examples/spring/nixie.yaml")] });
  const app = startExample(t, ...javaCommand("spring", "example.Orders"), optionsFor(server));
  await app.waitForOutput(/^order 2 is a dead letter$/m);
  for (const name of ["orders", "orders-dlq"]) await new Queue(server, name, name).reachesDepth({});
  assert.deepEqual(app.stdout.match(/^charged.*/gm), ["charged order 1"]);
  assert.equal(app.stdout.match(/^Caused by: .*: order 2 has no amount$/gm).length, 2);
});
