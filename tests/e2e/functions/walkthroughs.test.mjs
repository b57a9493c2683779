// Functions as people deploy them: handlers/ is zipped by zip and uploaded by the aws CLI.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import http from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { awsCli } from "../support/clients.mjs";
import { programPath, run, scratchFolder } from "../support/processes.mjs";
import { createPair, createQueue } from "../support/queue.mjs";
import { eventually } from "../support/wait.mjs";
import { functionTest, ROLE, TestFunction } from "./scene.mjs";

const handlers = fileURLToPath(new URL("handlers", import.meta.url));
const flags = (values) => Object.entries(values).flatMap(([name, value]) => [`--${name}`, `${value}`]);
const aws = (server, command, values, ...rest) =>
  awsCli(server.url, [...command.split(" "), ...flags(values), ...rest]);

async function succeeds(program, args, options) {
  const result = await run(program, args, options);
  assert.equal(result.code, 0, `${program} ${args.join(" ")}\n${result.stderr}`);
  return result.stdout;
}

const dlqCommand = (server, cwd, ...args) =>
  succeeds(programPath("dlq"), args, { cwd, env: { AWS_ENDPOINT_URL: server.url } });

async function deploy(server, file, { variables, ...settings } = {}) {
  const fn = new TestFunction(server, path.parse(file).name);
  const zip = path.join(scratchFolder(), "code.zip");
  await succeeds("zip", [zip, file], { cwd: handlers });
  await aws(server, "lambda create-function", {
    "function-name": fn.name,
    runtime: file.endsWith(".py") ? "python3.11" : "nodejs20.x",
    handler: `${fn.name}.handler`,
    role: ROLE,
    timeout: 20,
    "zip-file": `fileb://${zip}`,
    environment: JSON.stringify({ Variables: { NOTES: fn.notesFile, ...variables } }),
    ...settings,
  });
  return fn;
}

/** Moves the clock through the retries of `events` failing events. */
async function failThreeTimes(fn, events) {
  for (const attempt of [1, 2]) {
    await fn.failed(events * attempt);
    await fn.server.advance(61 * attempt);
  }
  await fn.noted(events * 3);
}

functionTest("a function's dead letters are shown, drained, edited and redriven with logs", async (server) => {
  const dlq = await createQueue(server, "charge-dlq");
  const settings = { "dead-letter-config": `TargetArn=${dlq.arn}`, variables: { MODE: "card" } };
  const fn = await deploy(server, "charge.py", settings);
  const folder = scratchFolder();
  const event = { "invocation-type": "Event", "cli-binary-format": "raw-in-base64-out", "function-name": "charge" };
  const payload = '{"order":1,"mode":"cash"}';
  assert.equal((await aws(server, "lambda invoke", { ...event, payload }, path.join(folder, "reply"))).StatusCode, 202);
  await fn.submit({ order: 2, mode: "cash" });
  await failThreeTimes(fn, 2);
  await dlq.reachesDepth({ visible: 2 });
  const letters = await dlq.list();
  assert.ok(letters.some(({ Body }) => Body === payload));

  const tool = (...args) => dlqCommand(server, folder, "--function-name", "charge", ...args);
  const shown = (await tool())
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  assert.deepEqual(
    shown.map((one) => one.MessageAttributes.ErrorMessage.StringValue),
    Array(2).fill("unknown mode cash"),
  );
  const drained = await tool("--drain");
  await dlq.assertDepth({});
  await succeeds("sh", ["-c", "sed s/cash/card/g > fixed.jsonl"], { cwd: folder, input: drained });
  await tool("--redrive", "--from-file", "fixed.jsonl", "--log", "logs/");
  for (const { MessageId, Body } of letters) {
    const { order } = JSON.parse(Body);
    const log = readFileSync(path.join(folder, "logs", `${MessageId}.log`), "utf8");
    assert.ok(log.startsWith(`${MessageId}\nSuccess\n{"charged": ${order}}\nSTART RequestId`), log);
    assert.match(log, new RegExp(`^charging order ${order}$`, "m"));
  }
});

functionTest("a function that throws behind a topic uses its own DLQ, not the subscription's", async (server) => {
  const [own, subscriptions] = [await createQueue(server, "greet-dlq"), await createQueue(server, "subscription-dlq")];
  const fn = await deploy(server, "greet.mjs", { "dead-letter-config": `TargetArn=${own.arn}` });
  const topic = { "topic-arn": (await aws(server, "sns create-topic", { name: "people" })).TopicArn };
  const attributes = JSON.stringify({ RedrivePolicy: JSON.stringify({ deadLetterTargetArn: subscriptions.arn }) });
  await aws(server, "sns subscribe", { ...topic, protocol: "lambda", "notification-endpoint": fn.arn, attributes });
  const { MessageId } = await aws(server, "sns publish", { ...topic, message: "not JSON" });
  await failThreeTimes(fn, 1);

  await own.reachesDepth({ visible: 1 });
  const [{ Body, Death }] = await own.list();
  const [{ EventSource, Sns }] = JSON.parse(Body).Records;
  assert.deepEqual([EventSource, Sns.MessageId, Sns.Message], ["aws:sns", MessageId, "not JSON"]);
  assert.match(Death.Attempts[2].Error, /^SyntaxError: /);
  await subscriptions.assertDepth({});
});

functionTest("while a webhook is down, a trigger's messages reach the DLQ and its function", async (server, t) => {
  const webhook = { status: 200, batches: [] };
  const listener = http.createServer(async (request, reply) => {
    const batch = JSON.parse(await text(request));
    if (webhook.status === 200) webhook.batches.push(batch);
    reply.writeHead(webhook.status, { connection: "close" }).end();
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  t.after(() => listener.close());

  const { source, dlq } = await createPair(server, { maxReceiveCount: 2 });
  const WEBHOOK = `http://127.0.0.1:${listener.address().port}/`;
  const [, alert] = await Promise.all([
    deploy(server, "forward.cjs", { variables: { WEBHOOK } }),
    deploy(server, "alert.py"),
  ]);
  const order = (id) => ({ type: "order", id });
  await source.sendAll([order(1), order(2), order(3), { type: "ping" }].map((event) => JSON.stringify(event)));
  await aws(server, "lambda create-event-source-mapping", {
    "function-name": "forward",
    "event-source-arn": source.arn,
    "batch-size": 2,
    "filter-criteria": JSON.stringify({ Filters: [{ Pattern: '{"body":{"type":["order"]}}' }] }),
  });
  await source.reachesDepth({});
  assert.deepEqual(
    webhook.batches.sort((a, b) => a[0].id - b[0].id),
    [[order(1), order(2)], [order(3)]],
  );

  webhook.status = 503;
  await source.send(JSON.stringify(order(4)));
  for (const attempt of [0, 1]) {
    await eventually(async () => assert.ok((await source.list())[0].Attempts[attempt].Error));
    await server.advance(31);
  }
  await dlq.reachesDepth({ visible: 1 });
  assert.match(await dlqCommand(server, scratchFolder(), "why", dlq.name), /Error: the webhook answered/);
  await aws(server, "lambda create-event-source-mapping", { "function-name": "alert", "event-source-arn": dlq.arn });
  assert.deepEqual(await alert.noted(1), [[order(4), source.arn]]);
  await dlq.reachesDepth({});
});
