// The programs of examples/, as tests/compat/run has built them, against a server that checks signatures.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { startGuarded } from "../e2e/deployment/keys.mjs";
import { Child, REGION, run } from "../e2e/support/processes.mjs";

export const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
export const built = (path) => inRepository(`build/compat/${path}`);
export const PYTHON = built("python/bin/python");

export function javaCommand(example, mainClass) {
  const classes = inRepository(`examples/${example}/target/classes`);
  const libraries = readFileSync(built(`${example}.classpath`), "utf8");
  return ["java", ["-XX:TieredStopAtLevel=1", "-cp", `${classes}:${libraries}`, mainClass]];
}

export const optionsFor = (server, env) => ({
  env: { AWS_ENDPOINT_URL: server.url, AWS_REGION: REGION, PYTHONDONTWRITEBYTECODE: "1", ...env },
  timeoutMs: 180_000,
});

/** Starts a program that is killed when the test `t` ends. */
export function startExample(t, program, args, options) {
  const child = new Child(program, args, options);
  t.after(() => child.signal("SIGKILL"));
  return child;
}

const thereAndBack = (name) => [
  `${name}: receive 1 of 2 × café`,
  `${name}: receive 2 of 2 × café`,
  `${name}: 1 dead letter`,
  `${name}: 2 × café is back`,
];

/** The SDKs' examples all do and print the same. */
export function sdkTests(sdk, program, args = []) {
  test(`${sdk} follows the dead letters of a queue, a FIFO queue and a function`, async (t) => {
    const server = await startGuarded(t, {}, { durable: true, args: ["--functions"] });
    const { code, stdout, stderr } = await run(program, args, optionsFor(server));
    assert.equal(code, 0, stdout + stderr);
    assert.deepEqual(stdout.trimEnd().split("\n"), [
      ...thereAndBack("orders"),
      ...thereAndBack("orders.fifo"),
      "charge: card declined",
      "dead-letters: watches orders-dlq",
      "missing: no such queue",
    ]);
  });

  test(`${sdk} is refused with a wrong secret`, async (t) => {
    const server = await startGuarded(t);
    const { code, stderr } = await run(program, args, optionsFor(server, { AWS_SECRET_ACCESS_KEY: "wrong" }));
    assert.equal(code, 1);
    assert.match(stderr, /signature we calculated does not match/);
    assert.equal((await server.sqs.listQueues({})).QueueUrls, undefined);
  });
}
