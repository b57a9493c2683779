// Nodes over one database, with links that a test can cut.
import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import { request } from "../support/http.mjs";
import { Server, balanced } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";

/** A TCP relay on loopback to `port()`. While it is `cut`, it swallows everything, as a broken network does. */
export async function startRelay(t, port) {
  const sockets = new Set();
  const relay = {
    cut: false,
    heard: [],
    mend() {
      relay.cut = false;
      for (const socket of sockets) socket.destroy();
    },
  };
  const pipe = (from, to) => {
    sockets.add(from.setNoDelay());
    from.on("error", () => {});
    from.on("data", (data) => relay.cut || (to.write(data), relay.recording && relay.heard.push(data)));
    from.on("close", () => relay.cut || (sockets.delete(from), to.destroy()));
  };
  const server = net.createServer((near) => {
    const far = net.connect(port(), "127.0.0.1");
    pipe(near, far);
    pipe(far, near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => (server.close(), relay.mend()));
  return Object.assign(relay, { port: server.address().port });
}

/** Stands in for a `Server`, taking its nodes in turn as a load balancer would. */
export class Cluster {
  nodes = [];
  #turn = 0;

  /** Each of `options` is a node's. They all start at once. */
  static async start(t, ...options) {
    const cluster = new Cluster();
    await Promise.all(options.map((each) => cluster.add(t, new Server({ protocol: "bulk", ...each }))));
    await balanced(cluster.nodes);
    return cluster;
  }

  static three(t, options) {
    return Cluster.start(t, options, options, options);
  }

  async add(t, node) {
    t.after(() => node.child.signal("SIGKILL").then(() => node.sqs?.destroy()));
    this.nodes.push(await node.start());
    return node;
  }

  remove(node) {
    this.nodes = this.nodes.filter((other) => other !== node);
    return node;
  }

  get #next() {
    return this.nodes[this.#turn++ % this.nodes.length];
  }

  get url() {
    return this.#next.url;
  }

  get sqs() {
    return this.#next.sqs;
  }

  action(name, input) {
    return this.#next.action(name, input);
  }

  /** A node's metrics have only its own queues. While a shard changes hands, none has them. */
  ownerOf(name) {
    return eventually(async () => {
      const pages = await Promise.all(this.nodes.map(({ url }) => request(`${url}/metrics`)));
      const owner = this.nodes[pages.findIndex(({ text }) => text.includes(`nixie_queue_messages{queue="${name}"`))];
      return owner ?? assert.fail(`no node has ${name}`);
    });
  }
}
