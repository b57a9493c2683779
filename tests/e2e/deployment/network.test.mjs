import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import path from "node:path";
import { test } from "node:test";
import { createFunction } from "../functions/scene.mjs";
import { awsCli, sqsClient } from "../support/clients.mjs";
import { jsonCall, request } from "../support/http.mjs";
import { programPath, run } from "../support/processes.mjs";
import { MIB, createQueue, range } from "../support/queue.mjs";
import { startServer } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";
import { makeCertificate } from "./certificate.mjs";
import { startGuarded } from "./keys.mjs";

const trusting = (server, cert) =>
  sqsClient(server.url, { requestHandler: { httpsAgent: { ca: readFileSync(cert) } } });

async function connect(t, server) {
  const socket = net.connect(server.port, "127.0.0.1").on("error", () => {});
  t.after(() => socket.destroy());
  await once(socket, "connect");
  return socket;
}

test("over TLS, clients get https URLs, large messages and long polls, and plain HTTP gets nothing", async (t) => {
  const { cert, args } = await makeCertificate();
  const server = await startGuarded(t, {}, { args });
  server.sqs = trusting(server, cert);
  const Condition = { Bool: { "aws:SecureTransport": false } };
  const Policy = JSON.stringify({ Statement: { Effect: "Deny", Principal: "*", Action: "*", Condition } });
  const queue = await createQueue(server, "jobs", { Policy });
  assert.equal(queue.url, `https://127.0.0.1:${server.port}/000000000000/jobs`);
  const poll = queue.receiveBodies({ WaitTimeSeconds: 20 });
  await queue.send("x".repeat(MIB));
  assert.deepEqual(await poll, ["x".repeat(MIB)]);
  assert.deepEqual(await awsCli(server.url, ["--ca-bundle", cert, "sqs", "list-queues"]), { QueueUrls: [queue.url] });
  await assert.rejects(request(`http://127.0.0.1:${server.port}/health`), { code: "ECONNRESET" });
  await connect(t, server);
  await server.stop();
});

test("SIGHUP takes a renewed certificate", async (t) => {
  const { cert, args } = await makeCertificate();
  const server = await startServer(t, { args });
  await makeCertificate(path.dirname(cert));
  await assert.rejects(trusting(server, cert).listQueues({}), /self.signed/);
  server.child.signal("SIGHUP");
  await server.child.waitForOutput(/info reloaded/, "stderr");
  await trusting(server, cert).listQueues({});
});

test("flags that would leave the server open or broken are refused", async () => {
  const [one, other] = await Promise.all([makeCertificate(), makeCertificate()]);
  for (const [args, message] of [
    [["--listen", "0.0.0.0:0"], /--keys FILE, or --no-auth/],
    [["--keys", ""], /empty/],
    [["--keys", "keys.yaml", "--no-auth"], /cannot be used with --keys/],
    [["--tls-cert", one.cert], /requires --tls-key/],
    [["--tls-cert", one.cert, "--tls-key", other.key], /is not the key of/],
    [["--tls-cert", one.key, "--tls-key", one.key], /not a usable PEM certificate/],
  ]) {
    const { code, stderr } = await run(programPath("nixie"), ["--ephemeral", ...args], {
      env: { NIXIE_LISTEN: "127.0.0.1:0" },
    });
    assert.ok(code > 0);
    assert.match(stderr, message);
  }
});

test("with --no-auth any Host is served, and a web page is still refused", async (t) => {
  const { url } = await startServer(t, { args: ["--no-auth"] });
  const create = (headers) => jsonCall(url, "AmazonSQS.CreateQueue", { QueueName: "jobs" }, { headers });
  assert.equal((await create({ host: "broker:4566" })).json.QueueUrl, "http://broker:4566/000000000000/jobs");
  assert.equal((await create({ host: "broker", "accept-language": "*", "sec-fetch-mode": "cors" })).status, 200);
  assert.equal((await create({ origin: "https://example.com" })).status, 403);
  // As a page sends them once its own name leads to the server.
  for (const headers of [{ origin: "http://page.invalid" }, { "accept-language": "en" }]) {
    const { status, text } = await create({ host: "page.invalid", ...headers });
    assert.deepEqual([status, text.includes("--allow-host")], [403, true]);
  }
});

const AS_ROOT = { skip: process.getuid() !== 0 && "only root can run a client as another user" };

/** The status and body of a GET by the user `uid`. */
async function getAs(uid, url) {
  const script = `import http.client, sys
connection = http.client.HTTPConnection(sys.argv[1])
connection.request("GET", sys.argv[2], headers={"Host": "localhost"})
reply = connection.getresponse()
print(reply.status, reply.read().decode())`;
  const { host, pathname, search } = new URL(url);
  const words = [`--reuid=${uid}`, "/usr/bin/python3", "-c", script, host, pathname + search];
  const { stdout, stderr } = await run("setpriv", words, { cwd: "/" });
  return stdout + stderr;
}

test("without keys, only --no-auth lets another user of the machine in", AS_ROOT, async (t) => {
  const [closed, open] = [await startServer(t), await startServer(t, { args: ["--no-auth"] })];
  for (const host of ["127.0.0.1", "[::ffff:127.0.0.1]"]) {
    const url = `http://${host}:${closed.port}/?Action=ListQueues`;
    assert.match(await getAs(0, url), /^200/);
    assert.match(await getAs(65534, url), /^403 .*--keys FILE or --no-auth/s);
  }
  assert.match(await getAs(65534, `${open.url}/?Action=ListQueues`), /^200/);
});

test("another user of the machine cannot take a worker's events", AS_ROOT, async (t) => {
  const server = await startGuarded(t, {}, { args: ["--functions"] });
  const fn = await createFunction(server, async () => process.env.AWS_LAMBDA_RUNTIME_API);
  const address = await fn.result();
  assert.match(await getAs(65534, `http://${address}/2018-06-01/runtime/invocation/next`), /^403/);
  assert.equal(await fn.result(), address);
});

test("connections past the limit get 503 until one closes", async (t) => {
  const server = await startServer(t, { args: ["--max-connections", "2"] });
  const [first] = [await connect(t, server), await connect(t, server)];
  assert.match(`${await once(await connect(t, server), "data")}`, /^HTTP\/1.1 503/);
  first.destroy();
  await eventually(async () => assert.equal((await request(`${server.url}/health`)).status, 200));
});

test("stalled uploads fill the buffer limit, which refuses large requests and spares small ones", async (t) => {
  const server = await startServer(t, { args: ["--max-buffered-mib", "16"] });
  const queue = await createQueue(server, "jobs");
  const stalled = await Promise.all(range(2).map(() => connect(t, server)));
  for (const socket of stalled)
    socket.write(`POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${8 * MIB}\r\n\r\n${"x".repeat(8 * MIB - 1)}`);
  const send = () =>
    jsonCall(server.url, "AmazonSQS.SendMessage", { QueueUrl: queue.url, MessageBody: "x".repeat(MIB) });
  await Promise.all(stalled.map((socket) => new Promise((flushed) => socket.write("", flushed))));
  // Each request is a turn of the server's loop, in which it reads more of what the kernel still holds.
  for (let turn = 0; turn < 200; ++turn) await queue.attributes();
  assert.equal((await send()).status, 503);
  await queue.send("small");
  stalled[0].destroy();
  await eventually(async () => assert.equal((await send()).status, 200));
});
