// The server runs on a small tmpfs in a mount namespace of its own, which ends with it.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { everyFlow } from "../support/flows.mjs";
import { isRetryable, keepRunning, standardLoad } from "../support/loads.mjs";
import { run, scratchFolder } from "../support/processes.mjs";
import { MIB, assertSameItems, createPair, createQueue, numbered, withIds } from "../support/queue.mjs";
import { startServer } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";

const DISK_MIB = 128;

function onSmallDisk(folder) {
  const script = `mount -t tmpfs -o size=${DISK_MIB}m tmpfs "$0" && exec "$@"`;
  return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, folder];
}

const [unshare, ...probe] = onSmallDisk(scratchFolder());
const skip = (await run(unshare, [...probe, "true"])).code !== 0 && "mounting is not permitted here";

async function startOnSmallDisk(t, args) {
  const disk = scratchFolder();
  const server = await startServer(t, {
    dataDir: path.join(disk, "data"),
    launcher: onSmallDisk(disk),
    protocol: "bulk",
    args,
  });
  return { server, ballast: `/proc/${server.child.pid}/root${disk}/ballast` };
}

const isDiskFull = ({ reply }) => reply?.status === 503 && /disk|space/i.test(reply.json.message);

test(
  "on a nearly full disk sends are refused, the rest goes on, and sends return with the space",
  { skip },
  async (t) => {
    const { server, ballast } = await startOnSmallDisk(t);
    const { source, dlq } = await createPair(server);
    const probes = await createQueue(server, "probes");
    await source.sendAll(["dies", "deleted"]);

    await writeFile(ballast, Buffer.alloc(DISK_MIB * 0.8 * MIB));
    await eventually(() => assert.rejects(probes.send("a"), isDiskFull));
    await assert.rejects(source.call("sendMessageBatch", { Entries: withIds([{ MessageBody: "a" }]) }), isDiskFull);
    const [dies, deleted] = await source.receive();
    await source.delete(deleted);
    await source.fail(dies);
    await source.exhaust();
    assert.deepEqual(await dlq.listBodies(), ["dies"]);

    await rm(ballast);
    await eventually(() => source.send("a"));
  },
);

test(
  "a disk that messages have filled loses none of them, and takes more once they are deleted",
  { skip },
  async (t) => {
    const { server } = await startOnSmallDisk(t);
    const queue = await createQueue(server);
    const noise = () => randomBytes(MIB / 4).toString("base64");
    const sent = [];
    await assert.rejects(async () => {
      for (const name of numbered(DISK_MIB * 8)) sent.push((await queue.send(name + noise())).MessageId);
    }, isDiskFull);
    assertSameItems(
      (await queue.drain()).map((message) => message.MessageId),
      sent,
    );
    await eventually(() => queue.send(noise()));
  },
);

test("a few old messages do not keep the space of those that were stored beside them", { skip }, async (t) => {
  const { server } = await startOnSmallDisk(t);
  const [busy, idle] = [await createQueue(server, "busy"), await createQueue(server, "idle")];
  const noise = (bytes) => randomBytes(bytes).toString("base64");
  const kept = [];
  await assert.rejects(async () => {
    for (const name of numbered(DISK_MIB * 8)) {
      await busy.send(noise(MIB / 4));
      const body = name + noise(2000);
      await idle.send(body);
      kept.push(body);
    }
  }, isDiskFull);
  await busy.drain();
  await eventually(() => busy.send(noise(MIB / 4)));
  assert.deepEqual(await idle.listBodies(), kept);
});

test("a disk that another program fills completely costs no message and no restart", { skip }, async (t) => {
  const { server, ballast } = await startOnSmallDisk(t);
  const queue = await createQueue(server);
  await queue.sendAll(numbered(3000));
  await assert.rejects(writeFile(ballast, Buffer.alloc(DISK_MIB * MIB)), { code: "ENOSPC" });
  // Receives are writes too, so they may fail now, but only with an error that clients retry.
  for (let n = 0; n < 200; n++) {
    await queue.receive({ VisibilityTimeout: 0 }).catch((error) => assert.equal(error.reply?.status, 503, error));
  }
  await rm(ballast);
  await eventually(() => queue.send("after"));
  assertSameItems(new Set(await queue.listBodies()), [...numbered(3000), "after"]);
});

test("a mixed load loses nothing while the disk fills and empties under it", { skip }, async (t) => {
  const { server, ballast } = await startOnSmallDisk(t, ["--functions"]);
  const probes = await createQueue(server, "probes");
  const loads = [await standardLoad(server), ...(await everyFlow(server))];
  const running = keepRunning(loads.flatMap((load) => load.workers));
  t.after(running.stop);
  const goesOn = () => {
    const goal = running.steps + 300;
    return eventually(() => assert.ok(running.steps > goal));
  };
  for (let round = 0; round < 2; round++) {
    await goesOn();
    await assert.rejects(writeFile(ballast, Buffer.alloc(DISK_MIB * MIB)), { code: "ENOSPC" });
    // Writes other than sends go on until the store needs more room.
    await eventually(() => assert.rejects(probes.tag({ at: `${Date.now()}` }), isRetryable));
    await rm(ballast);
    await eventually(() => probes.send("m"));
  }
  await goesOn();
  await running.stop();
  assert.ifError(running.failures.find((error) => !isRetryable(error)));
  await Promise.all(loads.map((load) => load.verify()));
});
