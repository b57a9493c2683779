import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { Child, cores, cpuSeconds, program } from "./processes.mjs";

// A running SQS server, and the few calls with which a cell sets up and checks its queues.
class Server {
  static async start(command, args, core = cores.server) {
    const server = new Server();
    const child = (server.child = new Child(core, command, args));
    const ended = child.failure();
    while (!child.stdout.includes("\n")) {
      const outcome = await Promise.race([once(child.process.stdout, "data"), ended]);
      if (outcome instanceof Error) throw outcome;
    }
    server.port = child.stdout.match(/listening on http:\/\/127\.0\.0\.1:(\d+)/)[1];
    return server;
  }

  async call(action, request, service = "AmazonSQS") {
    const reply = await fetch(`http://127.0.0.1:${this.port}/`, {
      method: "POST",
      headers: { "content-type": "application/x-amz-json-1.0", "x-amz-target": `${service}.${action}` },
      body: JSON.stringify(request),
    });
    if (!reply.ok) throw new Error(`${action} failed: ${await reply.text()}`);
    return reply.json();
  }

  cpuSeconds() {
    return cpuSeconds(this.child.process.pid);
  }

  // Waits until the store's background work is over, which would make a quiet server look slower than it is.
  async settled() {
    await until("the server is idle", async () => {
      const before = this.cpuSeconds();
      await sleep(500);
      return this.cpuSeconds() === before;
    });
  }

  async createQueue(name, attributes = {}) {
    const { QueueUrl } = await this.call("CreateQueue", { QueueName: name, Attributes: attributes });
    return new Queue(this, name, QueueUrl);
  }

  // A source queue, and its DLQ with `messages` real dead letters in it.
  async createDeadLetters(messages) {
    const dlq = await this.createQueue("orders-dlq");
    const policy = { deadLetterTargetArn: (await dlq.attributes()).QueueArn, maxReceiveCount: 1 };
    const source = await this.createQueue("orders", { RedrivePolicy: JSON.stringify(policy) });
    if (messages > 0) {
      await source.load("send", { messages });
      await source.load("fail", { messages });
    }
    await until("all are dead-lettered", async () => {
      await this.call("ReceiveMessage", { QueueUrl: source.url, MaxNumberOfMessages: 10 });
      return (await dlq.depth()) === messages;
    });
    return { source, dlq };
  }
}

export class Queue {
  constructor(server, name, url) {
    Object.assign(this, { server, name, url });
  }

  async attributes() {
    return (await this.server.call("GetQueueAttributes", { QueueUrl: this.url, AttributeNames: ["All"] })).Attributes;
  }

  async depth() {
    const attributes = await this.attributes();
    return Number(attributes.ApproximateNumberOfMessages) + Number(attributes.ApproximateNumberOfMessagesNotVisible);
  }

  async expectDepth(expected) {
    const depth = await this.depth();
    if (depth !== expected) throw new Error(`${this.name} holds ${depth} messages, not ${expected}`);
  }

  // Runs nixie-load and gives its figures. A probe ends early when `stop` settles.
  async load(command, options, stop) {
    const flags = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
    const address = ["--port", this.ports ?? this.server.port, "--queue-url", this.url];
    const child = new Child(cores.client, program("nixie-load"), [command, ...address, ...flags]);
    if (stop) Promise.allSettled([stop]).then(() => child.process.stdin.destroy());
    await child.succeeded();
    return JSON.parse(child.stdout);
  }

  // Consumes and checks every message, and that no other is left.
  async consumeAll(options) {
    const figures = await this.load("consume", options);
    await this.expectDepth(0);
    return figures;
  }
}

export async function until(what, holds) {
  const deadline = performance.now() + 120_000;
  while (!(await holds())) {
    if (performance.now() > deadline) throw new Error(`gave up waiting until ${what}`);
    await sleep(10);
  }
}

export function startNixie(folder, flags = []) {
  return Server.start(program("nixie"), ["--listen", "127.0.0.1:0", "--data", join(folder, "data"), ...flags]);
}

// A node of a cluster, which shares both cores with the others, the database and the generator.
export function startNode(url) {
  return Server.start(program("nixie"), ["--listen", "127.0.0.1:0", "--store", url], `${cores.server},${cores.client}`);
}

export function startFauxqs() {
  return Server.start(process.execPath, [join(import.meta.dirname, "fauxqs.mjs")]);
}
