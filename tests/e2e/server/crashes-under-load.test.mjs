import { crashDuring, crashWhen } from "../support/crashes.mjs";
import { bulkFlow, everyFlow } from "../support/flows.mjs";
import { fifoLoad, standardLoad } from "../support/loads.mjs";
import { Random } from "../support/random.mjs";
import { serverTest } from "../support/server.mjs";

const CRASHES = Number(process.env.NIXIE_TEST_CRASHES ?? 8);
const DURABLE = { durable: true, protocol: "bulk" };

for (const [name, load] of [
  ["standard: every acknowledged send, delete, lease, count and move survives kill -9", standardLoad],
  ["FIFO: through kill -9, groups keep their order and resends are stored once", fifoLoad],
]) {
  serverTest(name, DURABLE, async (server) => {
    const random = new Random(name);
    const { workers, verify } = await load(server);
    for (let crash = 0; crash < CRASHES; crash++) await crashDuring(server, random.between(50, 250), workers);
    await verify();
  });
}

serverTest(
  "mixed: through kill -9, each acknowledged message of every kind arrives once",
  { ...DURABLE, args: ["--functions"] },
  async (server) => {
    const random = new Random("mixed");
    const loads = [await standardLoad(server), ...(await everyFlow(server))];
    const workers = loads.flatMap((load) => load.workers);
    const bulk = await bulkFlow(server);
    for (let crash = 0; crash < CRASHES; crash++) {
      if (crash % 8 === 0) {
        // From 64 MiB on, the server has written over the start of its journal.
        const goal = bulk.sent() + random.between(65, 100) * 4;
        await crashWhen(server, () => bulk.sent() >= goal, [...workers, ...bulk.workers]);
      } else {
        await crashDuring(server, random.between(30, 600), workers);
      }
    }
    await Promise.all([...loads, bulk].map((load) => load.verify()));
  },
);
