import { open } from "node:fs/promises";
import { join } from "node:path";

import { startDelayProxy } from "./delay-proxy.mjs";
import { Child, cores, program } from "./processes.mjs";
import { startNixie } from "./server.mjs";

const fullSpeed = ["--rate", "1000000"];
const badMode = '.body.mode == "bad"';

// Runs dlq to its end, with dummy keys and its journal in `folder`.
async function runDlq(folder, port, args, stdout) {
  const env = {
    HOME: folder,
    AWS_ACCESS_KEY_ID: "test",
    AWS_SECRET_ACCESS_KEY: "test",
    AWS_REGION: "us-east-1",
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_ENDPOINT_URL: `http://127.0.0.1:${port}`,
  };
  const child = new Child(cores.client, program("dlq"), args, { env, cwd: folder, stdout });
  const watch = setInterval(() => child.peakMebibytes(), 50);
  await child.succeeded().finally(() => clearInterval(watch));
  return { seconds: child.seconds(), memory: child.peakMebibytes(), stdout: child.stdout };
}

// The generator's messages have three causes, in equal shares.
function expectThreeCauses({ stdout }, messages) {
  const { total, causes } = JSON.parse(stdout);
  const bad = causes.find(({ where }) => where === badMode);
  if (total !== messages || causes.length !== 3 || bad?.count !== Math.ceil(messages / 3)) {
    throw new Error(`why got it wrong: ${causes.map(({ count, where }) => `${count} ${where}`).join("; ")}`);
  }
}

async function plainRedrive(folder, messages, addedMillis) {
  const server = await startNixie(folder);
  const { source, dlq } = await (messages > 0 ? server.createDeadLetters(messages) : server.createPair("orders"));
  const port = addedMillis ? await startDelayProxy(server.port, addedMillis) : server.port;
  const run = await runDlq(folder, port, ["redrive", dlq.name, "--plain-sqs", ...fullSpeed]);
  await dlq.expectDepth(0);
  if (messages > 0) await source.consumeAll({ messages });
  return run;
}

async function* distant({ folder, sized }) {
  const messages = sized(200_000);
  const { seconds } = await plainRedrive(folder, messages, 20);
  yield { name: "Plain redrive, 20 ms away", value: messages / seconds, unit: "messages/s", atLeast: 10_000 };
}

async function* million({ folder, sized }) {
  const { seconds, memory } = await plainRedrive(folder, sized(1_000_000));
  yield { name: "Plain redrive of a million: time", value: seconds, unit: "s", atMost: 60 };
  yield { name: "Plain redrive of a million: peak memory", value: memory, unit: "MiB", atMost: 150 };
}

async function* empty({ folder }) {
  const { seconds } = await plainRedrive(folder, 0);
  yield { name: "Plain redrive of an empty queue", value: seconds, unit: "s", atMost: 1 };
}

async function* dump({ folder, sized }) {
  const messages = sized(100_000);
  const server = await startNixie(folder);
  const { dlq } = await server.createDeadLetters(messages);
  const path = join(folder, "dump.jsonl");
  const file = await open(path, "w");
  await runDlq(folder, server.port, ["show", dlq.name], file.fd).finally(() => file.close());
  const run = await runDlq(folder, server.port, ["why", "--from-file", path, "--json"]);
  expectThreeCauses(run, messages);
  yield { name: "`why` over a dump of 100,000", value: run.seconds, unit: "s", atMost: 2 };
}

async function* incident({ folder, sized }) {
  const messages = sized(1_000_000);
  const server = await startNixie(folder);
  const { source, dlq } = await server.createDeadLetters(messages);
  const neighbour = await server.createQueue("neighbour");
  await server.settled();
  // One slow sync can double a quiet p99, which would flatter the ratios below.
  let quiet = Infinity;
  for (let round = 0; round < 3; round++) {
    quiet = Math.min(quiet, (await neighbour.load("probe", { messages: sized(2000) })).p99Millis);
  }

  async function withProbe(args) {
    const running = runDlq(folder, server.port, args);
    const [run, probe] = await Promise.all([running, neighbour.load("probe", { messages: 60_000 }, running)]);
    return { ...run, ...probe };
  }
  const why = await withProbe(["why", dlq.name, "--json"]);
  expectThreeCauses(why, messages);
  const redrive = await withProbe(["redrive", dlq.name, "--where", badMode, ...fullSpeed]);
  const moved = (await source.consumeAll({ messages, "only-bad-mode": true })).messages;
  await dlq.expectDepth(messages - moved);

  yield { name: "`why` over a million", value: why.seconds, unit: "s", atMost: 10 };
  yield { name: "Filtered redrive: examined", value: messages / redrive.seconds, unit: "messages/s" };
  yield { name: "Filtered redrive: moved", value: moved / redrive.seconds, unit: "messages/s", atLeast: 50_000 };
  yield { name: "Another queue's p99, quiet", value: quiet, unit: "ms" };
  for (const [during, { p99Millis }] of Object.entries({ "`why`": why, "the redrive": redrive })) {
    yield { name: `Another queue's p99 during ${during}`, value: p99Millis, unit: "ms" };
    yield { name: "The same, against quiet", value: p99Millis / quiet, unit: "×", atMost: 2 };
  }
}

export const dlqCells = { distant, million, empty, dump, incident };
