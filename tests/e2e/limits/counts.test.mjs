// The limits on how many there may be of a thing, each reached for real.
import assert from "node:assert/strict";
import { ROLE } from "../functions/scene.mjs";
import { zipOf } from "../functions/zip.mjs";
import { callBytes, exchange } from "../support/connection.mjs";
import { arnOf, createQueue, range, withIds } from "../support/queue.mjs";
import { topicArn } from "../topics/topic.mjs";
import { callsTo } from "./calls.mjs";
import { assertRefused, cappedTest, HEAVY, pipeline, posted, snsBytes } from "./caps.mjs";

const FUNCTIONS = { args: ["--functions"] };
const ZipFile = zipOf({ "index.js": "" }).toString("base64");

const lambdaBytes = (path, input) => posted(`/2015-03-31/${path}`, "application/json", JSON.stringify(input));
const newFunction = (n) =>
  lambdaBytes("functions", {
    FunctionName: `f${n}`,
    Runtime: "nodejs20.x",
    Handler: "index.handler",
    Role: ROLE,
    Code: { ZipFile },
  });
const newQueue = (n) => callBytes("CreateQueue", { QueueName: `q${n}` });
const newTopic = (n) => snsBytes("CreateTopic", { Name: `t${n}` });
const subscription = (topic, n) =>
  snsBytes("Subscribe", { TopicArn: topicArn(`t${topic}`), Protocol: "sqs", Endpoint: arnOf(`q${n}`) });

async function fill(server, most, bytesOf, reason) {
  await pipeline(server, most, bytesOf);
  assertRefused(await exchange(server, bytesOf(most)), reason);
}

async function serves(server, bytes) {
  const { status, text } = await exchange(server, bytes);
  assert.ok(status < 300, text);
  return text;
}

cappedTest("100,000 queues", { ...HEAVY, mib: 1000, seconds: 60 }, async (server) => {
  await fill(server, 100_000, newQueue, /OverLimit/);
  await server.advance(20);
  await serves(server, callBytes("DeleteQueue", { QueueUrl: "q0" }));
  await serves(server, newQueue(100_000));
});

cappedTest("128 regions are named, of any number", { mib: 100, seconds: 20 }, async (server) => {
  const authorization = (n) =>
    `AWS4-HMAC-SHA256 Credential=k/20300101/r${n}/sqs/aws4_request, SignedHeaders=host, Signature=0`;
  await pipeline(server, 129, (n) => callBytes("CreateQueue", { QueueName: "q" }, { authorization: authorization(n) }));
  assert.equal(new Set((await server.action("DescribeQueues", {})).Regions).size, 128);
});

cappedTest("100,000 topics", { ...HEAVY, mib: 500, seconds: 60 }, (server) =>
  fill(server, 100_000, newTopic, /TopicLimitExceeded/),
);

cappedTest(
  "10,000 subscriptions of a topic, and 256 MiB of their copies",
  { mib: 1000, seconds: 60 },
  async (server) => {
    await serves(server, newTopic(0));
    await fill(server, 10_000, (n) => subscription(0, n), /SubscriptionLimitExceeded/);
    const publish = (bytes) => snsBytes("Publish", { TopicArn: topicArn("t0"), Message: "a".repeat(bytes) });
    // Each copy counts 1 KiB more.
    const most = Math.floor(2 ** 28 / 10_000) - 1024;
    assertRefused(await exchange(server, publish(most + 1)), /the limit for one call is 268435456/);
    const last = await createQueue(server, "q9999");
    await serves(server, publish(most));
    await last.reachesDepth({ visible: 1 });
  },
);

cappedTest("100,000 subscriptions in all", { ...HEAVY, mib: 500, seconds: 120 }, async (server) => {
  await pipeline(server, 11, newTopic);
  await fill(server, 100_000, (n) => subscription(Math.floor(n / 10_000), n), /SubscriptionLimitExceeded/);
  await serves(server, snsBytes("DeleteTopic", { TopicArn: topicArn("t0") }));
  await serves(server, subscription(10, 0));
});

cappedTest("50,000 alarms", { ...HEAVY, mib: 500, seconds: 60 }, async (server) => {
  const rule = { Statistic: "Sum", Period: 60, EvaluationPeriods: 1, Threshold: 1, TreatMissingData: "breaching" };
  const alarm = (n) =>
    callBytes(
      "",
      { AlarmName: `a${n}`, Namespace: "n", MetricName: `m${n}`, ComparisonOperator: "LessThanThreshold", ...rule },
      { "x-amz-target": "GraniteServiceVersion20100801.PutMetricAlarm" },
    );
  await fill(server, 50_000, alarm, /50000 alarms/);
  await server.advance(60);
  const { json } = await callsTo(server).cloudwatch("DescribeAlarms", { AlarmNames: ["a9999"] });
  assert.equal(json.MetricAlarms[0].StateValue, "ALARM");
});

cappedTest("10,000 functions", { ...HEAVY, ...FUNCTIONS, mib: 500, seconds: 120 }, (server) =>
  fill(server, 10_000, newFunction, /10000 functions/),
);

cappedTest("10,000 triggers", { ...HEAVY, ...FUNCTIONS, mib: 500, seconds: 120 }, async (server) => {
  await pipeline(server, 101, newQueue);
  await pipeline(server, 100, newFunction);
  const trigger = (n) =>
    lambdaBytes("event-source-mappings", {
      FunctionName: `f${n % 100}`,
      EventSourceArn: arnOf(`q${Math.floor(n / 100)}`),
    });
  await fill(server, 10_000, trigger, /10000 event source mappings/);
});

cappedTest("10,000 versions of a function", { ...HEAVY, ...FUNCTIONS, mib: 500, seconds: 60 }, async (server) => {
  await serves(server, newFunction(0));
  const version = (n) => {
    const code = zipOf({ "index.js": `${n}` }).toString("base64");
    return lambdaBytes("functions/f0/code", { ZipFile: code, Publish: true }).replace("POST", "PUT");
  };
  await fill(server, 10_000, version, /10000 versions/);
});

cappedTest(
  "200 aliases, and 512 KiB of them with policies",
  { ...FUNCTIONS, mib: 200, seconds: 30 },
  async (server) => {
    await serves(server, newFunction(0));
    const alias = (n) => lambdaBytes("functions/f0/aliases", { Name: `a${n}`, FunctionVersion: "$LATEST" });
    await fill(server, 200, alias, /200 aliases/);
    const SourceArn = topicArn("t".repeat(900));
    const statement = { Action: "lambda:InvokeFunction", Principal: "sns.amazonaws.com", SourceArn };
    let reply = { status: 201 };
    let count = 0;
    for (; reply.status === 201 && count < 600; count++) {
      const path = `functions/f0/policy?Qualifier=a${count % 200}`;
      reply = await exchange(server, lambdaBytes(path, { StatementId: `s${count}`, ...statement }));
    }
    assertRefused(reply, /at most 524288 bytes/);
    assert.ok(count > 350, `${count}`);
  },
);

/** Ten messages for `jobs.fifo`. */
const fifoBatch = (n, groupOf) =>
  callBytes("SendMessageBatch", {
    QueueUrl: "jobs.fifo",
    Entries: withIds(
      range(10).map((i) => ({
        MessageBody: "a",
        MessageDeduplicationId: `${n}-${i}`,
        MessageGroupId: groupOf(10 * n + i),
      })),
    ),
  });

cappedTest(
  "10,000,000 sends to a FIFO queue in five minutes",
  { ...HEAVY, mib: 3000, seconds: 300 },
  async (server) => {
    const queue = await createQueue(server, "jobs.fifo");
    const template = fifoBatch("#######", () => "g");
    const batch = (n) => template.replaceAll("#######", `${n}`.padStart(7, "0"));
    await pipeline(server, 1_000_000, batch);
    await queue.assertDepth({ visible: 10_000_000 });
    assertRefused(await exchange(server, batch(1_000_000)), /RequestThrottled/);
    await server.advance(360);
    await serves(server, batch(1_000_000));
  },
);

cappedTest("500,000 receive attempts in five minutes", { ...HEAVY, mib: 800, seconds: 120 }, async (server) => {
  const queue = await createQueue(server, "jobs.fifo");
  await queue.send("a");
  const receive = (n) =>
    callBytes("ReceiveMessage", {
      QueueUrl: "jobs.fifo",
      VisibilityTimeout: 0,
      ReceiveRequestAttemptId: `${n}`.padStart(128, "0"),
    });
  await fill(server, 500_000, receive, /RequestThrottled/);
  assert.deepEqual(await queue.receiveBodies({ VisibilityTimeout: 0 }), ["a"]);
  await server.advance(300);
  await serves(server, receive(500_000));
});

cappedTest("a receive sees 131,072 messages past a busy group", { mib: 300, seconds: 60 }, async (server) => {
  const queue = await createQueue(server, "jobs.fifo", { VisibilityTimeout: 3600 });
  // It reads whole segments, and the last is in memory.
  const groups = { 131_071: "near", 140_000: "far" };
  await pipeline(server, 15_000, (n) => fifoBatch(n, (number) => groups[number] ?? "busy"));
  const found = await queue.receiveAll();
  assert.deepEqual([...new Set(found.map((message) => message.Attributes.MessageGroupId))], ["busy", "near"]);
});

// Heavy because the calls must overlap, which a starved client cannot promise.
cappedTest("eight summaries at once", { ...HEAVY, mib: 500, seconds: 60 }, async (server) => {
  await createQueue(server, "jobs.fifo");
  await pipeline(server, 5000, (n) => fifoBatch(n, () => "g"));
  const summarize = () => callsTo(server).nixie("SummarizeMessages", { QueueUrl: "jobs.fifo" });
  const outcomes = async (count) =>
    (await Promise.all(range(count).map(summarize))).map(({ json }) => json.total ?? json.message);
  assert.deepEqual(
    new Set(await outcomes(24)),
    new Set([50_000, "8 summaries are running, which is the limit. Try again."]),
  );
  assert.deepEqual(await outcomes(8), Array(8).fill(50_000));
});
