// Runs a command with NIXIE_TEST_POSTGRES naming a new PostgreSQL server. The end-to-end tests then use clusters.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Postgres } from "./postgres.mjs";

const postgres = await Postgres.create();
const [program, ...args] = process.argv.slice(2);
const env = { ...process.env, NIXIE_TEST_POSTGRES: postgres.url };
const [code] = await once(spawn(program, args, { env, stdio: "inherit" }), "exit");
await postgres.crash();
process.exitCode = code ?? 1;
