// What alarms cost while nothing happens, and how soon one tells of a death.
import { setTimeout as sleep } from "node:timers/promises";

import { inParallel } from "./rounds.mjs";
import { startNixie, until } from "./server.mjs";

const stepMillis = 10_000;

const cloudWatch = (server, action, request) => server.call(action, request, "GraniteServiceVersion20100801");

const putAlarm = (server, queue, MetricName, fields) =>
  cloudWatch(server, "PutMetricAlarm", {
    AlarmName: queue.name,
    Namespace: "AWS/SQS",
    MetricName,
    Dimensions: [{ Name: "QueueName", Value: queue.name }],
    Statistic: "Sum",
    Period: 10,
    EvaluationPeriods: 1,
    Threshold: 0,
    ComparisonOperator: "GreaterThanThreshold",
    ...fields,
  });

async function* idleAlarms({ folder, sized, quick }) {
  const count = sized(10_000);
  const server = await startNixie(folder);
  await inParallel(count, async (index) => {
    const queue = await server.createQueue(`idle-${index}`);
    await putAlarm(server, queue, "ApproximateNumberOfMessagesVisible", { Period: 60, EvaluationPeriods: 5 });
  });
  const inState = async (StateValue) => (await cloudWatch(server, "DescribeAlarms", { StateValue })).MetricAlarms;
  await until("every alarm has been judged", async () => (await inState("INSUFFICIENT_DATA")).length === 0);
  await server.settled();

  const millis = (quick ? 1 : 2) * stepMillis;
  const before = server.cpuSeconds();
  await sleep(millis);
  const busy = (server.cpuSeconds() - before) / (millis / 1000);
  const memory = server.child.peakMebibytes();
  if ((await inState("ALARM")).length > 0) throw new Error("an alarm on an empty queue is on");
  const start = performance.now();
  const page = await (await fetch(`http://127.0.0.1:${server.port}/metrics`)).text();
  const scrape = performance.now() - start;
  if (page.match(/^nixie_alarm_state.*"OK"/gm).length !== count) throw new Error("/metrics lacks some alarms");

  yield { name: "10,000 idle queues with alarms: CPU", value: 100 * busy, unit: "% of a core", atMost: 2 };
  yield { name: "10,000 idle queues with alarms: peak memory", value: memory, unit: "MiB", atMost: 200 };
  yield { name: "10,000 idle queues with alarms: one scrape of /metrics", value: scrape, unit: "ms" };
}

// Twenty messages die half a second apart, so one of them just misses a step.
async function* alertDelay({ folder }) {
  const server = await startNixie(folder);
  const inbox = await server.createQueue("inbox");
  const TopicArn = await server.createTopic("alerts");
  await server.callSns("Subscribe", { TopicArn, Protocol: "sqs", Endpoint: (await inbox.attributes()).QueueArn });
  const deaths = 20;
  const diedAt = new Map();
  const kill = async (number) => {
    const dlq = await server.createQueue(`dlq-${number}`);
    await putAlarm(server, dlq, "NumberOfDeadLetterArrivals", { AlarmActions: [TopicArn] });
    const policy = { deadLetterTargetArn: (await dlq.attributes()).QueueArn, maxReceiveCount: 1 };
    const { url: QueueUrl } = await server.createQueue(`source-${number}`, { RedrivePolicy: JSON.stringify(policy) });
    await server.call("SendMessage", { QueueUrl, MessageBody: "poison" });
    await server.call("ReceiveMessage", { QueueUrl, VisibilityTimeout: 0 });
    await sleep((number * stepMillis) / deaths);
    diedAt.set(dlq.name, performance.now());
    await server.call("ReceiveMessage", { QueueUrl });
  };
  const delays = [];
  const listen = until("every alert has come", async () => {
    const poll = { QueueUrl: inbox.url, WaitTimeSeconds: 20, MaxNumberOfMessages: 10, VisibilityTimeout: 600 };
    for (const { Body } of (await server.call("ReceiveMessage", poll)).Messages ?? []) {
      delays.push(performance.now() - diedAt.get(JSON.parse(JSON.parse(Body).Message).AlarmName));
    }
    return delays.length === deaths;
  });
  await Promise.all([listen, ...Array.from({ length: deaths }, (_, number) => kill(number))]);
  yield { name: "Death to alert, slowest of 20", value: Math.max(...delays) / 1000, unit: "s", atMost: 15 };
}

export const alarmCells = { "idle-alarms": idleAlarms, alert: alertDelay };
