// Programs under a cap on memory and CPU time, and the means to take one to a limit quickly.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Connection } from "../support/connection.mjs";
import { programPath, run } from "../support/processes.mjs";
import { MIB, range } from "../support/queue.mjs";
import { startServer } from "../support/server.mjs";

/** A sanitizer's own costs would pass any cap. */
const sanitized = Boolean(process.env.NIXIE_TEST_PRESET);

/** A command that runs its arguments with so much writable memory and CPU time. */
function cap(mib, seconds) {
  const limits = sanitized ? [] : [`--data=${mib * MIB}`, `--cpu=${seconds}`];
  // Newer releases of the allocator would otherwise reserve a gibibyte at a time, which counts against the cap.
  return ["env", "MIMALLOC_ARENA_RESERVE=64MiB", "prlimit", ...limits];
}

/** Options for a test that takes minutes of CPU or of waiting, or gigabytes. */
export const HEAVY = { skip: !process.env.NIXIE_TEST_HEAVY && "set NIXIE_TEST_HEAVY=1 to run it" };

/** `VmHWM` is the most memory that was ever resident, and `VmPeak` the most that was mapped. */
export function mibOf(server, measure) {
  const status = readFileSync(`/proc/${server.child.pid}/status`, "utf8");
  return new RegExp(`^${measure}:\\s*(\\d+) kB`, "m").exec(status)[1] / 1024;
}

function cpuSecondsOf(server) {
  const [user, system] = readFileSync(`/proc/${server.child.pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11);
  return (Number(user) + Number(system)) / 100;
}

/** A `serverTest` whose server may keep `mib` resident, and is killed after `seconds` of CPU time. */
export function cappedTest(name, { mib, seconds, skip, ...options }, body) {
  test(name, { skip }, async (t) => {
    // Stacks and the allocator's reserve are writable, but not resident.
    const server = await startServer(t, { launcher: cap(mib + 1500, seconds), lifeMs: 1_200_000, ...options });
    await body(server, t);
    const peak = Math.round(mibOf(server, "VmHWM"));
    t.diagnostic(`the server took ${peak} MiB and ${cpuSecondsOf(server)} s of CPU`);
    assert.ok(sanitized || peak < mib, `the server held ${peak} MiB`);
  });
}

/** Runs `nixie` or `dlq` to its end, with `mib` of writable memory. */
export function runCapped(program, args, { mib, seconds = 60, ...options }) {
  const [launcher, ...flags] = cap(mib, seconds);
  return run(launcher, [...flags, programPath(program), ...args], { timeoutMs: 600_000, ...options });
}

/** The bytes of a POST. */
export const posted = (path, type, body) =>
  `POST ${path} HTTP/1.1\r\nhost: localhost\r\ncontent-type: ${type}\r\ncontent-length: ${body.length}\r\n\r\n${body}`;

export const snsBytes = (Action, input) =>
  posted(
    "/",
    "application/x-www-form-urlencoded",
    `${new URLSearchParams({ Action, Version: "2010-03-31", ...input })}`,
  );

/** Makes the requests `bytesOf(0)` to `bytesOf(count - 1)`, in order and many to a write. Each must succeed. */
export async function pipeline(server, count, bytesOf) {
  const connection = await Connection.open(server);
  for (let first = 0; first < count; first += 200) {
    const numbers = range(Math.min(200, count - first)).map((n) => first + n);
    await connection.write(numbers.map(bytesOf).join(""));
    for (const n of numbers) {
      const { status, text } = await connection.reply();
      if (status >= 300) assert.fail(`request ${n} of ${count}: ${status} ${text}`);
    }
  }
  await connection.close();
}

/** `reply` is that of a bare call. */
export function assertRefused({ status, text }, reason) {
  assert.ok(status >= 400 && status < 500, `${status} ${text.slice(0, 500)}`);
  assert.match(text, reason);
}
