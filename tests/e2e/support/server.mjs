// A `nixie` process on a free loopback port.
import assert from "node:assert/strict";
import { test } from "node:test";
import { SQS_CLIENTS } from "./clients.mjs";
import { jsonCall, request } from "./http.mjs";
import { reservePort } from "./ports.mjs";
import { newSchema } from "./postgres.mjs";
import { Child, programPath, scratchFolder } from "./processes.mjs";
import { eventually } from "./wait.mjs";

export const LISTENING = /^nixie (\S+) listening on (https?:\/\/\S+)\ndata: (.*)\n/m;

// For clusters, where a test that uses a data folder again means the same data.
const schemaOfFolder = new Map();

export class Server {
  /** Like `http://127.0.0.1:40123`. It stays the same through restarts. */
  url;
  /** An SDK client for this server. */
  sqs;
  /** The data folder, unless the server is ephemeral. */
  dataDir;
  /** The current process. */
  child;
  /** The key of SQS_CLIENTS that `sqs` is made by. */
  protocol;
  /** The other nodes, when NIXIE_TEST_POSTGRES makes each test's server a cluster. */
  #others = [];
  #clustered;
  #args;
  #launcher;
  #env;
  #lifeMs;

  /**
   * The server is `--ephemeral` unless `durable` (a new data folder) or `dataDir` is given.
   * With `store`, the URL of a database, it is one node of a cluster.
   * `launcher` is a command that ends by executing its arguments. Each process is killed after `lifeMs`.
   */
  constructor(options = {}) {
    const { durable, dataDir = durable ? scratchFolder() : undefined, args = [], env } = options;
    this.dataDir = dataDir;
    this.protocol = options.protocol ?? "json";
    this.#launcher = options.launcher ?? [];
    this.#clustered = !options.store && process.env.NIXIE_TEST_POSTGRES;
    const embedded = dataDir ? ["--data", dataDir] : ["--ephemeral"];
    const storage = options.store ? ["--store", options.store] : this.#clustered ? ["--test-controls"] : embedded;
    this.#args = [...storage, ...args];
    this.#env = env;
    this.#lifeMs = options.lifeMs ?? 300_000;
  }

  /** Of each node. */
  get urls() {
    return [this, ...this.#others].map((node) => node.url);
  }

  get port() {
    return this.url ? Number(new URL(this.url).port) : 0;
  }

  async start() {
    if (this.#clustered && this.#others.length === 0) {
      const store = schemaOfFolder.get(this.dataDir) ?? (await newSchema(this.#clustered));
      if (this.dataDir) schemaOfFolder.set(this.dataDir, store);
      this.#others = [1, 2].map(() => new Server({ store, args: this.#args, env: this.#env }));
      this.#args = ["--store", store, ...this.#args];
    }
    await Promise.all([this.#startProcess(), ...this.#others.map((node) => node.start())]);
    if (this.#clustered) await balanced([this, ...this.#others]);
    return this;
  }

  async #startProcess() {
    const listen = ["--listen", `127.0.0.1:${this.port || (await reservePort())}`];
    const [program, ...args] = [...this.#launcher, programPath("nixie"), ...listen, ...this.#args];
    this.child = new Child(program, args, { env: this.#env, timeoutMs: this.#lifeMs });
    this.url = (await this.child.waitForOutput(LISTENING))[2];
    this.sqs = SQS_CLIENTS[this.protocol](this.url);
  }

  /** SIGTERM, after which the server must exit with 0. */
  async stop() {
    const { code, signal, stderr } = await this.child.signal("SIGTERM");
    await Promise.all(this.#others.map((node) => node.stop()));
    this.sqs.destroy();
    assert.equal(signal ?? code, 0, `nixie ended with ${signal ?? code}:\n${stderr}`);
  }

  /** kill -9. Fails if the server had crashed by itself. */
  async kill() {
    const killing = [this.child.signal("SIGKILL"), ...this.#others.map((node) => node.kill())];
    const [{ code, signal, stderr }] = await Promise.all(killing);
    this.sqs?.destroy();
    assert.ok(signal === "SIGKILL" || code === 0, `nixie ended with ${signal ?? code}:\n${stderr}`);
  }

  /** kill -9, or SIGTERM if `clean`, then a start on the same port and folder. `sqs` is a new client afterwards. */
  async restart({ clean = false } = {}) {
    await (clean ? this.stop() : this.kill());
    await this.start();
  }

  /** Waits until any of its processes has logged `pattern`. */
  logs(pattern) {
    return eventually(() => assert.match([this, ...this.#others].map(({ child }) => child.stderr).join(""), pattern));
  }

  /** Moves an ephemeral server's clock forward. */
  async advance(seconds) {
    const reply = await request(`${this.url}/_nixie/clock`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ advance_seconds: seconds }),
    });
    assert.equal(reply.status, 200, reply.text);
  }

  /** The reply to one of Nixie's own actions, which must succeed. */
  async action(name, input) {
    const reply = await jsonCall(this.url, `Nixie.${name}`, input);
    assert.equal(reply.status, 200, reply.text);
    return reply.json;
  }
}

/** Waits until each of `nodes` sees the shards spread evenly over just those. One that refuses `call` is passed over. */
export function balanced(nodes, call = jsonCall) {
  const check = async ({ url }) => {
    const { status, json } = await call(url, "Nixie.DescribeCluster");
    if (status === 403) return;
    const shares = json.Nodes.map((node) => node.Shards.length);
    assert.equal(shares.length, nodes.length);
    assert.equal(
      shares.reduce((sum, share) => sum + share),
      json.Shards,
    );
    assert.ok(Math.max(...shares) - Math.min(...shares) <= 1, `${shares}`);
  };
  return eventually(() => Promise.all(nodes.map(check)), { intervalMs: 50 });
}

/** Starts a server that is killed when the test `t` ends. The options are those of `Server`. */
export function startServer(t, options) {
  const server = new Server(options);
  t.after(() => server.kill());
  return server.start();
}

/** `serverTest(name, [options], body)` declares a test whose `body(server, t)` gets a server of its own. */
export function serverTest(name, ...rest) {
  const [body, options] = rest.reverse();
  test(name, async (t) => body(await startServer(t, options), t));
}

/** Declares a `serverTest` twice: the SDK speaks JSON in one and Query in the other. */
export function sqsTest(name, ...rest) {
  const [body, options] = rest.reverse();
  for (const protocol of ["json", "query"]) serverTest(`${name} (${protocol})`, { ...options, protocol }, body);
}
