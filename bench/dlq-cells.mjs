import { mkdir, open } from "node:fs/promises";
import { join } from "node:path";

import { startDelayProxy } from "./delay-proxy.mjs";
import { Child, cores, program } from "./processes.mjs";
import { againstATenth, inParallel, repeat } from "./rounds.mjs";
import { startNixie, until } from "./server.mjs";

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
  yield {
    name: "`dlq redrive --plain-sqs`, 20 ms away",
    value: messages / seconds,
    unit: "messages/s",
    atLeast: 10_000,
  };
}

async function* million({ folder, sized }) {
  const { seconds, memory } = await plainRedrive(folder, sized(1_000_000));
  yield { name: "`dlq redrive --plain-sqs` of a million", value: seconds, unit: "s", atMost: 60 };
  yield { name: "Its peak memory", value: memory, unit: "MiB", atMost: 150 };
}

async function* empty({ folder }) {
  const { seconds } = await plainRedrive(folder, 0);
  yield { name: "`dlq redrive --plain-sqs` of an empty queue", value: seconds, unit: "s", atMost: 1 };
}

// Each step of `tour` has a title, dlq's arguments, and a check, which leaves the dead letters as they were for the next.
const dieAgain = async ({ source, dlq, messages }) => {
  await dlq.expectDepth(0);
  await source.load("fail", { messages });
  await until("all are dead-lettered", async () => (await dlq.depth()) === messages);
};
const explained = ({ messages }, run) => expectThreeCauses(run, messages);
const steps = [
  {
    title: "`dlq show`",
    args: ["show", "orders-dlq"],
    into: "shown.jsonl",
    check: ({ dlq, messages }) => dlq.expectDepth(messages),
  },
  {
    title: "`dlq why --from-file`",
    args: ["why", "--from-file", "shown.jsonl", "--json"],
    check: explained,
    atLeast: 50_000,
  },
  { title: "`dlq why`", args: ["why", "orders-dlq", "--json"], check: explained },
  { title: "`dlq redrive`", args: ["redrive", "orders-dlq", ...fullSpeed], check: dieAgain },
  {
    title: "`dlq redrive --edit`",
    args: ["redrive", "orders-dlq", "--edit", '.attributes.fixed = "yes"', ...fullSpeed],
    check: dieAgain,
  },
  {
    title: "`dlq replay`",
    args: ["replay", "orders-dlq", "--base", "1s", "--cap", "1s", ...fullSpeed],
    limited: true,
    check: dieAgain,
  },
  {
    title: "`dlq drain`",
    args: ["drain", "orders-dlq", "--out", "saved.jsonl"],
    check: ({ dlq }) => dlq.expectDepth(0),
  },
  {
    title: "`dlq restore`",
    args: ["restore", "orders-dlq", "--from-file", "saved.jsonl", ...fullSpeed],
    check: ({ dlq, messages }) => dlq.consumeAll({ messages }),
  },
];

// Gives each step's messages a second.
async function* tour(folder, messages) {
  await mkdir(folder);
  const server = await startNixie(folder);
  const scene = { ...(await server.createDeadLetters(messages)), messages };
  for (const { args, into, limited, check } of steps) {
    const file = into && (await open(join(folder, into), "w"));
    const run = await runDlq(folder, server.port, limited ? [...args, `--limit=${messages}`] : args, file?.fd);
    await file?.close();
    await check(scene, run);
    yield messages / run.seconds;
  }
  await server.child.kill();
}

async function* commands({ folder, sized }) {
  const smaller = await Array.fromAsync(tour(join(folder, "smaller"), sized(20_000)));
  let index = 0;
  for await (const value of tour(join(folder, "larger"), sized(200_000))) {
    const { title, atLeast } = steps[index];
    yield { name: `${title} of 200,000`, unit: "messages/s", atLeast, ...againstATenth(value, smaller[index++]) };
  }
}

async function* region({ folder, sized }) {
  const server = await startNixie(folder);
  let pairs = 0;
  const survey = async (queues) => {
    await inParallel(queues / 2 - pairs, () => server.createPair(`service-${pairs++}`));
    const [ls, doctor] = await repeat(2, (index) => runDlq(folder, server.port, [["ls", "doctor"][index], "--json"]));
    for (const [{ stdout }, what] of [
      [ls, "ls"],
      [doctor, "doctor"],
    ]) {
      const named = new Set(stdout.match(/service-\d+-dlq/g)).size;
      if (named !== pairs) throw new Error(`${what} named ${named} of ${pairs} DLQs`);
    }
    return { ls: queues / ls.seconds, doctor: queues / doctor.seconds };
  };
  const [smaller, larger] = [await survey(sized(1000)), await survey(sized(10_000))];
  for (const command of ["ls", "doctor"]) {
    const name = `\`dlq ${command}\` of 10,000 queues`;
    yield { name, unit: "queues/s", ...againstATenth(larger[command], smaller[command]) };
  }
  const { seconds } = await runDlq(folder, server.port, ["setup", "orders"]);
  await server.call("GetQueueUrl", { QueueName: "orders-dlq" });
  yield { name: "`dlq setup` among them", value: seconds, unit: "s", atMost: 1 };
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
    quiet = Math.min(quiet, (await neighbour.load("probe", { messages: sized(500) })).p99Millis);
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

  yield { name: "`dlq why` of a million", value: why.seconds, unit: "s", atMost: 10 };
  yield {
    name: "`dlq redrive --where`, a third of a million",
    value: moved / redrive.seconds,
    unit: "moved/s",
    atLeast: 50_000,
  };
  for (const [during, { p99Millis }] of Object.entries({ why, redrive })) {
    const name = `Another queue's p99 during \`${during}\`; the target is twice its quiet p99`;
    yield { name, value: p99Millis, unit: "ms", atMost: 2 * quiet };
  }
}

export const dlqCells = { commands, region, incident, million, distant, empty };
