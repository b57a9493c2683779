/* global gate, note */
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import path from "node:path";
import { request } from "../support/http.mjs";
import { scratchFolder } from "../support/processes.mjs";
import { MIB, range } from "../support/queue.mjs";
import { createFunction, ends, fails, functionTest, invalid, nodeCode, PYTHON } from "./scene.mjs";
import { zipOf } from "./zip.mjs";

// Notes its own id and a child's, and then waits if asked to.
async function parent({ wait }) {
  note([process.pid, require("node:child_process").spawn("sleep", ["120"], { stdio: "ignore" }).pid]);
  if (wait) await gate();
}

const allEnd = (fn) => Promise.all(fn.notes().flat().map(ends));

functionTest(
  "a worker has none of the server's variables or descriptors",
  { durable: true, env: { SERVER_SECRET: "1", AWS_SECRET_ACCESS_KEY: "the server's" } },
  async (server) => {
    const source = `
import os, signal
def handler(event, context):
    names = ["/proc/self/fd/" + name for name in sorted(os.listdir("/proc/self/fd"))]
    blocked = list(signal.pthread_sigmask(signal.SIG_BLOCK, []))
    return [dict(os.environ), [os.readlink(name).split(":")[0] for name in names if os.path.lexists(name)], blocked]
`;
    const fn = await createFunction(server, { "app.py": source }, { ...PYTHON, variables: { MINE: "a=b c" } });
    const [env, descriptors, blockedSignals] = await fn.result();
    assert.deepEqual(descriptors, ["/dev/null", "pipe", "pipe", "socket"]);
    assert.deepEqual(blockedSignals, []);
    assert.equal(env.SERVER_SECRET, undefined);
    assert.notEqual(env.AWS_SECRET_ACCESS_KEY, "the server's");
    assert.deepEqual([env.MINE, env.AWS_REGION], ["a=b c", "us-east-1"]);
    assert.ok(server.urls.includes(env.AWS_ENDPOINT_URL), env.AWS_ENDPOINT_URL);
    assert.equal(env.AWS_EC2_METADATA_DISABLED, "true");
  },
);

functionTest("a time-out kills the whole process group", async (server) => {
  const fn = await createFunction(server, parent, { Timeout: 2 });
  const error = await fn.error({ wait: true });
  assert.equal(error.errorType, "Sandbox.Timedout");
  assert.match(error.errorMessage, /^RequestId: \S+ Error: Task timed out after 2.00 seconds$/);
  await fn.noted(1);
  await allEnd(fn);
});

for (const how of ["kill", "stop"]) {
  functionTest(`no worker, busy or idle, and no child of one outlives the server (${how})`, async (server) => {
    const fn = await createFunction(server, parent);
    await fn.submit({ wait: true });
    await fn.noted(1);
    await fn.result();
    assert.equal(new Set(fn.notes().flat()).size, 4);
    await server[how]();
    await allEnd(fn);
  });
}

functionTest("workers go when their function is updated, deleted or reset away", async (server) => {
  const fn = await createFunction(server, parent);
  const running = fn.result({ wait: true });
  await fn.noted(1);
  await fn.call("updateFunctionCode", { ZipFile: nodeCode(parent) });
  fn.open();
  await running;
  await allEnd(fn);
  await fn.result();
  await fn.call("deleteFunction");
  await allEnd(fn);

  const again = await createFunction(server, parent);
  await again.result();
  await request(`${server.url}/_nixie/reset`, { method: "POST" });
  await allEnd(again);
});

functionTest("invocations run side by side, up to the reserved concurrency", async (server) => {
  const fn = await createFunction(server, async () => (note(process.pid), gate()));
  await fn.reserve(3);
  const running = range(3).map(() => fn.result());
  assert.equal(new Set(await fn.noted(3)).size, 3);
  await fails(fn.invoke(), "TooManyRequestsException");
  fn.open();
  await Promise.all(running);
  await fn.reserve(0);
  await fails(fn.invoke(), "TooManyRequestsException");
  await fn.call("deleteFunctionConcurrency");
  await fn.result();
});

functionTest("a worker that passes its MemorySize is killed", async (server) => {
  const fn = await createFunction(server, async () => {
    const held = Buffer.alloc(200 << 20, 1);
    await gate();
    return held.length;
  });
  assert.equal((await fn.error()).errorType, "Runtime.OutOfMemory");
});

functionTest("a zip cannot write outside its folder or expand past the limit", { durable: true }, async (server) => {
  const outside = scratchFolder();
  const refusals = [
    [{ [`${"../".repeat(20)}${outside}/escaped`]: "x" }, /leads outside/],
    [{ out: { link: outside }, "out/escaped": "x" }, /under a link/],
    [
      [
        ["out", { link: `${outside}/escaped` }],
        ["out", "x"],
      ],
      /more than one thing/,
    ],
    [{ zeroes: Buffer.alloc(251 * MIB) }, /Unzipped size must be smaller than 262144000 bytes/],
    [Buffer.from("exports.handler = 1"), /Could not unzip/],
    [zipOf({ "index.js": "x".repeat(1000) }).fill(7, 40, 44), /Could not unzip/],
  ];
  for (const [code, message] of refusals) await invalid(createFunction(server, code), message);

  const fn = await createFunction(server, {
    [path.join(outside, "absolute")]: "kept inside",
    "données/é.js": `exports.handler = async () => require("fs").readFileSync(".${outside}/absolute", "utf8");`,
    "index.js": { link: "données/é.js" },
  });
  assert.equal(await fn.result(), "kept inside");
  assert.deepEqual(readdirSync(outside), []);
});
