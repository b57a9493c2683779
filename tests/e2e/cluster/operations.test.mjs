import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import { after, test } from "node:test";
import { makeCertificate } from "../deployment/certificate.mjs";
import { allow, credentialsOf, isAllowed, keyFileText, scratchFile } from "../deployment/keys.mjs";
import { sqsClient } from "../support/clients.mjs";
import { request } from "../support/http.mjs";
import { reservePort } from "../support/ports.mjs";
import { Postgres, newSchema, sql, startPostgres, urlOf } from "../support/postgres.mjs";
import { programPath, run, scratchFolder } from "../support/processes.mjs";
import { arnOf, createQueue, numbered, redrivePolicy } from "../support/queue.mjs";
import { Server, balanced } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";
import { Cluster, startRelay } from "./cluster.mjs";

const shared = await Postgres.create();
after(() => shared.crash());

async function refusal(...args) {
  const { code, stderr } = await run(programPath("nixie"), ["--listen", "127.0.0.1:0", ...args]);
  assert.ok(code > 0, stderr);
  return stderr;
}

test("five nodes that start together make one schema, and show in /metrics", async (t) => {
  const store = await newSchema(shared.url);
  const cluster = await Cluster.start(t, ...Array(5).fill({ store }));
  const { text } = await request(`${cluster.url}/metrics`);
  assert.equal(text.match(/^nixie_cluster_shard_owner\{/gm).length, 16);
  assert.equal(text.match(/^nixie_cluster_lease_seconds\{/gm).length, 5);
});

test("a database that could lose commits is refused, at the start and later", async (t) => {
  const postgres = await startPostgres(t);
  for (const setting of ["fsync", "synchronous_commit", "full_page_writes"]) {
    await postgres.set(setting, "off");
    assert.match(await refusal("--store", postgres.url), new RegExp(`${setting} is off`));
    await postgres.set(setting, "on");
  }
  const absentStandby = `${postgres.url}?options=-csynchronous_commit%3Dlocal`;
  await postgres.set("synchronous_standby_names", "absent");
  assert.match(await refusal("--store", absentStandby), /synchronous_commit is local/);
  await postgres.set("synchronous_standby_names", "");
  const queue = await createQueue(await Cluster.start(t, { store: postgres.url }));
  await postgres.set("synchronous_commit", "off");
  await assert.rejects(queue.send("m"), (error) => error.reply.status === 503);
  await postgres.set("synchronous_commit", "on");
  await eventually(() => queue.send("m"));
});

test("a node whose clock is far from the database's does not join", async () => {
  const store = `${await newSchema(shared.url)}%2Cpg_catalog`;
  await sql(store, "CREATE FUNCTION now() RETURNS timestamptz RETURN pg_catalog.now() - interval '1 hour'");
  assert.match(await refusal("--store", store), /clock is 3[56]\d\d s ahead of the database's/);
});

test("mistakes in the flags are refused, without showing the password", async () => {
  assert.match(await refusal("--store", "mysql://x"), /must start with postgresql/);
  assert.match(await refusal("--store", shared.url, "--advertise", "https://127.0.0.1:1"), /such as http:/);
  assert.match(await refusal("--advertise", "http://127.0.0.1:1"), /requires --store/);
  for (const name of ["NIXIE_STORE", "NIXIE_KEYS", "NIXIE_ENCRYPTION_KEY_FILE"])
    assert.match(
      (await run(programPath("nixie"), ["--listen", "127.0.0.1:0"], { env: { [name]: "" } })).stderr,
      /set, but empty/,
    );
  const folder = await run(programPath("nixie"), ["backup", "--data", "none", "x"], {
    env: { NIXIE_STORE: shared.url },
    cwd: scratchFolder(),
  });
  assert.match(folder.stderr, /none is not a data folder/);
  for (const url of [
    "postgresql://a:hunter2@[::1",
    "postgresql://localhost:hunter2/x@127.0.0.1:1/b",
    `postgresql://a:hunter2@127.0.0.1:${await reservePort()}/b`,
  ])
    assert.doesNotMatch(await refusal("--store", url), /hunter2/);
});

test("every node stops on a rewound database, and none starts until the loss is accepted", async (t) => {
  const postgres = await startPostgres(t);
  const cluster = await Cluster.start(t, ...Array(2).fill({ store: urlOf(postgres.port) }));
  const queue = await createQueue(cluster);
  const backup = await postgres.copy();
  await queue.send("acknowledged");
  // By a node's second renewal, it has heard of one that the backup lacks.
  const renewals = async () =>
    (await postgres.sql("SELECT beats FROM nixie_nodes ORDER BY id")).split("\n").map(Number);
  const before = await renewals();
  await eventually(async () => assert.ok((await renewals()).every((count, node) => count >= before[node] + 2)));
  await postgres.crash();
  postgres.folder = backup.folder;
  await postgres.start();
  for (const node of cluster.nodes) {
    const { code, stderr } = await node.child.exited;
    assert.equal(code, 1);
    assert.match(stderr, /THE DATABASE WAS REWOUND/);
  }
  const advice = await refusal("--store", postgres.url);
  await postgres.sql(/UPDATE .*NULL/.exec(advice)[0]);
  queue.server = await Cluster.start(t, { store: postgres.url });
  await queue.assertDepth({});
});

test("a node that cannot reach the owners fails its health check, and names the URL", async (t) => {
  const store = await newSchema(shared.url);
  const cluster = new Cluster();
  for (let count = 0; count < 2; ++count)
    await cluster.add(t, new Server({ store, args: ["--advertise", `http://127.0.0.1:${await reservePort()}`] }));
  const [, second] = cluster.nodes;
  await second.child.waitForOutput(/cannot reach the node at http:.*--advertise/, "stderr");
  assert.equal((await request(`${second.url}/health`)).status, 503);
});

test("a client cannot pass for a node, with made-up frames or recorded ones", async (t) => {
  const store = await newSchema(shared.url);
  const port = await reservePort();
  const relay = Object.assign(await startRelay(t, () => port), { recording: true });
  const cluster = await Cluster.start(t, { store });
  const watched = new Server({ protocol: "bulk", store, args: ["--advertise", `http://127.0.0.1:${relay.port}`] });
  await cluster.add(t, Object.assign(watched, { url: `http://127.0.0.1:${port}` }));
  await balanced(cluster.nodes);
  const queues = await Promise.all(numbered(16, "jobs-").map((name) => createQueue(cluster.nodes[0], name)));
  for (const queue of queues) await queue.send("a private body");
  const recorded = Buffer.concat(relay.heard);
  assert.ok(recorded.length > 5000 && !recorded.includes("private"));

  const frame = (bytes) => Buffer.concat([Buffer.alloc(7), Buffer.of(bytes.length), bytes]);
  const firstFrames = relay.heard.filter((data) => !data.includes("HTTP/"));
  for (const frames of [[frame(randomBytes(16)), frame(randomBytes(45))], firstFrames]) {
    const socket = net.connect(port, "127.0.0.1").on("error", () => {});
    socket.write("GET /_nixie/peer HTTP/1.1\r\nHost: localhost\r\n\r\n");
    await once(socket, "data");
    socket.resume().write(Buffer.concat(frames));
    await new Promise((closed) => socket.on("close", closed));
  }
  for (const queue of queues) await queue.assertDepth({ visible: 1 });
});

test("keys, TLS and encryption hold on whichever node a request ends up", async (t) => {
  const store = await newSchema(shared.url);
  const { cert, args } = await makeCertificate();
  args.push("--keys", scratchFile(keyFileText({ app: [allow("sqs:*", arnOf("jobs-*"))] })));
  const key = ["--encryption-key-file", scratchFile(randomBytes(32).toString("hex"))];
  const cluster = new Cluster();
  await Promise.all([1, 2, 3].map(() => cluster.add(t, new Server({ store, args: [...args, ...key] }))));
  await eventually(async () => assert.equal(await sql(store, "SELECT count(DISTINCT owner) FROM nixie_shards"), "3"));
  const as = (id, { url }) =>
    sqsClient(url, { credentials: credentialsOf(id), requestHandler: { httpsAgent: { ca: readFileSync(cert) } } });
  const Condition = { Bool: { "aws:SecureTransport": false } };
  const Policy = JSON.stringify({ Statement: { Effect: "Deny", Principal: "*", Action: "*", Condition } });
  for (const QueueName of numbered(6, "jobs-")) {
    const { QueueUrl } = await as("app", cluster.nodes[0]).createQueue({ QueueName, Attributes: { Policy } });
    for (const node of cluster.nodes) {
      await as("app", node).sendMessage({ QueueUrl, MessageBody: "a private body" });
      const Attributes = { RedrivePolicy: redrivePolicy(arnOf("other"), 1) };
      assert.ok(!(await isAllowed(as("app", node).setQueueAttributes({ QueueUrl, Attributes }))));
    }
  }
  assert.equal(await sql(store, "SELECT count(*) FROM nixie_records WHERE position('private' IN value) > 0"), "0");
  assert.match(await refusal("--store", store), /is encrypted/);
});
