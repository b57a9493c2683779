// From a death to a person: alarm actions, and the metrics of topics and functions.
/* global note */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { allow, credentialsOf, isAllowed, startGuarded } from "../deployment/keys.mjs";
import { createFunction, functionArn } from "../functions/scene.mjs";
import { ACCOUNT, REGION, run } from "../support/processes.mjs";
import { createPair, createQueue, createSource, range } from "../support/queue.mjs";
import { startServer } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";
import { startMailServer, startWebhook } from "../topics/peers.mjs";
import { createTopic, deadLettersTo, isSigned, topicArn } from "../topics/topic.mjs";
import { alarmArn, alarmOn, ARRIVALS, CUSTOM, metricOf, ofQueue, Watcher, watchTest } from "./cloudwatch.mjs";
import { fromRoot, scrape } from "./prometheus.mjs";

const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}\+0000$/;
const FUNCTIONS = { args: ["--functions"] };

const set = (watcher, StateValue) => watcher.setAlarmState({ AlarmName: "alarm", StateValue, StateReason: "drill" });
const statesIn = async (queue) =>
  (await queue.drain()).map(({ Body }) => JSON.parse(JSON.parse(Body).Message).NewStateValue);

test("with the manual's alarm, a dead letter arrives as an e-mail and a signed webhook", async (t) => {
  const [smtp, hook] = await Promise.all([startMailServer(t), startWebhook(t)]);
  const server = await startServer(t, { durable: true, args: smtp.args });
  const topic = await createTopic(server, "alerts");
  await smtp.join(topic, "on-call@example.com");
  await hook.join(topic);
  const [, command] = readFileSync(fromRoot("docs/monitoring.md"), "utf8").match(/```sh\naws (cloudwatch put[^`]+)/);
  const aws = `"${process.env.NIXIE_TEST_AWS_CLI ?? "/usr/bin/aws"}" --endpoint-url ${server.url}`;
  const { code, stderr } = await run("bash", ["-c", `${aws} ${command}`]);
  assert.equal(code, 0, stderr);

  const dlq = await createQueue(server, "orders-dlq");
  const source = await createSource(dlq, "orders");
  await source.send("poison");
  await source.exhaust();

  const subject = 'ALARM: "orders-dying" in US East (N. Virginia)';
  const mail = (await smtp.received(2))[1];
  assert.deepEqual([mail.to, mail.headers.subject], [["on-call@example.com"], subject]);
  assert.match(mail.text, /^The alarm .* to ALARM [^]*Threshold Crossed: 1 datapoint \[1\.0 [^]*QueueName: orders-dlq/);
  const envelope = JSON.parse((await hook.received(1))[0].body);
  assert.ok(await isSigned(envelope));
  assert.deepEqual([envelope.Subject, envelope.MessageAttributes], [subject, undefined]);
  assert.equal(JSON.parse(envelope.Message).Trigger.MetricName, ARRIVALS);
});

watchTest("a topic gets AWS's message", async (watcher, server) => {
  const topic = await createTopic(server);
  const inbox = await topic.queue("inbox", { RawMessageDelivery: true });
  const fields = { AlarmActions: [topic.arn], Statistic: "SampleCount", Period: 300, TreatMissingData: "ignore" };
  await watcher.putMetricAlarm(alarmOn(ofQueue("dlq", ARRIVALS), fields));
  await set(watcher, "ALARM");
  const { StateChangeTime, AlarmConfigurationUpdatedTimestamp, ...rest } = JSON.parse(
    (await inbox.receiveOne({ WaitTimeSeconds: 20 })).Body,
  );
  for (const time of [StateChangeTime, AlarmConfigurationUpdatedTimestamp]) assert.match(time, TIME);
  assert.deepEqual(rest, {
    AlarmName: "alarm",
    AlarmDescription: null,
    AWSAccountId: ACCOUNT,
    NewStateValue: "ALARM",
    NewStateReason: "drill",
    Region: "US East (N. Virginia)",
    AlarmArn: alarmArn("alarm"),
    OldStateValue: "INSUFFICIENT_DATA",
    OKActions: [],
    AlarmActions: [topic.arn],
    InsufficientDataActions: [],
    ActionExecutedAfterMuteWindow: false,
    Trigger: {
      MetricName: ARRIVALS,
      Namespace: "AWS/SQS",
      StatisticType: "Statistic",
      Statistic: "SAMPLE_COUNT",
      Unit: null,
      Dimensions: [{ name: "QueueName", value: "dlq" }],
      Period: 300,
      EvaluationPeriods: 1,
      ComparisonOperator: "GreaterThanThreshold",
      Threshold: 0,
      TreatMissingData: "ignore",
      EvaluateLowSampleCountPercentile: "",
    },
  });
});

watchTest("actions fire on a change while enabled, and the history tells how they went", async (watcher, server) => {
  const topic = await createTopic(server);
  const inbox = await topic.queue("inbox");
  const actions = {
    AlarmActions: [topic.arn, topic.arn],
    OKActions: [topic.arn],
    InsufficientDataActions: [topicArn("none")],
  };
  await watcher.putMetricAlarm(alarmOn(CUSTOM, { ...actions, TreatMissingData: "ignore" }));
  await set(watcher, "ALARM");
  await set(watcher, "ALARM");
  await watcher.disableAlarmActions({ AlarmNames: ["alarm"] });
  await set(watcher, "OK");
  await set(watcher, "ALARM");
  await watcher.enableAlarmActions({ AlarmNames: ["alarm"] });
  await set(watcher, "OK");
  await set(watcher, "INSUFFICIENT_DATA");
  await server.advance(0);
  assert.deepEqual(await statesIn(inbox), ["ALARM", "OK"]);
  assert.deepEqual(await watcher.history("Action"), [
    `Successfully executed action ${topic.arn}`,
    `Successfully executed action ${topic.arn}`,
    `Failed to execute action ${topicArn("none")}. It does not exist.`,
  ]);
});

watchTest("each change alerts exactly once through kill -9", { durable: true }, async (first, server) => {
  const topic = await createTopic(server);
  const inbox = await topic.queue("inbox");
  const fields = { AlarmActions: [topic.arn], OKActions: [topic.arn], TreatMissingData: "ignore" };
  await first.putMetricAlarm(alarmOn(CUSTOM, fields));
  for (let round = 0; round < 8; round++) {
    const watcher = new Watcher(server);
    const flips = range(10).map((n) => set(watcher, n % 2 === 0 ? "ALARM" : "OK"));
    const ended = Promise.allSettled(flips);
    await flips[round];
    await server.restart();
    await ended;
  }
  const changes = await new Watcher(server).changes();
  assert.ok(changes.length >= 8);
  await inbox.reachesDepth({ visible: changes.length });
  assert.deepEqual(await statesIn(inbox), changes);
});

watchTest("a function gets AWS's event", FUNCTIONS, async (watcher, server) => {
  const pager = await createFunction(server, async (event) => note(event));
  const metric = ofQueue("jobs-dlq", ARRIVALS);
  await watcher.putMetricAlarm(alarmOn(metric, { AlarmActions: [pager.arn], AlarmDescription: "why" }));
  await createPair(server, { dead: ["a"] });
  await server.advance(10);
  const [{ time, alarmData, ...rest }] = await pager.noted(1);
  assert.match(time, TIME);
  assert.deepEqual(rest, { source: "aws.cloudwatch", alarmArn: alarmArn("alarm"), accountId: ACCOUNT, region: REGION });
  assert.deepEqual([alarmData.alarmName, alarmData.state.value, alarmData.state.timestamp], ["alarm", "ALARM", time]);
  assert.notEqual(alarmData.previousState.value, "ALARM");
  assert.equal(alarmData.configuration.description, "why");
  assert.deepEqual(alarmData.configuration.metrics[0].metricStat, {
    metric: { namespace: "AWS/SQS", name: ARRIVALS, dimensions: { QueueName: "jobs-dlq" } },
    period: 10,
    stat: "Sum",
  });
});

test("with keys, an alarm's actions go only where its author may send", async (t) => {
  const server = await startGuarded(t, { author: [allow("cloudwatch:*"), allow("sns:Publish", topicArn("mine"))] });
  const watcher = new Watcher(server, "json", { credentials: credentialsOf("author") });
  const mayPut = (fields) => isAllowed(watcher.putMetricAlarm(alarmOn(CUSTOM, fields)));
  assert.equal(await mayPut({ AlarmActions: [topicArn("mine"), topicArn("theirs")] }), false);
  assert.equal(await mayPut({ OKActions: [functionArn("worker")] }), false);
  assert.deepEqual(await watcher.history(), []);
  assert.equal(await mayPut({ AlarmActions: [topicArn("mine")] }), true);
  const viewer = new Watcher(server, "cbor", { credentials: credentialsOf("viewer") });
  assert.deepEqual((await viewer.alarm()).AlarmActions, [topicArn("mine")]);
  assert.equal(await isAllowed(set(viewer, "ALARM")), false);
  assert.equal(await isAllowed(viewer.deleteAlarms({ AlarmNames: ["alarm"] })), false);
});

const sumsReach = (watcher, server, metricNamed, expected) =>
  eventually(async () => {
    await server.advance(10);
    assert.deepEqual(await watcher.sums(metricNamed, Object.keys(expected)), expected);
  });

watchTest("a topic counts what it delivers, filters out and dead-letters", async (watcher, server) => {
  const topic = await createTopic(server);
  const dlq = await createQueue(server, "dlq");
  await topic.queue("all");
  await topic.queue("none", { FilterPolicy: { kind: ["other"] } });
  const gone = await topic.queue("gone", deadLettersTo(dlq));
  await gone.call("deleteQueue");
  for (const message of ["one", "three"]) await topic.publish(message);
  await sumsReach(watcher, server, (name) => metricOf("AWS/SNS", "TopicName")("events", name), {
    NumberOfMessagesPublished: 2,
    PublishSize: 8,
    NumberOfNotificationsDelivered: 2,
    NumberOfNotificationsFilteredOut: 2,
    NumberOfNotificationsFailed: 2,
    NumberOfNotificationsRedrivenToDlq: 2,
  });
  await sumsReach(watcher, server, (name) => ofQueue("dlq", name), { [ARRIVALS]: 2, NumberOfMessagesSent: 2 });
  const page = await scrape(server);
  assert.equal(page.get(`nixie_topic_failed_total{topic="events",region="${REGION}"}`), 2);
  assert.equal(page.get(`nixie_deaths_total{source="${gone.subscription.arn}",reason="undeliverable"}`), 2);
});

watchTest("a function counts its invocations, errors and dead letters", FUNCTIONS, async (watcher, server) => {
  const dlq = await createQueue(server, "dlq");
  const worker = await createFunction(server, async (event) => event.job.id, {
    DeadLetterConfig: { TargetArn: dlq.arn },
  });
  await worker.onEvents({ MaximumRetryAttempts: 0 });
  const errors = `nixie_function_errors_total{function="worker",region="${REGION}"}`;
  assert.equal((await scrape(server)).get(errors), 0);
  await worker.result({ job: { id: 1 } });
  await worker.submit({});
  await dlq.reachesDepth({ visible: 1 });
  const metric = (name) => metricOf("AWS/Lambda", "FunctionName")("worker", name);
  await sumsReach(watcher, server, metric, { Invocations: 2, Errors: 1, Throttles: 0, AsyncEventsReceived: 1 });
  assert.equal(await watcher.overall(metric("Errors"), "Average"), 0.5);
  assert.equal(await watcher.overall(metric("Duration"), "SampleCount"), 2);
  const page = await scrape(server);
  assert.equal(page.get(errors), 1);
  assert.equal(page.get(`nixie_deaths_total{source="${worker.arn}",reason="function-error"}`), 1);
});
