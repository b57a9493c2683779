import { crashDuring } from "../support/crashes.mjs";
import { fifoLoad, standardLoad } from "../support/loads.mjs";
import { Random } from "../support/random.mjs";
import { serverTest } from "../support/server.mjs";

const CRASHES = Number(process.env.NIXIE_TEST_CRASHES ?? 8);

for (const [name, load] of [
  ["standard: every acknowledged send, delete, lease, count and move survives kill -9", standardLoad],
  ["FIFO: through kill -9, groups keep their order and resends are stored once", fifoLoad],
]) {
  serverTest(name, { durable: true, protocol: "bulk" }, async (server) => {
    const random = new Random(name);
    const { workers, verify } = await load(server);
    for (let crash = 0; crash < CRASHES; crash++) await crashDuring(server, random.between(50, 250), workers);
    await verify();
  });
}
