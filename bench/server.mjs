import { once } from "node:events";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

import { Child, cores, cpuSeconds, program } from "./processes.mjs";
import { inParallel } from "./rounds.mjs";

// A running SQS server, and the few calls with which a cell sets up and checks its queues.
export class Server {
  // For one run of the generator.
  limitSeconds = 300;
  #agent = new Agent({ keepAlive: true });
  #queueUrls = new Set();

  static async start(command, args, core = cores.server) {
    const server = new Server();
    const child = (server.child = new Child(core, command, args));
    const ended = child.failure();
    while (!(server.port = child.stdout.match(/127\.0\.0\.1:([1-9]\d*)\s/)?.[1])) {
      const outcome = await Promise.race([once(child.process.stdout, "data"), ended]);
      if (outcome instanceof Error) throw outcome;
    }
    return server;
  }

  async #post(action, headers, body) {
    const signal = AbortSignal.timeout(60_000);
    const call = request({ host: "127.0.0.1", port: this.port, method: "POST", headers, agent: this.#agent, signal });
    const [reply] = await once(call.end(body), "response");
    const content = await text(reply);
    if (reply.statusCode !== 200) throw new Error(`${action} failed with status ${reply.statusCode}: ${content}`);
    return content;
  }

  async call(action, input, service = "AmazonSQS") {
    const headers = { "content-type": "application/x-amz-json-1.0", "x-amz-target": `${service}.${action}` };
    return JSON.parse((await this.#post(action, headers, JSON.stringify(input))) || "{}");
  }

  callSns(Action, parameters) {
    const form = new URLSearchParams({ Action, Version: "2010-03-31", ...parameters });
    return this.#post(Action, { "content-type": "application/x-www-form-urlencoded" }, form.toString());
  }

  // Lets a paused server run for the length of `action`.
  async awake(action) {
    this.child.resume();
    try {
      return await action();
    } finally {
      this.#agent.destroy();
      this.child.pause();
    }
  }

  cpuSeconds() {
    return cpuSeconds(this.child.process.pid);
  }

  // Waits until the store's background work is over, which would make a quiet server look slower than it is.
  async settled() {
    await until("the server is idle", async () => {
      const before = this.cpuSeconds();
      await sleep(300);
      return this.cpuSeconds() === before;
    });
  }

  // Runs nixie-load and gives its figures. A probe ends early when `stop` settles.
  async load(command, options, stop) {
    const flags = Object.entries({ port: this.port, ...options }).map(([name, value]) => `--${name}=${value}`);
    const child = new Child(cores.client, program("nixie-load"), [command, ...flags], {
      limitSeconds: this.limitSeconds,
    });
    if (stop) Promise.allSettled([stop]).then(() => child.process.stdin.destroy());
    await child.succeeded();
    return JSON.parse(child.stdout);
  }

  async createTopic(Name) {
    return (await this.callSns("CreateTopic", { Name })).match(/<TopicArn>(.*?)</)[1];
  }

  async createQueue(name, attributes = {}) {
    const fifo = name.endsWith(".fifo") ? { FifoQueue: "true" } : {};
    const { QueueUrl } = await this.call("CreateQueue", { QueueName: name, Attributes: { ...fifo, ...attributes } });
    this.#queueUrls.add(QueueUrl);
    return new Queue(this, name, QueueUrl);
  }

  // Their names are `prefix` and 0, 1, 2 and so on. Gives them as one, for the generator's --queues.
  async createQueues(prefix, count) {
    await inParallel(count, (index) => this.createQueue(prefix + index));
    return new Queue(this, prefix, (await this.createQueue(`${prefix}0`)).url.slice(0, -1));
  }

  async deleteQueues() {
    const urls = [...this.#queueUrls];
    this.#queueUrls.clear();
    await inParallel(urls.length, (index) => this.call("DeleteQueue", { QueueUrl: urls[index] }));
  }

  // A source queue whose messages die after one receive, and its DLQ.
  async createPair(name) {
    const dlq = await this.createQueue(`${name}-dlq`);
    const policy = { deadLetterTargetArn: (await dlq.attributes()).QueueArn, maxReceiveCount: 1 };
    return { source: await this.createQueue(name, { RedrivePolicy: JSON.stringify(policy) }), dlq };
  }

  // Such a pair with `messages` real dead letters, and the generator's figures for their deaths.
  async createDeadLetters(messages, name = "orders") {
    const { source, dlq } = await this.createPair(name);
    await source.load("send", { messages });
    const deaths = await source.load("fail", { messages });
    await until("all are dead-lettered", async () => (await dlq.depth()) === messages);
    return { source, dlq, deaths };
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

  load(command, options, stop) {
    return this.server.load(command, { "queue-url": this.url, ...options }, stop);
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

const listen = ["--listen", "127.0.0.1:0"];

export function startNixie(folder, flags = []) {
  return Server.start(program("nixie"), [...listen, "--data", join(folder, "data"), ...flags]);
}

export function startEphemeralNixie() {
  return Server.start(program("nixie"), [...listen, "--ephemeral"]);
}

// A node of a cluster, which shares both cores with the others, the database and the generator.
export function startNode(url) {
  return Server.start(program("nixie"), [...listen, "--store", url], cores.both);
}
