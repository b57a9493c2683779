// The limits on running functions. Workers are shell scripts, as a hundred Node processes would take gigabytes.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { createFunction, invalid } from "../functions/scene.mjs";
import { zipOf } from "../functions/zip.mjs";
import { MIB, range } from "../support/queue.mjs";
import { eventually } from "../support/wait.mjs";
import { callsTo } from "./calls.mjs";
import { cappedTest, HEAVY } from "./caps.mjs";

const CAPPED = { args: ["--functions"], mib: 300, seconds: 60 };

/** Takes one invocation, notes it, and never finishes it. */
const STUCK = `#!/bin/bash
exec 3<>"/dev/tcp/\${AWS_LAMBDA_RUNTIME_API/://}"
printf 'GET /2018-06-01/runtime/invocation/next HTTP/1.1\\r\\nHost: %s\\r\\n\\r\\n' "$AWS_LAMBDA_RUNTIME_API" >&3
read -r <&3
echo $$ >>"$NOTES"
exec sleep 600`;

const createScript = (server, bootstrap, input) =>
  createFunction(server, { bootstrap }, { Runtime: "provided", Timeout: 600, ...input });

async function createStuck(server, count) {
  const made = [];
  for (const n of range(count)) made.push(await createScript(server, STUCK, { name: `f${n}` }));
  return made;
}

/** Waits until so many invocations have begun, and then for a round of the server's clock, in which no more may. */
async function levelsOffAt(functions, count) {
  const check = () => assert.equal(functions.flatMap((one) => one.notes()).length, count);
  await eventually(check, { intervalMs: 100 });
  await sleep(1200);
  check();
}

/** Resolves to no status if the test ends first. */
const call = (server, { name }) =>
  callsTo(server)
    .lambda("POST", `functions/${name}/invocations`, "{}")
    .catch(() => ({}));

cappedTest("a function gets 64 workers, and past 1,000 invocations the rest get 429", CAPPED, async (server) => {
  const [stuck] = await createStuck(server, 1);
  const statuses = [];
  for (const n of range(1003)) {
    call(server, stuck).then(({ status }) => status && statuses.push(status));
    if (n % 100 === 0) await stuck.call("getFunction");
  }
  await eventually(() => assert.ok(statuses.length >= 3));
  await levelsOffAt([stuck], 64);
  assert.deepEqual(statuses, [429, 429, 429]);
});

cappedTest("128 functions get a worker each, and the next has the first that is free", CAPPED, async (server) => {
  const functions = await createStuck(server, 129);
  for (const one of functions) call(server, one);
  await levelsOffAt(functions, 128);
  process.kill(functions.flatMap((one) => one.notes())[0], "SIGKILL");
  await levelsOffAt(functions, 129);
});

cappedTest("16 events of a function run at once, 48 in all, and one of any function", CAPPED, async (server) => {
  const functions = await createStuck(server, 4);
  for (const [index, running] of [16, 16, 16, 1].entries()) {
    await Promise.all(range(17).map((n) => functions[index].submit(n)));
    await functions[index].noted(running);
  }
  await levelsOffAt(functions, 49);
});

cappedTest("a worker has 10 s more than its time-out to start", { ...CAPPED, ...HEAVY }, async (server) => {
  const slow = (seconds) =>
    createScript(server, STUCK.replace("\n", `\nsleep ${seconds}\n`), { name: `f${seconds}`, Timeout: 1 });
  const functions = [await slow(9), await slow(13)];
  await Promise.all(functions.map((one) => one.error()));
  assert.deepEqual(
    functions.map((one) => one.notes().length),
    [1, 0],
  );
});

cappedTest("a worker's log gets 1,000 lines a second, of 8 KiB each", CAPPED, async (server) => {
  const loud = await createScript(server, "#!/bin/sh\nhead -c 20000000 /dev/zero | tr '\\0' a\necho\nseq 1000000\n");
  await loud.error();
  await server.logs(/printed 1000 lines in a second/);
  const lines = [...server.child.stderr.matchAll(/function worker: (.*)/g)].map(([, line]) => line);
  assert.equal(lines[0], "a".repeat(8192));
  // Each run of consecutive numbers is what one second let through.
  const runs = lines.filter((line, index) => Number(line) !== Number(lines[index - 1]) + 1).length;
  assert.ok(lines.length >= 1000 && lines.length <= 2000 * runs, `${lines.length} lines in ${runs} runs`);
});

cappedTest("a zip may be 50 MiB, and 250 MiB unzipped", { ...CAPPED, ...HEAVY, mib: 600 }, async (server) => {
  const noise = randomBytes(50 * MIB - 100_000);
  const zip = zipOf({ noise });
  // A zip may start with anything.
  const padded = (bytes) => Buffer.concat([Buffer.alloc(bytes - zip.length), zip]);
  await createFunction(server, padded(50 * MIB), { name: "large" });
  await assert.rejects(createFunction(server, padded(50 * MIB + 1)), /52428800/);
  await assert.rejects(createFunction(server, padded(51 * MIB)), (error) => error.$metadata.httpStatusCode === 413);
  await createFunction(server, { zeroes: Buffer.alloc(250 * MIB) }, { name: "wide" });
  await invalid(createFunction(server, { zeroes: Buffer.alloc(250 * MIB + 1) }), /262144000 bytes/);
});
