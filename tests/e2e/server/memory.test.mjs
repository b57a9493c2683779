import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { parkPoll } from "../support/connection.mjs";
import { createQueue, numbered, range } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";

// AddressSanitizer would otherwise hold on to freed memory.
const OPTIONS = { protocol: "bulk", env: { ASAN_OPTIONS: `${process.env.ASAN_OPTIONS ?? ""}:quarantine_size_mb=1` } };

async function residentMib(server) {
  return /^VmRSS:\s*(\d+) kB/m.exec(await readFile(`/proc/${server.child.pid}/status`, "utf8"))[1] / 1024;
}

serverTest("memory levels off over many idle queues, abandoned polls and drained messages", OPTIONS, async (server) => {
  const idle = await Promise.all(numbered(300, "idle").map((name) => createQueue(server, name)));
  // Each round passes 4 MiB through queues that earlier rounds have not used.
  async function round(n) {
    const polls = await Promise.all(idle.slice(0, 20).map((queue) => parkPoll(queue)));
    await Promise.all(polls.map((poll) => poll.close()));
    for (const queue of idle.slice(20 + n * 4, 24 + n * 4)) {
      await queue.sendAll(Array(20).fill("a".repeat(52_000)));
      await queue.drain();
    }
  }
  for (const n of range(10)) await round(n);
  const warm = await residentMib(server);
  for (const n of range(25)) await round(10 + n);
  const growth = (await residentMib(server)) - warm;
  assert.ok(growth < 20, `100 MiB of drained messages left ${growth} MiB behind`);
});
