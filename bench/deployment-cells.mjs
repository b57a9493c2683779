// What keys, encryption and PostgreSQL cost.
import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { Postgres } from "../tests/e2e/support/postgres.mjs";
import { cpuSeconds } from "./processes.mjs";
import { median, rate, repeat } from "./rounds.mjs";
import { Queue, startNixie, startNode, until } from "./server.mjs";

const cycleRate = async (queue, options) => rate(await queue.load("cycle", { seconds: 0, ...options }));

// The rounds of the three servers alternate, so that a drift of the machine falls on each alike. All get
// signed calls, as they would from an SDK.
async function* guarded({ folder, sized, quick }) {
  const file = (name, text) => (writeFileSync(join(folder, name), text), join(folder, name));
  const secret = randomBytes(20).toString("hex");
  const resources = ["--resources", file("resources.yaml", "queues: {jobs: {}}")];
  const start = async (name, flags) => {
    mkdirSync(join(folder, name));
    const server = await startNixie(join(folder, name), [...resources, ...flags]);
    return { queue: new Queue(server, "jobs", "jobs"), rates: [] };
  };
  const servers = [
    await start("plain", []),
    await start("signed", ["--keys", file("keys.yaml", `- {id: bench, secret: "${secret}", role: operator}`)]),
    await start("encrypted", ["--encryption-key-file", file("key", randomBytes(32).toString("hex"))]),
  ];
  const options = { messages: sized(10_000), seconds: quick ? 0 : 0.8, secret };
  await repeat(quick ? 1 : 7, async () => {
    for (const { queue, rates } of servers) rates.push(await queue.server.awake(() => cycleRate(queue, options)));
  });
  const [plain, signed, encrypted] = servers.map(({ rates }) => median(rates));
  const againstPlain = (value) => ({ value, unit: "cycles/s", ratio: value / plain, than: "a plain server's" });
  yield { name: "Batches of ten, with `--keys`", ...againstPlain(signed), times: 0.85 };
  yield { name: "Batches of ten, encrypted", ...againstPlain(encrypted), times: 0.9 };
}

// PostgreSQL's own user must be able to reach its folder, which rules out most checkouts.
async function* withNodes(count, measure) {
  const postgres = await Postgres.create("/var/tmp");
  try {
    const nodes = await repeat(count, () => startNode(postgres.url));
    const owners = "SELECT count(DISTINCT owner) || ' ' || count(owner) FROM nixie_shards";
    await until("the shards are shared", async () => (await postgres.sql(owners)) === `${count} 16`);
    await sleep(1000);
    const queue = await nodes[0].createQueue("jobs");
    const port = nodes.map((node) => node.port).join();
    yield* measure({ postgres, nodes, queue, port });
  } finally {
    await postgres.crash();
  }
}

function cluster(count, name, atLeast) {
  return ({ sized, quick }) =>
    withNodes(count, async function* ({ postgres, nodes, queue, port }) {
      const messages = sized(100_000);
      const rounds = quick ? 1 : 3;
      const logged = async () => Number(await postgres.sql("SELECT pg_current_wal_lsn() - '0/0'"));
      const spent = () => nodes.reduce((sum, node) => sum + node.cpuSeconds(), 0);
      const before = { log: await logged(), nodes: spent(), database: cpuSeconds(postgres.child.pid) };
      const rates = await repeat(rounds, () => cycleRate(queue, { messages, port }));
      const each = (amount) => amount / (rounds * messages);
      yield { name, value: median(rates), unit: "cycles/s", atLeast };
      yield { name: `${name}: nodes' CPU`, value: each(1e6 * (spent() - before.nodes)), unit: "µs/cycle" };
      const database = cpuSeconds(postgres.child.pid) - before.database;
      yield { name: `${name}: database's CPU`, value: each(1e6 * database), unit: "µs/cycle" };
      yield { name: `${name}: database's log`, value: each((await logged()) - before.log), unit: "bytes/cycle" };
    });
}

function takeover() {
  return withNodes(3, async function* ({ nodes: [survivor, doomed] }) {
    // A listing needs every shard.
    const serves = () => survivor.call("ListQueues", {}).then(Boolean, () => false);
    const start = performance.now();
    await doomed.child.kill();
    await until("every shard is served", serves);
    yield {
      name: "Service back after a node's death",
      value: (performance.now() - start) / 1000,
      unit: "s",
      atMost: 10,
    };
  });
}

function steady({ sized }) {
  return withNodes(1, async function* ({ postgres, queue }) {
    const start = performance.now();
    for (const minutes of [2, 10]) {
      while (performance.now() < start + sized(minutes * 60_000)) await cycleRate(queue, { messages: sized(20_000) });
      const value = (await postgres.sql("SELECT pg_total_relation_size('nixie_records')")) / 2 ** 20;
      yield { name: `Steady load on PostgreSQL: table after ${minutes} min`, value, unit: "MiB" };
    }
  });
}

export const deploymentCells = {
  guarded,
  node: cluster(1, "One node on PostgreSQL", 15_000),
  nodes: cluster(3, "Three nodes on PostgreSQL", 10_000),
  takeover,
  steady,
};
