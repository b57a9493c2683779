// A server, a home folder and the means to run `dlq` against them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { ACCOUNT, Child, programPath, REGION, scratchFolder } from "../support/processes.mjs";
import { startServer } from "../support/server.mjs";
import { startProxy } from "./proxy.mjs";

export const FAST = ["--rate", "100000"];
export const arnOf = (name) => `arn:aws:sqs:${REGION}:${ACCOUNT}:${name}`;
export const range = (count, make = (i) => i) => Array.from({ length: count }, (_, i) => make(i));
export const jsonLines = (text) => text.split("\n").filter(Boolean).map(JSON.parse);
export const text = (value) => ({ DataType: "String", StringValue: value });

/** Bodies `{"n":0}`, `{"n":1}` and so on. */
export const numbered = (count) => range(count, (n) => ({ MessageBody: JSON.stringify({ n }) }));

/** The same for a FIFO queue, dealt into groups g0, g1 and so on. */
export const grouped = (count, groups) =>
  numbered(count).map((one, n) => ({ ...one, MessageGroupId: `g${n % groups}`, MessageDeduplicationId: `d${n}` }));

/** The `n` of each message, by group. */
export function byGroup(messages) {
  const groups = {};
  for (const one of messages) (groups[one.Attributes.MessageGroupId] ??= []).push(JSON.parse(one.Body).n);
  return groups;
}

/** The closing balance of a run, which must add up. */
export function balance({ stderr }) {
  const line = /^seen (\d+) = (?:redriven|restored) (\d+) \+ drained (\d+) \+ kept (\d+) \+ failed (\d+)$/m.exec(
    stderr,
  );
  assert.ok(line, stderr);
  const [seen, redriven, drained, kept, failed] = line.slice(1).map(Number);
  assert.equal(seen, redriven + drained + kept + failed, stderr);
  return { seen, redriven, drained, kept, failed };
}

class Scene {
  program = programPath("dlq");
  home = scratchFolder();
  journals = path.join(this.home, ".local/state/dlq");

  constructor(server, proxy) {
    this.server = server;
    this.proxy = proxy;
  }

  /** Starts `dlq`, in the home folder, with the proxy as its endpoint. */
  start(args, { env, input, program = this.program } = {}) {
    const settings = { HOME: this.home, AWS_ENDPOINT_URL: this.proxy.url, ...env };
    return new Child(program, args, { env: settings, cwd: this.home, input, timeoutMs: 90_000 });
  }

  /** Runs `dlq`, which must exit with `code`. */
  async dlq(args, { code = 0, ...options } = {}) {
    const result = await this.start(args, options).exited;
    assert.equal(result.signal ?? result.code, code, `dlq ${args.join(" ")}\n${result.stderr}`);
    return result;
  }

  /** The parsed output of `dlq --json`. */
  async json(args, options) {
    return JSON.parse((await this.dlq([...args, "--json"], options)).stdout);
  }

  write(name, content) {
    writeFileSync(path.join(this.home, name), content);
    return name;
  }

  read(name) {
    return readFileSync(path.resolve(this.home, name), "utf8");
  }

  journalFiles() {
    return readdirSync(this.journals).map((name) => path.join(this.journals, name));
  }

  /** Creates a queue, which dead-letters to `dlq` after one receive if that is given. */
  async queue(name, dlq, attributes = {}) {
    const Attributes = { ...(name.endsWith(".fifo") && { FifoQueue: "true" }), ...attributes };
    if (dlq) Attributes.RedrivePolicy = JSON.stringify({ deadLetterTargetArn: arnOf(dlq), maxReceiveCount: 1 });
    await this.server.sqs.createQueue({ QueueName: name, Attributes });
  }

  /** Creates `dlq` and its sources. */
  async queues(dlq, ...sources) {
    await this.queue(dlq);
    for (const source of sources) await this.queue(source, dlq);
  }

  async send(queue, messages) {
    const size = messages.some((one) => one.MessageBody.length > 100_000) ? 1 : 10;
    for (let start = 0; start < messages.length; start += size) {
      const Entries = messages.slice(start, start + size).map((one, i) => ({ Id: `${i}`, ...one }));
      const reply = await this.server.sqs.sendMessageBatch({ QueueUrl: queue, Entries });
      assert.deepEqual(reply.Failed ?? [], []);
    }
  }

  /** Fails every message of the queue once, which dead-letters it. Returns how many there were. */
  async failAll(queue) {
    for (let count = 0; ;) {
      const request = { QueueUrl: queue, MaxNumberOfMessages: 10, VisibilityTimeout: 0 };
      const { Messages = [] } = await this.server.sqs.receiveMessage(request);
      count += Messages.length;
      if (Messages.length === 0 && (await this.depth(queue)).visible === 0) return count;
    }
  }

  async kill(queue, messages) {
    await this.send(queue, messages);
    await this.failAll(queue);
  }

  /** The usual start: `orders` and `orders-dlq`, with these dead letters; FIFO queues if they have groups. */
  async incident(messages) {
    const suffix = messages[0]?.MessageGroupId ? ".fifo" : "";
    await this.queues(`orders-dlq${suffix}`, `orders${suffix}`);
    await this.kill(`orders${suffix}`, messages);
  }

  async depth(queue) {
    const { Attributes } = await this.server.sqs.getQueueAttributes({ QueueUrl: queue, AttributeNames: ["All"] });
    return {
      visible: Number(Attributes.ApproximateNumberOfMessages),
      hidden: Number(Attributes.ApproximateNumberOfMessagesNotVisible),
    };
  }

  /** All of a queue's messages, undisturbed. */
  async peek(queue) {
    const messages = [];
    let NextToken;
    do {
      const page = await this.server.action("ListMessages", { QueueUrl: queue, MaxResults: 1000, NextToken });
      messages.push(...(page.Messages ?? []));
      NextToken = page.NextToken;
    } while (NextToken);
    return messages;
  }

  /** The `n` of each of a queue's messages, in rising order. */
  async numbers(queue) {
    return (await this.peek(queue)).map((one) => JSON.parse(one.Body).n).sort((a, b) => a - b);
  }
}

/** Unless `nixie` is set, the proxy hides that the server is more than SQS. */
export async function startScene(t, { nixie = false, durable = false, args } = {}) {
  const server = await startServer(t, { durable, args });
  return new Scene(server, await startProxy(t, server.url, { nixie }));
}
