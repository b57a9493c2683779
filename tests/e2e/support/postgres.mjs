// Debian's PostgreSQL, on loopback, in a folder of its own.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { chmodSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { reservePort } from "./ports.mjs";
import { Child, run } from "./processes.mjs";
import { eventually } from "./wait.mjs";

const INSTALLED = "/usr/lib/postgresql";
const tool = (name) => path.join(INSTALLED, `${Math.max(...readdirSync(INSTALLED))}`, "bin", name);

// PostgreSQL will not run as root. A change of user drops the signal that ends a child with its parent.
const AS_OWNER =
  process.getuid() === 0 ? ["--reuid=postgres", "--regid=postgres", "--clear-groups", "--pdeathsig=KILL"] : [];
const asOwner = (name, args) => new Child("setpriv", [...AS_OWNER, tool(name), ...args], { cwd: "/" });

async function succeed(exited) {
  const { code, stdout, stderr } = await exited;
  assert.equal(code, 0, stderr);
  return stdout.trim();
}

export const sql = (url, text) => succeed(run(tool("psql"), ["-XqAt", "-v", "ON_ERROR_STOP=1", "-c", text, url]));

/** The URL of a new, empty schema in a database. */
export async function newSchema(url) {
  const name = `s${randomBytes(8).toString("hex")}`;
  await sql(url, `CREATE SCHEMA ${name}`);
  return `${url}?options=-csearch_path%3D${name}`;
}

export const urlOf = (...ports) => `postgresql://nixie@${ports.map((port) => `127.0.0.1:${port}`).join()}/postgres`;

export class Postgres {
  static async create(parent = tmpdir()) {
    const postgres = await new Postgres(parent).#choosePort();
    await succeed(asOwner("initdb", ["-N", "-U", "nixie", "-A", "trust", "--no-locale", postgres.folder]).exited);
    return postgres.start();
  }

  constructor(parent) {
    const top = mkdtempSync(path.join(parent, "nixie-postgres-"));
    chmodSync(top, 0o1777);
    process.on("exit", () => rmSync(top, { recursive: true, force: true, maxRetries: 5 }));
    this.folder = path.join(top, "data");
  }

  async #choosePort() {
    this.port = await reservePort();
    this.url = urlOf(this.port);
    return this;
  }

  async start() {
    const settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "max_connections=300"];
    const args = ["-D", this.folder, "-p", `${this.port}`, ...settings.flatMap((setting) => ["-c", setting])];
    this.child = asOwner("postgres", args);
    await this.child.waitForOutput(/ready to accept/, "stderr");
    return this;
  }

  /** As a crash: it writes nothing more. */
  crash() {
    return this.child.signal("SIGQUIT");
  }

  sql(text) {
    return sql(this.url, text);
  }

  async set(name, value) {
    await this.sql(`ALTER SYSTEM SET ${name} = '${value}'`);
    await this.sql("SELECT pg_reload_conf()");
    await eventually(async () => assert.equal(await this.sql(`SHOW ${name}`), value));
  }

  /** A copy as of now, not yet started. A `standby` follows this server. */
  async copy({ standby = false } = {}) {
    const copy = await new Postgres(tmpdir()).#choosePort();
    const args = ["-d", this.url, "-D", copy.folder, "-c", "fast", "-N", ...(standby ? ["-R"] : [])];
    await succeed(asOwner("pg_basebackup", args).exited);
    return copy;
  }
}

/** A server that stops when the test `t` ends. */
export async function startPostgres(t) {
  const postgres = await Postgres.create();
  t.after(() => postgres.crash());
  return postgres;
}
