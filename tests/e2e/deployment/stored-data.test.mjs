import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { chmodSync, chownSync, existsSync, readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { programPath, run, scratchFolder } from "../support/processes.mjs";
import { bodiesOf, createPair, createQueue, numbered, range } from "../support/queue.mjs";
import { Server, startServer } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";
import { scratchFile } from "./keys.mjs";

const newKey = () => scratchFile(`${randomBytes(32).toString("hex")}\n`);
const newPath = () => path.join(scratchFolder(), "new");
const withKey = (key) => (key ? ["--encryption-key-file", key] : []);

async function nixie(args, failure) {
  const { code, stderr } = await run(programPath("nixie"), args, { env: { NIXIE_LISTEN: "127.0.0.1:0" } });
  assert.equal(code, failure ? 1 : 0, stderr);
  if (failure) assert.match(stderr, failure);
}

function filesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    return entry.isDirectory() ? filesIn(file) : entry.isFile() ? [file] : [];
  });
}

const holds = (files, text) => files.some((file) => readFileSync(file).includes(text));

function flipByte(file, fraction) {
  const bytes = readFileSync(file);
  bytes[Math.floor(bytes.length * fraction)] ^= 0x55;
  writeFileSync(file, bytes);
}

async function bodiesIn(t, dataDir, key) {
  const server = await startServer(t, { dataDir, args: withKey(key), protocol: "bulk" });
  return bodiesOf(await (await createQueue(server, "jobs")).receiveAll());
}

test("an encrypted folder shows no body, attribute or error, and opens only with its key", async (t) => {
  const key = newKey();
  const server = await startServer(t, { durable: true, args: withKey(key) });
  const { source: queue, dlq } = await createPair(server);
  await queue.send("secret-body", {
    MessageAttributes: { a: { DataType: "String", StringValue: "secret-attribute" } },
  });
  await queue.fail(await queue.receive(), { error: "secret-error", deadLetter: true });
  await server.kill();
  assert.ok(!holds(filesIn(server.dataDir), "secret-"));
  const data = ["--data", server.dataDir];
  await nixie(data, /is encrypted. Give its key with --encryption-key-file/);
  await nixie([...data, ...withKey(newKey())], /not the one that the data was encrypted with/);
  await nixie([...data, ...withKey(scratchFile("abc"))], /64 hex digits/);
  writeFileSync(key, `\ufeff  ${readFileSync(key, "utf8").toUpperCase()}\r\n`);
  await server.start();
  assert.deepEqual(await dlq.receiveBodies(), ["secret-body"]);
});

test("a backup under load holds all that was acknowledged before it, and each moving message once", async (t) => {
  const server = await startServer(t, { durable: true, protocol: "bulk" });
  const { source: queue, dlq } = await createPair(server);
  const before = numbered(3000, "x".repeat(1000));
  await queue.sendAll(before);
  let moving = true;
  const mover = (async () => {
    while (moving) await queue.fail(await queue.receive(), { deadLetter: true });
  })();
  const backup = newPath();
  await nixie(["backup", "--data", server.dataDir, backup]);
  moving = false;
  await mover;
  assert.equal(statSync(backup).mode & 0o777, 0o600);

  const dataDir = newPath();
  await nixie(["restore", backup, "--data", dataDir]);
  queue.server = dlq.server = await startServer(t, { dataDir, protocol: "bulk" });
  before.sort();
  await eventually(async () =>
    assert.deepEqual([...(await dlq.listBodies()), ...(await queue.listBodies())].sort(), before),
  );
});

test("after a restore, no MessageId or receipt handle from since the backup is given out again", async (t) => {
  const server = await startServer(t, { durable: true });
  const queue = await createQueue(server, "jobs");
  const [backup, dataDir] = [newPath(), newPath()];
  await nixie(["backup", "--data", server.dataDir, backup]);
  await queue.send("since the backup");
  const lost = await queue.receiveOne();
  await nixie(["restore", backup, "--data", dataDir]);
  queue.server = await startServer(t, { dataDir });
  await queue.send("after the restore");
  assert.notEqual((await queue.receiveOne()).MessageId, lost.MessageId);
  await queue.delete(lost);
  await queue.assertDepth({ inFlight: 1 });
});

test("a restore can encrypt a backup and change its key, and never decrypts one by accident", async (t) => {
  const server = await startServer(t, { durable: true });
  await (await createQueue(server, "jobs")).send("secret-body");
  await server.kill();
  const [plain, sealed, first, second] = range(4).map(newPath);
  const [oldKey, nextKey] = [newKey(), newKey()];
  await nixie(["--data", server.dataDir, ...withKey(oldKey)], /not encrypted.*make a backup/);
  await nixie(["backup", "--data", server.dataDir, plain]);
  await nixie(["restore", plain, "--data", first, ...withKey(oldKey)]);
  await nixie(["backup", "--data", first, sealed]);
  assert.deepEqual([holds([plain], "secret-"), holds([sealed], "secret-")], [true, false]);
  await nixie(["restore", sealed, "--data", second], /is encrypted/);
  await nixie(["restore", sealed, "--data", second, ...withKey(nextKey), "--backup-key-file", oldKey]);
  assert.deepEqual(await bodiesIn(t, second, nextKey), ["secret-body"]);
});

test("a damaged backup is refused, and neither command overwrites anything", async (t) => {
  const server = await startServer(t, { durable: true });
  await (await createQueue(server, "jobs")).sendAll(numbered(50));
  const backup = newPath();
  await nixie(["backup", "--data", server.dataDir, backup]);
  await nixie(["backup", "--data", server.dataDir, backup], /exists already/);
  await nixie(["backup", "--data", newPath(), newPath()], /not a data folder/);
  await server.stop();
  await nixie(["restore", backup, "--data", server.dataDir], /overwrites nothing/);
  const whole = readFileSync(backup);
  const target = newPath();
  for (const fraction of [0, 0.01, 0.5, 0.999]) {
    const copy = scratchFile(whole);
    flipByte(copy, fraction);
    await nixie(["restore", copy, "--data", target], /damaged|not a backup|cut short/);
  }
  await nixie(["restore", scratchFile(whole.subarray(0, -17)), "--data", target], /cut short/);
  assert.ok(!existsSync(target));
});

for (const ending of ["journal-a", ".sst", ".blob"]) {
  test(`damage to a ${ending} file is reported by the server and by a backup`, async (t) => {
    const server = await startServer(t, { durable: true, protocol: "bulk" });
    const queue = await createQueue(server, "jobs");
    await queue.sendAll(numbered(200, "x".repeat(500)));
    await queue.send("last");
    // A start moves the journal's content into tables and blob files.
    if (ending !== "journal-a") await server.restart();
    await server.kill();
    const files = filesIn(path.join(server.dataDir, "rocksdb")).filter((file) => file.endsWith(ending));
    const [largest] = files.sort((a, b) => statSync(b).size - statSync(a).size);
    const bytes = readFileSync(largest);
    flipByte(largest, ending === "journal-a" ? (bytes.indexOf("x".repeat(500)) + 1) / bytes.length : 0.2);
    await nixie(["backup", "--data", server.dataDir, newPath()], /Corruption/);
    const damaged = (queue.server = new Server({ dataDir: server.dataDir, protocol: "bulk" }));
    await assert.rejects(damaged.start().then(() => queue.receiveAll()));
    assert.match((await damaged.child.signal("SIGKILL")).stderr, /Corruption/);
  });
}

test("the data folder is private, even if it was not", async (t) => {
  const dataDir = scratchFolder();
  chmodSync(dataDir, 0o755);
  await createQueue(await startServer(t, { dataDir }), "jobs");
  for (const file of [dataDir, ...filesIn(dataDir)]) assert.equal(statSync(file).mode & 0o077, 0, file);
});

test("root leaves another user's data folder alone", { skip: process.getuid() !== 0 && "it needs root" }, async (t) => {
  const server = await startServer(t, { durable: true });
  const [backup, empty] = [newPath(), scratchFolder()];
  for (const folder of [server.dataDir, empty]) chownSync(folder, 65534, 65534);
  // A running server writes the backup's content itself.
  await nixie(["backup", "--data", server.dataDir, backup]);
  await server.stop();

  const files = filesIn(server.dataDir);
  for (const args of [["backup", newPath()], []]) await nixie([...args, "--data", server.dataDir], /sudo -u '#65534'/);
  await nixie(["restore", backup, "--data", empty], /sudo -u '#65534'/);
  assert.deepEqual([filesIn(server.dataDir), filesIn(empty)], [files, []]);

  const powerless = ["--bounding-set=-all", programPath("nixie"), "backup", "--data", server.dataDir, newPath()];
  assert.match((await run("setpriv", powerless)).stderr, /may not read .* as its owner/);
});
