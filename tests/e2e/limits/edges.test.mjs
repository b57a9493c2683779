// The stated limits on one request, each tried at its edge and one past it.
import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { createQueue, MIB, range, text } from "../support/queue.mjs";
import { Random } from "../support/random.mjs";
import { serverTest } from "../support/server.mjs";
import { callsTo, members } from "./calls.mjs";

const KIB = 1024;
const FORM = { "content-type": "application/x-www-form-urlencoded" };
const LIST = { "content-type": "application/x-amz-json-1.0", "x-amz-target": "AmazonSQS.ListQueues" };
const CBOR = { "content-type": "application/cbor", "smithy-protocol": "rpc-v2-cbor" };

const a = (count) => "a".repeat(count);
const nested = (depth) => `${"[".repeat(depth)}${"]".repeat(depth)}`;

async function furnish(server) {
  const calls = callsTo(server);
  await createQueue(server, "jobs");
  assert.equal((await calls.sns("CreateTopic", { Name: "events" })).status, 200);
  assert.equal((await calls.createFunction("worker")).status, 201);
  return calls;
}

function edgesOf({ sqs, sns, nixie, cloudwatch, lambda, post, subscribe, createFunction }) {
  const cbor = (hex) =>
    post("/service/GraniteServiceVersion20100801/operation/ListMetrics", CBOR, Buffer.from(`a16178${hex}`, "hex"));
  const setPolicy = (Policy) => sqs("SetQueueAttributes", { Attributes: { Policy } });
  const list = (input) => nixie("ListMessages", { QueueUrl: "jobs", ...input });
  const invoke = (type, body) =>
    lambda("POST", "functions/worker/invocations", body, { "x-amz-invocation-type": type });
  let queues = 0;
  const filter = async (policy) => {
    await sqs("CreateQueue", { QueueName: `q${++queues}` });
    return subscribe(`q${queues}`, policy);
  };
  const attributes = (count) =>
    range(count).flatMap((n) => [
      [`MessageAttributes.entry.${n + 1}.Name`, `k${n}`],
      [`MessageAttributes.entry.${n + 1}.Value.DataType`, "String"],
      [`MessageAttributes.entry.${n + 1}.Value.StringValue`, "v"],
    ]);
  const trace = (n) => ({ AWSTraceHeader: text("Root=1-5759e988-bd862e3fe1be46a994272793;k=".padEnd(n, "a")) });
  const metricData = (n) => range(n).map(() => ({ MetricName: "m", Value: 1 }));

  // prettier-ignore
  return [
    ["JSON values", 100_000, /more than 100000 values/, (n) => post("/", LIST, JSON.stringify({ x: Array(n - 2).fill(0) }))],
    ["CBOR values", 100_000, /more than 100000 values/, (n) => cbor(`9f${"00".repeat(n - 2)}ff`)],
    ["CBOR levels", 32, /more than 32 deep/, (n) => cbor(`${"81".repeat(n - 1)}00`)],
    ["Query parameters", 20_000, /more than 20000/, (n) => post("/", FORM, `Action=ListQueues&${range(n - 1).join("&")}`)],
    ["parts of a Query name", 12, /deeply nested/, (n) => post("/", FORM, `Action=ListQueues&a${".a".repeat(n - 1)}=1`)],
    ["inflated bytes", 8 * MIB, /once it is inflated/, (n) => post("/", { ...LIST, "content-encoding": "gzip" }, gzipSync("{}".padEnd(n)))],
    ["tags", 50, /limit is 50/, (n) => sqs("TagQueue", { Tags: members(n, "v") })],
    ["bytes of a policy", 20 * KIB, /20480 bytes/, (n) => setPolicy(`{"Id":"${a(n - 9)}"}`)],
    ["bytes of an attribute", 256 * KIB, /longer than 262144/, (n) => setPolicy("{}".padEnd(n))],
    ["bytes of a trace header", KIB, /AWSTraceHeader/, (n) => sqs("SendMessage", { MessageBody: "a", MessageSystemAttributes: trace(n) })],
    ["bytes of a search", 4096, /4,096 bytes/, (n) => list({ Search: a(n) })],
    ["bytes of an expression", MIB, /Where/, (n) => list({ Where: "true".padEnd(n) })],
    ["terms of an expression", 10_000, /Where/, (n) => list({ Where: Array(n).fill("true").join(" or ") })],
    ["levels of an expression", 32, /Where/, (n) => list({ Where: `${"(".repeat(n - 1)}true${")".repeat(n - 1)}` })],
    ["bytes of a publication", 256 * KIB, /too long/, (n) => sns("Publish", { Message: a(n) })],
    ["attributes of a publication", 100, /at most 100/, (n) => sns("Publish", { Message: "a", ...Object.fromEntries(attributes(n)) })],
    ["characters of a subject", 100, /Subject/, (n) => sns("Publish", { Message: "a", Subject: "é".repeat(n) })],
    ["keys of a filter", 5, /more than 5 keys/, (n) => filter(members(n, [1]))],
    ["combinations of a filter", 150, /too complex/, (n) => filter({ k: range(n) })],
    ["excluded wildcards of a filter", 150, /too complex/, (n) => filter({ k: [{ "anything-but": { wildcard: Array(n).fill("*a*") } }] })],
    ["bytes of a filter", 256 * KIB, /at most 262144/, (n) => filter('{"k":[1]}'.padEnd(n))],
    ["bytes of a filter's key", KIB, /longer than 1024/, (n) => filter({ [a(n)]: [1] })],
    ["data of metrics", 1000, /1000|1,000/, (n) => cloudwatch("PutMetricData", { Namespace: "n", MetricData: metricData(n) })],
    ["bytes of a payload", 6 * MIB, /limit is 6291456/, (n) => invoke("DryRun", `"${a(n - 2)}"`)],
    ["bytes of an event", MIB, /limit is 1048576/, (n) => invoke("Event", `"${a(n - 2)}"`)],
    ["levels of a payload", 1000, /deep/, (n) => invoke("DryRun", nested(n))],
    ["entries of a zip", 200_000, /more than 200000/, (n) => createFunction(`f${n}`, range(n / 100 >> 0).map((i) => [`${i}/${"a/".repeat(i === 0 ? 98 + (n % 100) : 98)}f`, ""]))],
  ];
}

serverTest(
  "a request at a limit is served, and one past it is told why not",
  { args: ["--functions"] },
  async (server, t) => {
    for (const [what, most, reason, attempt] of edgesOf(await furnish(server))) {
      await t.test(`${most} ${what}`, async () => {
        const [at, past] = [await attempt(most), await attempt(most + 1)];
        assert.ok(at.status < 300, at.text.slice(0, 2000));
        assert.ok(past.status >= 400 && past.status < 500, `${past.status}`);
        assert.match(past.text, reason);
      });
    }
  },
);

serverTest("a payload with a malformed escape is not taken for JSON", { args: ["--functions"] }, async (server) => {
  const { lambda } = await furnish(server);
  const statusOf = async (payload) =>
    (await lambda("POST", "functions/worker/invocations", payload, { "x-amz-invocation-type": "DryRun" })).status;
  assert.deepEqual([await statusOf('"\\ud800"'), await statusOf('"\\ud8zz"')], [204, 400]);
});

serverTest("a damaged continuation token gives a page or a refusal", { args: ["--functions"] }, async (server) => {
  const { sqs, sns, nixie, cloudwatch, lambda, createFunction } = await furnish(server);
  const metric = { Namespace: "n", MetricName: "m" };
  const rule = { Statistic: "Sum", Period: 60, EvaluationPeriods: 1, Threshold: 1 };
  const now = Math.floor(Date.now() / 1000);
  for (const n of range(101)) await sns("CreateTopic", { Name: `t${n}` });
  for (const n of range(2)) {
    await sqs("CreateQueue", { QueueName: `q${n}` });
    await sqs("SendMessage", { MessageBody: "a" });
    await createFunction(`f${n}`);
    await cloudwatch("PutMetricData", {
      Namespace: "n",
      MetricData: [{ MetricName: "m", Value: 1, Timestamp: now - 120 * (n + 1) }],
    });
    await cloudwatch("PutMetricAlarm", {
      AlarmName: `a${n}`,
      ComparisonOperator: "LessThanThreshold",
      ...metric,
      ...rule,
    });
  }
  const MetricDataQueries = [{ Id: "q", MetricStat: { Metric: metric, Period: 60, Stat: "Sum" } }];
  const listings = [
    (NextToken) => sqs("ListQueues", { MaxResults: 1, NextToken }),
    (NextToken) => sns("ListTopics", NextToken && { NextToken }),
    (NextToken) => nixie("ListMessages", { QueueUrl: "jobs", MaxResults: 1, NextToken }),
    (NextToken) => cloudwatch("DescribeAlarms", { MaxRecords: 1, NextToken }),
    (NextToken) => cloudwatch("DescribeAlarmHistory", { MaxRecords: 1, NextToken }),
    (NextToken) =>
      cloudwatch("GetMetricData", {
        StartTime: now - 600,
        EndTime: now,
        MaxDatapoints: 1,
        MetricDataQueries,
        NextToken,
      }),
    (token = "") => lambda("GET", `functions?MaxItems=1&Marker=${encodeURIComponent(token)}`),
  ];
  const random = new Random("tokens");
  // CloudWatch's tokens are texts, each after its length.
  const numbers = ["-1", "0", "7", "9223372036854775807", "-9223372036854775808"].map(
    (n) => String.fromCharCode(n.length) + n,
  );
  const extremes = numbers.flatMap((first) => numbers.map((second) => Buffer.from(first + second)));
  for (const list of listings) {
    const first = await list();
    const token = /Next(?:Token|Marker)(?:":"|>)([^"<]+)/.exec(first.text)?.[1];
    assert.ok(token, first.text);
    const damaged = range(25).map(() => {
      const bytes = Buffer.from(token, "base64");
      bytes[random.between(0, bytes.length - 1)] = random.between(0, 255);
      return bytes.subarray(0, random.between(1, 2 * bytes.length));
    });
    for (const bytes of [...damaged, ...extremes]) {
      const { status, text } = await list(bytes.toString("base64"));
      assert.ok(status === 200 || status === 400, `${list} ${bytes.toString("hex")}: ${text}`);
    }
  }
});
