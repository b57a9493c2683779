import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { SQS_CLIENTS, awsCli, sqsClient } from "../support/clients.mjs";
import { jsonCall, queryCall, request } from "../support/http.mjs";
import { programPath, run } from "../support/processes.mjs";
import { createQueue } from "../support/queue.mjs";
import { startServer } from "../support/server.mjs";
import { isAllowed, keyFileText, scratchFile, signedCall, signedJson, signerOf, startGuarded } from "./keys.mjs";

const MINUTE = 60_000;

function assertForbidden(reply, code) {
  assert.equal(reply.status, 403, reply.text);
  assert.match(reply.headers["x-amzn-query-error"] ?? reply.text, new RegExp(code));
}

test("the SDK in both protocols and the aws CLI are served with a right key, and not with a wrong one", async (t) => {
  const server = await startGuarded(t);
  const queue = await createQueue(server, "jobs");
  for (const client of [SQS_CLIENTS.json, SQS_CLIENTS.query]) {
    const send = (accessKeyId, secretAccessKey) =>
      client(server.url, { credentials: { accessKeyId, secretAccessKey } }).sendMessage({
        QueueUrl: queue.url,
        MessageBody: "a b+c & ü",
      });
    await send("test", "test");
    await assert.rejects(send("test", "guess"), /signature we calculated does not match/);
    await assert.rejects(send("nobody", "test"), /security token included in the request is invalid/);
  }
  await queue.assertDepth({ visible: 2 });
  assert.match((await awsCli(server.url, ["sts", "get-caller-identity"])).Arn, /:user\/test$/);
});

test("only health checks and the console's files are open", async (t) => {
  const { url } = await startGuarded(t);
  for (const open of ["/health", "/_localstack/health", "/console/"])
    assert.equal((await request(url + open)).status, 200, open);
  const refused = [
    jsonCall(url, "AmazonSQS.ListQueues"),
    jsonCall(url, "Nixie.DescribeQueues"),
    jsonCall(url, "GraniteServiceVersion20100801.DescribeAlarms"),
    queryCall(url, "ListTopics", { Version: "2010-03-31" }),
    request(`${url}/2015-03-31/functions`),
    request(`${url}/metrics`),
    request(`${url}/_nixie/reset`, { method: "POST" }),
  ];
  for (const reply of await Promise.all(refused)) assert.equal(reply.status, 403, reply.text);
});

test("a signed request cannot be changed in its body, its action or its time", async (t) => {
  const server = await startGuarded(t);
  const queue = await createQueue(server, "jobs");
  const sign = (options) => signedJson(server, "admin", "AmazonSQS.ListQueueTags", { QueueUrl: queue.url }, options);
  const signed = await sign();
  assert.equal((await request(server.url, signed)).status, 200);
  assertForbidden(await request(server.url, { ...signed, body: `${signed.body} ` }), "SignatureDoesNotMatch");
  const retargeted = ({ headers, ...rest }) => ({
    ...rest,
    headers: { ...headers, "x-amz-target": "AmazonSQS.DeleteQueue" },
  });
  assertForbidden(await request(server.url, retargeted(signed)), "SignatureDoesNotMatch");
  const loosely = await sign({ unsignableHeaders: new Set(["x-amz-target"]) });
  assertForbidden(await request(server.url, retargeted(loosely)), "IncompleteSignature");
  for (const [minutes, status] of [
    [-16, 403],
    [-14, 200],
    [14, 200],
    [16, 403],
  ]) {
    const skewed = await sign({ signingDate: new Date(Date.now() + minutes * MINUTE) });
    assert.equal((await request(server.url, skewed)).status, status, `${minutes} minutes`);
  }
  for (const authorization of [
    "AWS4-HMAC-SHA256",
    "AWS4-HMAC-SHA256 Credential=////",
    "Bearer x",
    "Basic dGVzdDp0ZXN0",
  ])
    assertForbidden(
      await request(server.url, { ...signed, headers: { ...signed.headers, authorization } }),
      "Incomplete",
    );
  await queue.assertDepth({});
});

test("a presigned URL works as it was signed, until it expires", async (t) => {
  const server = await startGuarded(t);
  const queue = await createQueue(server, "jobs");
  const presign = async (options) => {
    const { host, hostname, pathname } = new URL(queue.url);
    const query = { Action: "SendMessage", MessageBody: "a b/c" };
    const unsigned = { method: "GET", protocol: "http:", hostname, path: pathname, headers: { host }, query };
    return `${queue.url}?${new URLSearchParams((await signerOf("producer").presign(unsigned, options)).query)}`;
  };
  const signingDate = new Date(Date.now() - 60 * MINUTE);
  const url = await presign({ signingDate, expiresIn: 7200 });
  assert.equal((await request(url)).status, 200);
  assertForbidden(await request(`${url}&MessageBody=other`), "SignatureDoesNotMatch");
  assertForbidden(await request(await presign({ signingDate, expiresIn: 3000 })), "Signature expired");
  assert.deepEqual(await queue.receiveBodies(), ["a b/c"]);

  const forAWeek = await presign({
    signingDate: new Date(Date.now() - (7 * 24 - 1) * 60 * MINUTE),
    expiresIn: 604_800,
  });
  assert.equal((await request(forAWeek)).status, 200);
  assert.match((await request(forAWeek.replace("=604800", "=604801"))).text, /at most a week/);
});

test("Prometheus can scrape with a key as its user and password", async (t) => {
  const { url } = await startGuarded(t);
  const scrape = async (pair) =>
    (await request(`${url}/metrics`, { headers: { authorization: `Basic ${btoa(pair)}` } })).status;
  assert.equal(await scrape("viewer:secret-of-viewer"), 200);
  assert.equal(await scrape("viewer:secret-of-admin"), 403);
  assert.equal(await scrape("producer:secret-of-producer"), 403);
});

test("SIGHUP reloads the keys, and a broken file changes nothing and gives no secret away", async (t) => {
  const server = await startGuarded(t, {}, { durable: true });
  const served = (client) => isAllowed(client.listQueues({}));
  const reload = (text, outcome) => {
    writeFileSync(server.keyFile, text);
    server.child.stderr = "";
    server.child.signal("SIGHUP");
    return server.child.waitForOutput(outcome, "stderr");
  };
  for (const slip of ["secret: *hunter2", "secret:hunter2, x: 1", 'secret: "\\qhunter2"', "secret: a, role: hunter2"]) {
    await reload(`- {id: new, ${slip}}`, /not reloaded.*line 1/);
    assert.doesNotMatch(server.child.stderr, /hunter2/);
  }
  assert.ok(await served(server.as("viewer")));
  await reload("- {id: viewer, secret: changed, role: viewer}", /info reloaded/);
  assert.ok(!(await served(server.as("viewer"))));
  assert.ok(!(await served(server.as("admin"))));
  assert.ok(
    await served(sqsClient(server.url, { credentials: { accessKeyId: "viewer", secretAccessKey: "changed" } })),
  );
});

test("a key file as editors save it gives the same keys", async (t) => {
  const clean = keyFileText();
  const indented = clean.replace(/^/gm, "  ").replaceAll("role: admin", "Role: ADMIN");
  for (const text of [
    `\ufeff${clean.replaceAll("\n", "\r\n\r\n")}`,
    `---\n${indented}`,
    Buffer.from(`\ufeff${clean}`, "utf16le"),
  ]) {
    const server = await startServer(t, { args: ["--keys", scratchFile(text)] });
    await createQueue(server, "jobs");
  }
});

test("a mistake in the key file stops the start, with its line", async () => {
  const good = "- {id: a, secret: b, role: admin}\n";
  for (const [text, message] of [
    ["", /no keys/],
    [`${good}${good}`, /line 2: an earlier key/],
    [`${good}- {id: c, secret: d}`, /line 2: .*either a role or a policy/],
    [`${good}- {id: c, role: admin}`, /line 2: .*needs a secret/],
    [`${good}- id: c\n  secret: d\n  policy: {Statement: {Effect: Allow, Action: "*"}}`, /line 4: .*needs a Resource/],
    [`a: &a [${"x,".repeat(200)}]\nb: &b [${"*a,".repeat(200)}]\nc: [${"*b,".repeat(200)}]`, /over 250,000 values/],
  ]) {
    const { code, stderr } = await run(programPath("nixie"), [
      "--ephemeral",
      "--listen",
      "127.0.0.1:0",
      "--keys",
      scratchFile(text),
    ]);
    assert.equal(code, 1);
    assert.match(stderr, message);
  }
});

test("the audit log has each destructive or administrative request, refused ones too, and nothing routine", async (t) => {
  const server = await startGuarded(t, {}, { durable: true });
  const queue = await createQueue(server, "jobs");
  await queue.send("a private body");
  await queue.drain();
  await isAllowed(server.as("viewer").purgeQueue({ QueueUrl: queue.url }));
  await signedCall(server, "operator", "Nixie.DiscardMessages", { QueueUrl: queue.url, Refs: ["x"] });
  await signedCall(server, "admin", "AmazonSQS.CreateQueue", { QueueName: 'a"\n{"forged":1}' });
  const lines = readFileSync(path.join(server.dataDir, "audit.log"), "utf8").trim().split("\n").map(JSON.parse);
  assert.deepEqual(
    lines.map(({ key, action, status }) => [key, action, status]),
    [
      ["test", "sqs:CreateQueue", 200],
      ["viewer", "sqs:PurgeQueue", 403],
      ["operator", "nixie:DiscardMessages", 200],
      ["admin", "sqs:CreateQueue", 400],
    ],
  );
  assert.deepEqual([lines[1].resources, lines[1].address], [[queue.arn], "127.0.0.1"]);
});
