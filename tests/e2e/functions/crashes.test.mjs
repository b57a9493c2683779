/* global note */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { createQueue, range } from "../support/queue.mjs";
import { Random } from "../support/random.mjs";
import { eventually } from "../support/wait.mjs";
import { createFunction, functionTest } from "./scene.mjs";

async function failsOnThirds(n) {
  note(n);
  if (n % 3 === 0) throw new Error("a third");
}

functionTest("through kill -9 under load, each accepted event ends once", { durable: true }, async (server) => {
  const [dead, done] = [await createQueue(server, "dead"), await createQueue(server, "done")];
  const fn = await createFunction(server, failsOnThirds, { DeadLetterConfig: { TargetArn: dead.arn } });
  await fn.onEvents({ MaximumRetryAttempts: 0, DestinationConfig: { OnSuccess: { Destination: done.arn } } });
  await fn.reserve(3);
  const random = new Random("kills");
  const accepted = [];
  let next = 0;
  const submitUntilRefused = async () => {
    for (const end = next + 2000; next < end;) {
      const n = next++;
      await fn.submit(n);
      accepted.push(n);
    }
  };
  for (let round = 0; round < 4; round++) {
    const before = fn.notes().length;
    const clients = Promise.allSettled(range(4).map(submitUntilRefused));
    await eventually(() => assert.ok(fn.notes().length > before + 10));
    await sleep(random.between(0, 100));
    await server.kill();
    await clients;
    await server.start();
  }

  await eventually(async () => {
    const failed = (await dead.listBodies()).map(Number);
    const succeeded = (await done.listBodies()).map((body) => JSON.parse(body).requestPayload);
    assert.ok(failed.every((n) => n % 3 === 0) && succeeded.every((n) => n % 3 !== 0));
    const ended = new Set([...failed, ...succeeded]);
    assert.equal(ended.size, failed.length + succeeded.length);
    assert.deepEqual(
      accepted.filter((n) => !ended.has(n)),
      [],
    );
  });
});
