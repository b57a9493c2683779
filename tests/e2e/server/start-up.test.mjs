import assert from "node:assert/strict";
import { readFile, readdir, stat, writeFile } from "node:fs/promises";
import path from "node:path";
import { test } from "node:test";
import { sqsClient } from "../support/clients.mjs";
import { invalid } from "../support/errors.mjs";
import { jsonCall, request } from "../support/http.mjs";
import { ACCOUNT, Child, programPath, run, scratchFolder } from "../support/processes.mjs";
import { createQueue } from "../support/queue.mjs";
import { LISTENING, serverTest, startServer } from "../support/server.mjs";

const ANY_PORT = ["--listen", "127.0.0.1:0"];
const nixie = (args, env) => run(programPath("nixie"), args, { env, timeoutMs: 20_000 });

// Starts the server with exactly these arguments, and returns what it announces.
async function launch(t, args, env) {
  const child = new Child(programPath("nixie"), args, { env, timeoutMs: 60_000 });
  t.after(() => child.signal("SIGKILL"));
  const [, version, url, data] = await child.waitForOutput(LISTENING);
  return { version, url, data, sqs: sqsClient(url) };
}

async function assertRefusal(args, cause, { env, status = 1 } = {}) {
  const { code, stdout, stderr } = await nixie(args, env);
  assert.equal(code, status, `nixie ${args.join(" ")}: ${stderr}`);
  assert.match(stderr, cause);
  assert.doesNotMatch(stdout, /listening/);
}

test("the server announces its version, address and data folder, and is healthy", async (t) => {
  const folder = path.join(scratchFolder(), "new folder", "data");
  const { version, url, data } = await launch(t, [...ANY_PORT, "--data", folder]);
  assert.match(url, /^http:\/\/127\.0\.0\.1:[1-9]\d*$/);
  assert.equal(data, folder);
  assert.equal((await readFile(path.join(folder, "FORMAT"), "utf8")).trim(), "nixie 1");
  assert.equal((await stat(folder)).mode & 0o077, 0, "others can look into the data folder");
  assert.ok((await nixie(["--version"])).stdout.includes(version));
  assert.equal((await request(`${url}/health`)).status, 200);
  assert.match((await request(`${url}/_localstack/health`)).json.services.sqs, /^(running|available)$/);
});

test("--help shows each flag and the default address", async () => {
  const { code, stdout } = await nixie(["--help"]);
  assert.equal(code, 0);
  for (const flag of ["listen", "data", "ephemeral", "strict", "public-url", "allow-host"]) {
    assert.ok(stdout.includes(`--${flag}`), flag);
  }
  assert.ok(stdout.includes("127.0.0.1:4566"));
});

test("data goes under the XDG data folder by default, and nowhere with --ephemeral", async (t) => {
  const [HOME, XDG_DATA_HOME, untouched] = [scratchFolder(), scratchFolder(), scratchFolder()];
  assert.equal((await launch(t, ANY_PORT, { HOME })).data, path.join(HOME, ".local/share/nixie"));
  assert.equal((await launch(t, ANY_PORT, { HOME, XDG_DATA_HOME })).data, path.join(XDG_DATA_HOME, "nixie"));
  await (await createQueue(await launch(t, [...ANY_PORT, "--ephemeral"], { HOME: untouched }))).send("a");
  assert.deepEqual(await readdir(untouched), []);
});

test("each flag is also a variable", async (t) => {
  const server = await launch(t, [], {
    NIXIE_LISTEN: "127.0.0.1:0",
    NIXIE_EPHEMERAL: "true",
    NIXIE_STRICT: "1",
    NIXIE_PUBLIC_URL: "https://queues.invalid",
    NIXIE_ALLOW_HOST: "one,two",
  });
  await invalid(createQueue(server, "a.b"));
  const create = (host) => jsonCall(server.url, "AmazonSQS.CreateQueue", { QueueName: "jobs" }, { headers: { host } });
  assert.equal((await create("queues.invalid")).json.QueueUrl, `https://queues.invalid/${ACCOUNT}/jobs`);
  for (const host of ["one", "two"]) assert.equal((await create(host)).status, 200);
  assert.equal((await request(`${server.url}/_nixie/reset`, { method: "POST" })).status, 200);
});

test("a flag wins over its variable, and a variable can say false", async (t) => {
  const [NIXIE_DATA, flagged] = [scratchFolder(), scratchFolder()];
  const server = await launch(t, ANY_PORT, { NIXIE_DATA, NIXIE_EPHEMERAL: "false", NIXIE_STRICT: "0" });
  assert.equal(server.data, NIXIE_DATA);
  await createQueue(server, "a.b");
  assert.equal((await launch(t, [...ANY_PORT, "--data", flagged], { NIXIE_DATA })).data, flagged);
});

test("bad flags and variables are refused by name", async () => {
  const mistake = (args, cause, env) => assertRefusal(args, cause, { env, status: 2 });
  await mistake([...ANY_PORT, "--colour"], /--colour/);
  for (const address of ["127.0.0.1", "127.0.0.1:65536", "127.0.0.1:port"])
    await mistake(["--listen", address], /listen/);
  for (const url of ["queues.invalid", "ftp://queues.invalid"])
    await mistake([...ANY_PORT, "--public-url", url], /public-url/);
  await mistake([...ANY_PORT, "--ephemeral", "--data", scratchFolder()], /ephemeral/);
  await mistake(ANY_PORT, /ephemeral/i, { NIXIE_EPHEMERAL: "perhaps" });
});

test("a second server on a folder is refused, and the first goes on", async (t) => {
  const first = await startServer(t, { durable: true });
  const queue = await createQueue(first);
  await assertRefusal([...ANY_PORT, "--data", first.dataDir], /another|in use|already/i);
  await queue.send("a");
  await first.restart();
  await queue.assertDepth({ visible: 1 });
});

serverTest("a busy port is refused", async ({ port }) => {
  await assertRefusal(["--ephemeral", "--listen", `127.0.0.1:${port}`], new RegExp(`${port}.*in use`, "is"));
});

// The port is taken, so a server that tried to bind would fail, and for the other reason.
serverTest("an address that is not loopback is refused before binding", async ({ port }) => {
  await assertRefusal(["--ephemeral", "--listen", `0.0.0.0:${port}`], /^(?!.*in use).*loopback/is, { status: 2 });
});

test("a newer data format is refused and left as it is", async (t) => {
  const server = await startServer(t, { durable: true });
  await server.stop();
  const format = path.join(server.dataDir, "FORMAT");
  await writeFile(format, "nixie 2\n");
  const files = await readdir(server.dataDir, { recursive: true });
  await assertRefusal([...ANY_PORT, "--data", server.dataDir], /newer/i);
  assert.deepEqual(
    [await readFile(format, "utf8"), await readdir(server.dataDir, { recursive: true })],
    ["nixie 2\n", files],
  );
});

test("a data folder that is a file is refused by name", async () => {
  const file = path.join(scratchFolder(), "notes.txt");
  await writeFile(file, "mine");
  await assertRefusal([...ANY_PORT, "--data", file], /notes\.txt/);
  assert.equal(await readFile(file, "utf8"), "mine");
});
