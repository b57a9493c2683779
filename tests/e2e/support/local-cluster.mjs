// `./dev cluster`: a throwaway PostgreSQL and three nodes on it, until Ctrl-C. Its arguments go to each node.
import { once } from "node:events";
import { Postgres } from "./postgres.mjs";
import { Child, programPath } from "./processes.mjs";

const interrupted = Promise.race(["SIGINT", "SIGTERM"].map((signal) => once(process, signal)));
const postgres = await Postgres.create();
const nodes = [4566, 4567, 4568].map((port) => {
  const flags = ["--listen", `127.0.0.1:${port}`, "--store", postgres.url];
  return new Child(programPath("nixie"), [...flags, ...process.argv.slice(2)]);
});
try {
  console.log(`database  ${postgres.url}`);
  for (const node of nodes) console.log(`node      ${(await node.waitForOutput(/http\S+/))[0]}  pid ${node.pid}`);
  console.log("\nAny node takes any request. Kill one to watch the others take over. Ctrl-C deletes everything.");
  await interrupted;
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
await Promise.all(nodes.map((node) => node.signal("SIGKILL")));
await postgres.crash();
