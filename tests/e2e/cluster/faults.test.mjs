import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { request } from "../support/http.mjs";
import { fifoLoad, isRetryable, keepRunning, standardLoad } from "../support/loads.mjs";
import { reservePort } from "../support/ports.mjs";
import { startPostgres, urlOf } from "../support/postgres.mjs";
import { createQueue, numbered, range } from "../support/queue.mjs";
import { Server, balanced } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";
import { Cluster, startRelay } from "./cluster.mjs";

function queueOf(cluster, owner, suffix, attributes) {
  let tries = 0;
  return eventually(async () => {
    const queue = await createQueue(cluster, `jobs-${tries++}${suffix}`, attributes);
    assert.ok((await cluster.ownerOf(queue.name)) === owner, `${owner.url} owns none of ${tries} queues`);
    return queue;
  });
}

/**
 * Runs `fault(owner, isServing)` under checked loads on a standard and a FIFO queue, both of which `owner` has.
 * `isServing` resolves once both loads have gone on by a hundred calls. Gives the failed calls' errors.
 */
async function underLoad(cluster, fault) {
  const standard = await standardLoad(cluster);
  const owner = await cluster.ownerOf("jobs");
  const { name } = await queueOf(cluster, owner, ".fifo", { VisibilityTimeout: 1 });
  const loads = [standard, await fifoLoad(cluster, name)];

  const runs = loads.map((load) => keepRunning(load.workers));
  const isServing = () => {
    const goals = runs.map(({ steps }) => steps + 100);
    return eventually(() => runs.forEach(({ steps, failures }, n) => assert.ok(steps > goals[n], failures.at(-1))));
  };
  try {
    await isServing();
    await fault(owner, isServing);
    await isServing();
  } finally {
    await Promise.all(runs.map((run) => run.stop()));
  }
  const failures = runs.flatMap((run) => run.failures);
  assert.deepEqual(
    failures.filter((error) => !isRetryable(error)),
    [],
  );
  for (const load of loads) await load.verify();
  return failures;
}

/** Three nodes, each with a relay to the `database` and one by which its `peers` reach it. */
async function relayedCluster(t, postgres) {
  const cluster = new Cluster();
  for (let count = 0; count < 3; ++count) {
    const port = await reservePort();
    const [database, peers] = [await startRelay(t, () => postgres.port), await startRelay(t, () => port)];
    const args = ["--advertise", `http://127.0.0.1:${peers.port}`];
    const node = new Server({ protocol: "bulk", store: urlOf(database.port), args });
    await cluster.add(t, Object.assign(node, { database, peers, url: `http://127.0.0.1:${port}` }));
  }
  await balanced(cluster.nodes);
  return cluster;
}

const health = async (node) => (await request(`${node.url}/health`)).json.status;

test("kill -9 of an owner loses nothing, and its shards go to the others", async (t) => {
  const cluster = await Cluster.three(t, { store: (await startPostgres(t)).url });
  await underLoad(cluster, async (owner) => {
    await cluster.remove(owner).kill();
    await balanced(cluster.nodes);
  });
});

test("an owner that is frozen past its lease acknowledges nothing stale when it wakes", async (t) => {
  const cluster = await Cluster.three(t, { store: (await startPostgres(t)).url });
  await underLoad(cluster, async (owner, isServing) => {
    const queue = await queueOf(cluster, owner, "");
    owner.child.signal("SIGSTOP");
    await sleep(100);
    cluster.remove(owner);
    await balanced(cluster.nodes);
    // A message that only the new owner knows, and a delete of it that waits for the old one.
    await queue.send("m");
    const { ReceiptHandle } = await queue.receiveOne();
    const deleted = owner.sqs.deleteMessage({ QueueUrl: queue.url, ReceiptHandle }).then(
      () => true,
      () => false,
    );
    owner.child.signal("SIGCONT");
    if (await deleted) assert.deepEqual(await eventually(() => queue.listBodies()), []);
    cluster.nodes.push(owner);
    await isServing();
    await balanced(cluster.nodes);
  });
});

test("an owner that is cut off from the database says so, and the others take over", async (t) => {
  const cluster = await relayedCluster(t, await startPostgres(t));
  await underLoad(cluster, async (owner, isServing) => {
    owner.database.cut = true;
    await balanced(cluster.nodes.filter((node) => node !== owner));
    assert.equal(await health(owner), "database unavailable");
    await isServing();
    owner.database.mend();
    await balanced(cluster.nodes);
  });
});

test("an owner that its peers cannot reach gives its shards up", async (t) => {
  const cluster = await relayedCluster(t, await startPostgres(t));
  await underLoad(cluster, async (owner, isServing) => {
    owner.peers.cut = true;
    await eventually(async () => assert.ok((await cluster.ownerOf("jobs")) !== owner));
    await isServing();
    owner.peers.mend();
    await balanced(cluster.nodes);
  });
});

test("a long purge is given up when the node's connections go silent", async (t) => {
  const postgres = await startPostgres(t);
  const relay = await startRelay(t, () => postgres.port);
  const queue = await createQueue(await Cluster.start(t, { store: urlOf(relay.port) }));
  await Promise.all(range(8).map(() => queue.sendAll(numbered(5000))));
  relay.cut = true;
  const purged = queue.call("purgeQueue");
  await assert.rejects(purged, isRetryable);
  relay.cut = false;
  await eventually(() => queue.send("m"));
});

test("while the database is down requests get 503, and after its crash nothing is lost", async (t) => {
  const postgres = await startPostgres(t);
  const cluster = await Cluster.three(t, { store: postgres.url });
  await underLoad(cluster, async () => {
    await postgres.crash();
    for (const node of cluster.nodes) {
      await eventually(async () => assert.equal(await health(node), "database unavailable"));
      await assert.rejects(node.sqs.listQueues({}), (error) => error.reply.status === 503);
    }
    await postgres.start();
  });
});

test("the nodes follow the promotion of a synchronous standby", async (t) => {
  const primary = await startPostgres(t);
  const standby = await (await primary.copy({ standby: true })).start();
  t.after(() => standby.crash());
  await primary.set("synchronous_standby_names", "*");
  const cluster = await Cluster.three(t, { store: urlOf(standby.port, primary.port) });
  await underLoad(cluster, async () => {
    await primary.crash();
    assert.equal(await standby.sql("SELECT pg_promote()"), "t");
  });
});

test("nodes join and leave by SIGTERM with no failed request", async (t) => {
  const store = (await startPostgres(t)).url;
  const cluster = await Cluster.three(t, { store });
  const failures = await underLoad(cluster, async (owner, isServing) => {
    await cluster.add(t, new Server({ protocol: "bulk", store }));
    await balanced(cluster.nodes);
    for (const node of new Set([owner, ...cluster.nodes.slice(0, 2)])) {
      await cluster.remove(node).stop();
      await isServing();
    }
  });
  assert.deepEqual(failures, []);
});
