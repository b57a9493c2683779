// Functions with topics, alarms and metrics.
/* global note */
import assert from "node:assert/strict";
import { alarmArn, alarmOn, ARRIVALS, metricOf, ofQueue, Watcher } from "../alarms/cloudwatch.mjs";
import { createPair, createQueue } from "../support/queue.mjs";
import { eventually } from "../support/wait.mjs";
import { createTopic, deadLettersTo, RAW } from "../topics/topic.mjs";
import { createFunction, functionTest } from "./scene.mjs";

const noting = async (event, context) => note([event, context.invokedFunctionArn]);
const amountOf = async (event) => event.amount.toFixed();

functionTest("a topic invokes an alias, and uses the subscription's DLQ once that is gone", async (server) => {
  const [topic, dlq] = [await createTopic(server), await createQueue(server, "dead")];
  const fn = await createFunction(server, noting, { Publish: true });
  const { AliasArn } = await fn.call("createAlias", { Name: "live", FunctionVersion: "1" });
  await topic.subscribe("lambda", AliasArn, deadLettersTo(dlq));
  await topic.publish("first");
  const [[event, invokedAs]] = await fn.noted(1);
  assert.deepEqual([event.Records[0].Sns.Message, invokedAs], ["first", AliasArn]);
  await fn.call("deleteAlias", { Name: "live" });
  await topic.publish("second");
  await dlq.reachesDepth({ visible: 1 });
});

functionTest("a topic can be a function's dead-letter target", async (server) => {
  const topic = await createTopic(server);
  const queue = await topic.queue("subscriber", RAW);
  const fn = await createFunction(server, amountOf, { DeadLetterConfig: { TargetArn: topic.arn } });
  await fn.onEvents({ MaximumRetryAttempts: 0 });
  const id = await fn.submit({ amount: null });
  await queue.reachesDepth({ visible: 1 });
  const { Body, MessageAttributes } = await queue.receiveOne();
  assert.deepEqual([Body, MessageAttributes.RequestID.StringValue], ['{"amount":null}', id]);
});

functionTest("an alarm on dead letters invokes a function", async (server) => {
  const fn = await createFunction(server, noting);
  const { source, dlq } = await createPair(server);
  await new Watcher(server).putMetricAlarm(alarmOn(ofQueue(dlq.name, ARRIVALS), { AlarmActions: [fn.arn] }));
  await source.send("poison");
  await source.exhaust();
  await server.advance(10);
  const [[event]] = await fn.noted(1);
  assert.deepEqual([event.alarmArn, event.alarmData.state.value], [alarmArn("alarm"), "ALARM"]);
});

functionTest("invocations, errors, drops and filtered messages reach CloudWatch", async (server) => {
  const fn = await createFunction(server, amountOf);
  await fn.onEvents({ MaximumRetryAttempts: 0 });
  await fn.result({ amount: 1 });
  await fn.submit({});
  const queue = await createQueue(server, "jobs", { VisibilityTimeout: 43_200 });
  await queue.sendAll(["wanted", "other", "other"]);
  await fn.trigger(queue, { FilterCriteria: { Filters: [{ Pattern: '{"body":["wanted"]}' }] } });
  const expected = {
    Invocations: 3,
    Errors: 2,
    AsyncEventsReceived: 1,
    AsyncEventsDropped: 1,
    FilteredOutEventCount: 2,
  };
  const watcher = new Watcher(server);
  const sumOf = async (name) => [name, await watcher.overall(metricOf("AWS/Lambda", "FunctionName")("worker", name))];
  const check = async () => {
    await server.advance(10);
    assert.deepEqual(Object.fromEntries(await Promise.all(Object.keys(expected).map(sumOf))), expected);
  };
  await eventually(check, { intervalMs: 200 });
});
