// --resources
import assert from "node:assert/strict";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Watcher, alarmArn } from "../alarms/cloudwatch.mjs";
import { functionArn, lambdaOf } from "../functions/scene.mjs";
import { zipOf } from "../functions/zip.mjs";
import { sqsClient } from "../support/clients.mjs";
import { programPath, run, scratchFolder } from "../support/processes.mjs";
import { Queue, arnOf, createQueue, range } from "../support/queue.mjs";
import { startServer } from "../support/server.mjs";
import { startMailServer, startWebhook } from "../topics/peers.mjs";
import { Topic, snsClient, topicArn } from "../topics/topic.mjs";
import { scratchFile, startGuarded } from "./keys.mjs";

const EXAMPLE = fileURLToPath(new URL("../../../examples/resources/nixie.yaml", import.meta.url));
const FUNCTION = "code: index.js, runtime: nodejs20.x, handler: index.handler";

const queueOf = (server, name) => new Queue(server, name, name);
const topicOf = (server, name) => new Topic(server, snsClient(server), topicArn(name));
const returning = (value) => `exports.handler = async () => ${JSON.stringify(value)};`;

/** A resource file, with `beside(name, contents)` for its neighbours. One is index.js. */
function resourceFile(text) {
  const file = scratchFile(text, "nixie.yaml");
  const beside = (name, contents) => {
    const target = path.join(path.dirname(file), name);
    mkdirSync(path.dirname(target), { recursive: true });
    writeFileSync(target, contents);
    return target;
  };
  beside("index.js", returning("first"));
  return { file, beside, args: ["--functions", "--resources", file] };
}

async function refusal(args, store = ["--ephemeral"]) {
  const { code, stdout, stderr } = await run(programPath("nixie"), ["--listen", "127.0.0.1:0", ...store, ...args]);
  assert.deepEqual([code, stdout], [1, ""], stderr);
  return stderr;
}

async function invoke(server, FunctionName) {
  return JSON.parse((await lambdaOf(server).invoke({ FunctionName })).Payload.transformToString());
}

async function onlySubscription(server, topic) {
  const [{ SubscriptionArn }, ...others] = await topicOf(server, topic).subscriptions();
  assert.deepEqual(others, []);
  return (await snsClient(server).getSubscriptionAttributes({ SubscriptionArn })).Attributes;
}

test("the example takes an order from a topic to a function, a DLQ and an alarm, with no key of its own", async (t) => {
  const server = await startGuarded(t, {}, { args: ["--functions", "--resources", EXAMPLE] });
  await queueOf(server, "orders").set({ VisibilityTimeout: 0 });
  await queueOf(server, "orders-dlq").call("untagQueue", { TagKeys: ["nixie:replay"] });
  const publish = (body, kind) =>
    topicOf(server, "shop").publish(body, { MessageAttributes: { kind: { DataType: "String", StringValue: kind } } });
  await publish("not an order", "refund");
  await publish('{"amount":5}', "order");
  await publish('{"amount":null}', "order");
  await queueOf(server, "orders-dlq").reachesDepth({ visible: 1 });
  await queueOf(server, "orders").reachesDepth({});
  const { Body } = await queueOf(server, "pager").receiveOne({ WaitTimeSeconds: 20 });
  assert.equal(JSON.parse(JSON.parse(Body).Message).AlarmName, "orders-dead-letters");
  assert.deepEqual(await queueOf(server, "orders-dlq").receiveBodies(), ['{"amount":null}']);
});

const everything = (n) => `
alarms:
  slow:
    {function: f, metric_name: Duration, statistic: Average, period: 60, evaluation_periods: 1, threshold: ${n}.5,
     comparison_operator: GreaterThanThreshold, ok_actions: [{topic: t}, {function: f}], tags: {n: ${n}}}
triggers:
  - {queue: idle, function: f, batch_size: ${n}, maximum_concurrency: ${n + 1}, report_batch_item_failures: true,
     filters: {body: {n: [${n}]}}}
subscriptions:
  - {topic: t, queue: q, dead_letter_queue: dlq, filter_policy_scope: ${n === 2 ? "MessageBody" : "MessageAttributes"},
     filter_policy: ${n === 2 ? "{a: {b: [2]}}" : `{a: [${n}]}`}}
functions:
  f: {${FUNCTION}, role: producer, timeout: ${n}, environment: {N: 00${n}}, dead_letter_topic: t, on_failure: {queue: dlq},
      maximum_event_age_in_seconds: ${n}00, reserved_concurrent_executions: ${n}, tags: {n: ${n}}}
topics:
  t: {display_name: "Shop & ${n}", tags: {n: ${n}}}
queues:
  q: {dead_letter_queue: dlq, max_receive_count: ${n}, visibility_timeout: ${n}, tags: {nixie:max-length: ${n}0}}
  dlq: {redrive_allow_policy: {redrivePermission: byQueue, sourceQueueArns: ["${arnOf("q")}"]}}
  idle:
`;

async function assertEverything(server, n) {
  const { RedrivePolicy, VisibilityTimeout } = await queueOf(server, "q").attributes();
  assert.deepEqual(JSON.parse(RedrivePolicy), { deadLetterTargetArn: arnOf("dlq"), maxReceiveCount: n });
  assert.equal(VisibilityTimeout, `${n}`);
  assert.deepEqual(await queueOf(server, "q").tags(), { "nixie:max-length": `${n}0` });

  const Tags = [{ Key: "n", Value: `${n}` }];
  assert.equal((await topicOf(server, "t").attributes()).DisplayName, `Shop & ${n}`);
  assert.deepEqual((await snsClient(server).listTagsForResource({ ResourceArn: topicArn("t") })).Tags, Tags);
  const subscription = await onlySubscription(server, "t");
  assert.deepEqual(JSON.parse(subscription.FilterPolicy), n === 2 ? { a: { b: [2] } } : { a: [n] });
  assert.deepEqual(JSON.parse(subscription.RedrivePolicy), { deadLetterTargetArn: arnOf("dlq") });

  const lambda = lambdaOf(server);
  const { Configuration: f, Concurrency, Tags: tags } = await lambda.getFunction({ FunctionName: "f" });
  assert.deepEqual(
    [f.Timeout, f.Environment.Variables, f.DeadLetterConfig.TargetArn, Concurrency.ReservedConcurrentExecutions, tags],
    [n, { N: `00${n}` }, topicArn("t"), n, { n: `${n}` }],
  );
  assert.equal(f.Role, "arn:aws:iam::000000000000:role/producer");
  const events = await lambda.getFunctionEventInvokeConfig({ FunctionName: "f" });
  assert.equal(events.MaximumEventAgeInSeconds, n * 100);
  assert.equal(events.DestinationConfig.OnFailure.Destination, arnOf("dlq"));
  const triggers = (await lambda.listEventSourceMappings({})).EventSourceMappings;
  assert.deepEqual(
    triggers.map((it) => [it.BatchSize, it.ScalingConfig, it.FunctionResponseTypes, it.FilterCriteria.Filters]),
    [[n, { MaximumConcurrency: n + 1 }, ["ReportBatchItemFailures"], [{ Pattern: `{"body":{"n":[${n}]}}` }]]],
  );

  const watcher = new Watcher(server);
  const alarm = await watcher.alarm("slow");
  assert.deepEqual(
    [alarm.Namespace, alarm.Dimensions, alarm.Threshold, alarm.OKActions],
    ["AWS/Lambda", [{ Name: "FunctionName", Value: "f" }], n + 0.5, [topicArn("t"), functionArn("f")]],
  );
  assert.deepEqual((await watcher.listTagsForResource({ ResourceARN: alarmArn("slow") })).Tags, Tags);
  return { revision: f.RevisionId, trigger: triggers[0].UUID, subscription: subscription.SubscriptionArn };
}

test("a file in any order can be applied again, changed and emptied, and nothing is deleted", async (t) => {
  const { file, beside, args } = resourceFile(everything(1));
  const server = await startServer(t, { durable: true, args });
  const first = await assertEverything(server, 1);
  await queueOf(server, "q").send("kept");
  await server.restart();
  assert.deepEqual(await assertEverything(server, 1), first);
  assert.equal(await invoke(server, "f"), "first");

  beside("index.js", returning("second"));
  for (const n of [2, 3]) {
    writeFileSync(file, everything(n));
    await server.restart();
    const { trigger, subscription } = await assertEverything(server, n);
    assert.deepEqual([trigger, subscription], [first.trigger, first.subscription]);
  }
  assert.equal(await invoke(server, "f"), "second");

  writeFileSync(file, "# Nothing yet.\n");
  await server.restart();
  await assertEverything(server, 3);
  assert.deepEqual(await queueOf(server, "q").receiveBodies(), ["kept"]);
});

test("a mistake at the end of a file changes nothing and contacts nobody", async (t) => {
  const hook = await startWebhook(t);
  const server = await startServer(t, { durable: true });
  await createQueue(server, "old");
  await server.stop();
  const { args } = resourceFile(`
queues: {old: {visibility_timeout: 5}, new: }
topics: {t: }
subscriptions: [{topic: t, url: "${hook.url}"}]
alarms: {a: {queue: new, metric_name: NumberOfMessagesSent, period: 7}}`);
  assert.match(await refusal(args, ["--data", server.dataDir]), /nixie\.yaml, line 5: alarm 'a': /);
  await server.start();
  assert.equal((await server.sqs.listQueues({})).QueueUrls.length, 1);
  assert.equal((await queueOf(server, "old").attributes()).VisibilityTimeout, "30");
  assert.deepEqual([(await snsClient(server).listTopics({})).Topics, hook.calls], [[], []]);
});

test("a mistake is reported with its line", async () => {
  const withQueue = "queues: {q: }\ntopics: {t: }\n";
  for (const [text, expected] of [
    ["queue:\n  q:", /line 1: .*no such key.*queues/],
    ["queues:\n  - q", /line 1: queues is a map/],
    ["queues:\n  q:\n\tdelay_seconds: 1", /line 3: /],
    ["queues:\n  q:\n  q:", /line 3: .*twice/],
    ["queues: {q: }\n---\nqueues: {q: }", /line 3: queue 'q' is declared on line 1 too/],
    ["queues:\n  q:\n    visibilty_timeout: 5", /line 3: queue 'q' has no such key.*visibility_timeout/],
    ["queues:\n  q:\n    visibility_timeout:", /line 3: .*has no value/],
    ["queues:\n  q:\n    visibility_timeout: 30s", /line 3: .*a whole number/],
    ["queues:\n  q:\n    delay_seconds: 1\n    visibility_timeout: 99999", /line 4: .*VisibilityTimeout/],
    ["queues:\n  q:\n    max_receive_count: 3", /line 3: .*needs a dead_letter_queue/],
    ["queues:\n  d:\n  q:\n    dead_letter_queue: d", /line 3: .*max_receive_count is missing/],
    ["queues:\n  q:\n    max_receive_count: 3\n    dead_letter_queue: dql", /line 4: .*no queue is named 'dql'/],
    ["queues:\n  q:\n    max_receive_count: 3\n    dead_letter_queue: q", /line 4: .*its own/],
    ["queues:\n  d:\n  q.fifo:\n    max_receive_count: 3\n    dead_letter_queue: d", /line 5: .*same type/],
    ["queues:\n  q:\n    tags: {nixie:retry: soon}", /line 3: .*nixie:retry/],
    ["queues:\n  two words:", /line 2: .*alphanumeric/],
    ['queues:\n  "a\\e[2Jb":', /line 2: queue 'a\\x1b\[2Jb'/],
    ["region: [a]", /line 1: region takes/],
    [`${withQueue}subscriptions:\n  - topic: t`, /line 4: .*needs a queue/],
    [`${withQueue}subscriptions:\n  - {topic: t, queue: q}\n  - {topic: t, queue: q}`, /line 5: .*on line 4 too/],
    [`${withQueue}subscriptions:\n  - {topic: t, email: a@example.com}`, /line 4: .*--smtp-url/],
    [`${withQueue}subscriptions:\n  - topic: t\n    queue: q\n    filter_policy: {a: 1}`, /line 6: .*FilterPolicy/],
    [`${withQueue}alarms:\n  a:\n    alarm_actions: [t]\n    metric_name: m`, /line 5: .*\{topic: NAME\}/],
    [`${withQueue}alarms:\n  a:\n    queue: q\n    metric_name: Depth`, /line 6: .*no metric of this name/],
    ["functions:\n  f:\n    code: nowhere", /line 3: .*no file at .*nowhere/],
    [`functions:\n  f: {${FUNCTION}, dead_letter_queue: q}`, /line 2: .*no queue is named 'q'/],
    [
      `${withQueue}functions: {f: {${FUNCTION}, timeout: 60}}\ntriggers: [{queue: q, function: f}]`,
      /line 4: .*timeout/,
    ],
  ]) {
    assert.match(await refusal(resourceFile(text).args), expected, text);
  }
  assert.match(await refusal(["--resources", EXAMPLE]), /line \d+: function 'charge': .*--functions/);
  assert.match(await refusal(["--resources", path.join(scratchFolder(), "absent.yaml")]), /absent\.yaml/);
});

test("a file from Windows, in AWS's own spelling, declares FIFO resources in two regions", async (t) => {
  const text = `\ufeffQueues:
    jobs.fifo: &shared
        VisibilityTimeout: "7"
        content-based-deduplication: True

    more.fifo: *shared
Topics:
    jobs.fifo: {ContentBasedDeduplication: TRUE}
Subscriptions:
-   {Topic: jobs.fifo, Queue: more.fifo, RawMessageDelivery: true}
---
Region: EU-West-1
Queues: {jobs: }
`;
  const server = await startServer(t, resourceFile(text.replaceAll("\n", "\r\n")));
  await topicOf(server, "jobs.fifo").publish("hello", { MessageGroupId: "g" });
  assert.deepEqual(await queueOf(server, "more.fifo").receiveBodies({ WaitTimeSeconds: 20 }), ["hello"]);
  assert.equal((await queueOf(server, "more.fifo").attributes()).VisibilityTimeout, "7");
  const { QueueUrls } = await sqsClient(server.url, { region: "eu-west-1" }).listQueues({});
  assert.deepEqual(QueueUrls, [`${server.url}/000000000000/jobs`]);
});

test("a function's default role is the one that keys know, in any partition", async (t) => {
  const region = "cn-north-1";
  const server = await startServer(t, resourceFile(`region: ${region}\nfunctions: {f: {${FUNCTION}}}`));
  const { Role } = await lambdaOf(server, { region }).getFunctionConfiguration({ FunctionName: "f" });
  assert.equal(Role, "arn:aws:iam::000000000000:role/f");
});

test("code is a zip, or a folder whose links are followed", async (t) => {
  const { beside, args } = resourceFile(`functions:
  zipped: {code: code.ZIP, runtime: nodejs20.x, handler: index.handler}
  folder: {code: src/, runtime: nodejs20.x, handler: index.handler}`);
  beside("code.ZIP", zipOf({ "index.js": returning("zipped") }));
  const source = path.dirname(beside("src/index.js", 'module.exports = require("./lib/café.js");'));
  symlinkSync(path.dirname(beside("shared/café.js", returning("linked"))), path.join(source, "lib"));
  const server = await startServer(t, { args });
  assert.deepEqual([await invoke(server, "zipped"), await invoke(server, "folder")], ["zipped", "linked"]);
  symlinkSync(source, path.join(source, "loop"));
  assert.match(await refusal(args), /line 3: .*symbolic links/);
});

test("a webhook and a mail address are each invited once by each node that starts", async (t) => {
  const [hook, smtp] = await Promise.all([startWebhook(t), startMailServer(t)]);
  const { args } = resourceFile(`topics: {t: }
subscriptions: [{topic: t, url: "${hook.url}"}, {topic: t, email: on-call@example.com}]`);
  const server = await startServer(t, { args: [...args, ...smtp.args] });
  const [{ body }] = await hook.received(1, "SubscriptionConfirmation");
  await snsClient(server).confirmSubscription({ TopicArn: topicArn("t"), Token: JSON.parse(body).Token });
  await topicOf(server, "t").publish("hello");
  await hook.received(1);
  const nodes = process.env.NIXIE_TEST_POSTGRES ? 3 : 1;
  assert.equal((await hook.received(nodes, "SubscriptionConfirmation")).length, nodes);
  assert.equal((await smtp.received(nodes)).length, nodes);
});

test("of 300 queues, all are there when the server is ready, and the first mistake is the one reported", async (t) => {
  const text = (count) => [
    "queues:",
    ...range(300).map((n) => `  q${n}: {dead_letter_queue: d, max_receive_count: ${count(n)}}`),
    "  d:",
  ];
  const server = await startServer(t, { durable: true, ...resourceFile(text(() => 3).join("\n")) });
  assert.equal((await queueOf(server, "d").call("listDeadLetterSourceQueues")).queueUrls.length, 300);
  assert.match(await refusal(resourceFile(text((n) => (n < 200 ? 3 : 0)).join("\n")).args), /line 202: queue 'q200'/);
});
