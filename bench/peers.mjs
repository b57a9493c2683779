// The servers that Nixie is measured against. Each is started and warmed up once, and is paused between its turns.
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { cores, root } from "./processes.mjs";
import { Server } from "./server.mjs";

const file = (name) => join(import.meta.dirname, "peers", name);

const startFauxqs = (...args) =>
  Server.start(process.execPath, ["--max-semi-space-size=64", file("fauxqs.mjs"), ...args]);

const startElasticMq = () =>
  Server.start("java", [
    ...["-Xms3g", "-Xmx3g", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Djava.net.preferIPv4Stack=true"],
    `-Dconfig.file=${file("elasticmq.conf")}`,
    `-Dlogback.configurationFile=${file("logback.xml")}`,
    ...["-cp", readFileSync(join(root, "build/elasticmq.classpath"), "utf8"), "org.elasticmq.server.Main"],
  ]);

const kinds = {
  fauxqs: { column: "fauxqs", warmSeconds: 4, start: () => startFauxqs() },
  "fauxqs-sqlite": { column: "fauxqs", warmSeconds: 4, start: (folder) => startFauxqs(join(folder, "sqlite")) },
  elasticmq: { column: "ElasticMQ", warmSeconds: 50, speaksQuery: true, start: startElasticMq },
};

export const peerNames = Object.keys(kinds);
export const peerColumns = [...new Set(Object.values(kinds).map(({ column }) => column))];
export const columnOf = (name) => kinds[name].column;

// Its compiler sees every kind of call before any is timed.
async function warmUp(server, seconds, speaksQuery) {
  const loads = (speaksQuery ? [false, true] : [false]).flatMap((query) => [
    ["warm", { query, batch: 1 }],
    ["warm", { query, batch: 10 }],
    ["warm.fifo", { query, groups: 50, attributes: 2 }],
  ]);
  const end = performance.now() + 1000 * seconds;
  for (let round = 0; round < loads.length || performance.now() < end; round++) {
    const [name, options] = loads[round % loads.length];
    await (await server.createQueue(name)).load("cycle", { ...options, messages: 500, seconds: 0.4 });
  }
  await server.deleteQueues();
}

export class Peers {
  #running = new Map();

  constructor({ names, folder, quick }) {
    Object.assign(this, { names, folder, quick });
  }

  get children() {
    return [...this.#running.values()].map(({ child }) => child);
  }

  async get(name) {
    if (!this.#running.has(name)) {
      const { start, warmSeconds, speaksQuery } = kinds[name];
      const server = await start(this.folder);
      server.limitSeconds = 30;
      // On one core, the JVM's compiler needs minutes.
      server.child.moveTo(cores.both);
      await server.awake(() => warmUp(server, this.quick ? 0 : warmSeconds, speaksQuery));
      server.child.moveTo(cores.server);
      this.#running.set(name, server);
    }
    return this.#running.get(name);
  }

  // Empties a peer after a cell. One that cannot even do that is started afresh for the next.
  async reset(name) {
    const server = this.#running.get(name);
    try {
      await server?.awake(() => server.deleteQueues());
    } catch {
      this.#running.delete(name);
      await server.child.kill();
    }
  }
}
