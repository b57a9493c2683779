// Requests that are small or legal, and could cost the server far more than their size.
/* global note */
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { createFunction } from "../functions/scene.mjs";
import { callHead, Connection } from "../support/connection.mjs";
import { scratchFolder } from "../support/processes.mjs";
import { createQueue, MIB, range, text } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";
import { createTopic, deadLetters, deadLettersTo, invalidParameter, RAW } from "../topics/topic.mjs";
import { callsTo } from "./calls.mjs";
import { mibOf, runCapped } from "./caps.mjs";

function assertPeakBelow(server, most) {
  assert.ok(mibOf(server, "VmHWM") < most, `the server held ${mibOf(server, "VmHWM")} MiB`);
}

async function openMany(t, server, count, bytes) {
  const connections = [];
  t.after(() => Promise.all(connections.map((connection) => connection.close())));
  while (connections.length < count) {
    connections.push(await Connection.open(server));
    await connections.at(-1).write(bytes);
  }
  return connections;
}

const poll = { QueueUrl: "jobs", WaitTimeSeconds: 20 };
const swellingPolls = {
  gzip: [gzipSync(JSON.stringify(poll).padEnd(8 * MIB)), { "content-encoding": "gzip" }],
  JSON: [JSON.stringify({ ...poll, x: Array(60_000).fill(0) })],
  Query: [
    `Action=ReceiveMessage&${new URLSearchParams(poll)}&${range(6000).join("...........&")}`,
    { "content-type": "application/x-www-form-urlencoded", "x-amz-target": undefined },
  ],
};

for (const [kind, [body, headers]] of Object.entries(swellingPolls)) {
  serverTest(`long polls that swell from ${kind} are refused at a limit, and others are served`, async (server, t) => {
    const queue = await createQueue(server, "jobs");
    const bytes = Buffer.concat(
      [callHead("ReceiveMessage", body.length, headers), body].map((part) => Buffer.from(part)),
    );
    const connections = await openMany(t, server, 60, bytes);
    const refusal = await Promise.any(connections.map((connection) => connection.reply()));
    assert.equal(refusal.status, 503, refusal.text);
    assert.match(refusal.text, /compressed or have many values/);
    await queue.send("small");
  });
}

serverTest("a length that is only declared reserves no memory", async (server, t) => {
  await openMany(t, server, 200, "POST /2015-03-31/functions HTTP/1.1\r\nContent-Length: 70000000\r\n\r\n{");
  await createQueue(server);
  assert.ok(mibOf(server, "VmPeak") < 7000, `14 GB were declared, and ${mibOf(server, "VmPeak")} MiB mapped`);
});

serverTest("the room of an upload is not for JSON values", { args: ["--functions"] }, async (server) => {
  const calls = callsTo(server);
  const refusal = await calls.lambda("POST", "functions", `{"x":[${"0,".repeat(30 * MIB)}0]}`);
  assert.match(refusal.text, /only a function's zip/);
  assertPeakBelow(server, 300);
  assert.equal((await calls.createFunction("large", { "index.js": randomBytes(9 * MIB) })).status, 201);
});

const either = (count, term) => Array(count).fill(term).join(" or ");

serverTest("an expression that would take too long on a message is undecided on it", async (server) => {
  const queue = await createQueue(server);
  const [zeros, letters] = [JSON.stringify(Array(2000).fill(0)), "a".repeat(4000)];
  await queue.sendAll([zeros, letters, "[0]", "a"]);
  for (const [body, expression] of [
    [zeros, (n) => `any(.body | arrays[]; ${either(n, ". == 1")})`],
    [letters, (n) => `.body | type == "string" and test("\\\\A${"[^ ]*".repeat(n)}b\\\\z")`],
  ]) {
    assert.deepEqual(await queue.listBodies({ Where: expression(20), IncludeUndecided: true }), []);
    assert.deepEqual(await queue.listBodies({ Where: expression(1000), IncludeUndecided: true }), [body]);
  }
});

serverTest("an expression does not copy a large value for each time that it names it", async (server) => {
  const queue = await createQueue(server);
  await queue.send("a", { MessageAttributes: { a: text("a".repeat(MIB / 2)) } });
  assert.deepEqual(await queue.listBodies({ Where: `(${either(1000, '.attributes.a == "b"')}) | not` }), ["a"]);
  assertPeakBelow(server, 200);
});

serverTest("a long list of exclusions filters a long array, and a repeated protocol counts once", async (server) => {
  const { sns, subscribe } = callsTo(server);
  const queue = await createQueue(server, "jobs");
  await sns("CreateTopic", { Name: "events" });
  assert.equal((await subscribe("jobs", { k: [{ "anything-but": range(40_000) }] })).status, 200);
  const [excluded, wanted] = [39_999, 40_000].map((last) =>
    JSON.stringify({ k: [...Array(30_000).fill(39_999), last] }),
  );
  for (const last of [excluded, wanted]) {
    const Message = `{"default":"a",${'"sqs":"a",'.repeat(5000)}"sqs":${JSON.stringify(last)}}`;
    assert.equal((await sns("Publish", { Message, MessageStructure: "json" })).status, 200);
  }
  assert.deepEqual(
    (await queue.receiveBodies()).map((body) => JSON.parse(body).Message),
    [wanted],
  );
});

serverTest(
  "filters that would take too long refuse a publish, and do not lose a function's record",
  { args: ["--functions"] },
  async (server) => {
    const [topic, dlq] = [await createTopic(server), await createQueue(server, "dlq")];
    const on = (FilterPolicy) => ({ FilterPolicyScope: "MessageBody", FilterPolicy, ...RAW });
    const slowly = on({ "responsePayload.k": range(150).map((n) => ({ numeric: ["=", n + 1] })) });
    const slow = await topic.queue("slow", { ...slowly, ...deadLettersTo(dlq) });
    const simple = await topic.queue("simple", on({ "responsePayload.simple": [true] }));
    const payload = (zeros) => ({ simple: true, k: [...Array(zeros).fill(0), 150] });
    const message = (zeros) => JSON.stringify({ responsePayload: payload(zeros) });
    await topic.publish(message(60_000));
    await invalidParameter(topic.publish(message(70_000)), /filters would take too long/);
    await invalidParameter(
      topic.publishBatch(Array(2).fill({ Message: message(60_000) })),
      /filters would take too long/,
    );
    for (const queue of [slow, simple]) await queue.assertDepth({ visible: 1 });

    const unguarded = await topic.queue("unguarded", slowly);
    const echo = await createFunction(server, async (event) => event);
    await echo.onEvents({ DestinationConfig: { OnSuccess: { Destination: topic.arn } } });
    await echo.submit(payload(70_000));
    assert.match((await deadLetters(dlq, 1))[0].Death.Attempts[0].Error, /filters would take too long/);
    await simple.reachesDepth({ visible: 2 });
    await unguarded.reachesDepth({ visible: 1 });
  },
);

serverTest("many filters of many plain values each decide a long array", async (server) => {
  const topic = await createTopic(server);
  const queues = [];
  for (const n of range(30)) {
    const FilterPolicy = { k: range(150).map((value) => `${n}-${value}`) };
    queues.push(await topic.queue(`q${n}`, { FilterPolicyScope: "MessageBody", FilterPolicy, ...RAW }));
  }
  await topic.publish(JSON.stringify({ k: [...Array(10_000).fill("other"), "29-149"] }));
  for (const [n, queue] of queues.entries()) await queue.reachesDepth({ visible: n === 29 ? 1 : 0 });
});

serverTest(
  "a message that a trigger's filter would take too long on goes to the function",
  { args: ["--functions"] },
  async (server) => {
    const queue = await createQueue(server);
    const counter = await createFunction(server, async ({ Records }) =>
      Records.forEach(({ body }) => note(JSON.parse(body).k.length)),
    );
    const Pattern = JSON.stringify({ body: { k: Array(200).fill({ prefix: "a" }) } });
    await queue.sendAll([45_000, 55_000].map((zeros) => JSON.stringify({ k: Array(zeros).fill(0) })));
    await counter.trigger(queue, { FilterCriteria: { Filters: [{ Pattern }] } });
    await queue.reachesDepth({});
    assert.deepEqual(counter.notes(), [55_000]);
  },
);

test("a YAML file that would fill memory is refused", async () => {
  const file = path.join(scratchFolder(), "nixie.yaml");
  const aliases = range(9).map((n) => `- &a${n + 1} [${Array(9).fill(`*a${n}`)}]\n`);
  for (const [content, reason] of [
    [`[${"1,".repeat(7 * MIB)}1]`, /a million signs/],
    [`[${'""'.repeat(7 * MIB)}]`, /a million signs/],
    ["- 1\n".repeat(249_999), /line 1: .* is a map/],
    ["- 1\n".repeat(250_000), /over 250,000 values/],
    [`- &a0 x\n${aliases.join("")}`, /over 250,000 values/],
    ["queues:\n".padEnd(16 * MIB + 1), /larger than 16 MiB/],
    ["{queues: {}}\n,", /line 2: this is not valid YAML/],
  ]) {
    writeFileSync(file, content);
    const flags = ["--ephemeral", "--listen", "127.0.0.1:0", "--resources", file];
    assert.match((await runCapped("nixie", flags, { mib: 500 })).stderr, reason);
  }
});

test("a record that would take dlq many times its size is refused", async () => {
  const file = path.join(scratchFolder(), "dump");
  const zeros = (count) => `[${"0,".repeat(count - 1)}0]`;
  const env = { AWS_ENDPOINT_URL: "http://127.0.0.1:1" };
  for (const [record, outcome] of [
    [`{"Body":"a","x":${zeros(31 * MIB)}}`, /more than three million keys and values/],
    [`{"Body":"a","x":${zeros(3_000_000 - 4)}}`, /more than three million keys and values/],
    [`{"Body":"a","x":${zeros(3_000_000 - 5)}}`, /^1 dead letter/],
    [`{"Body":"${zeros(31 * MIB)}"}`, /longer than 8 MiB/],
    [`{"Body":"${zeros(4 * MIB - 1)}  "}`, /longer than 8 MiB/],
    [`{"Body":"${zeros(4 * MIB - 1)} "}`, /^1 dead letter/],
  ]) {
    writeFileSync(file, record);
    const { stdout, stderr } = await runCapped("dlq", ["why", "-i", file], { mib: 1500, env });
    assert.match(stdout + stderr, outcome);
  }
});
