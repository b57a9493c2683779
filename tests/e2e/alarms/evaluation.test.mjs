// When alarms change state.
import assert from "node:assert/strict";
import { createPair, createQueue, DAY, numbered } from "../support/queue.mjs";
import { eventually } from "../support/wait.mjs";
import { AGE, alarmOn, ARRIVALS, CUSTOM, ofQueue, VISIBLE, Watcher, watchTest } from "./cloudwatch.mjs";

watchTest("a depth alarm goes on with a dead letter, and off once the queue is drained", async (watcher, server) => {
  const { source, dlq } = await createPair(server);
  await watcher.putMetricAlarm(alarmOn(ofQueue(dlq.name, VISIBLE)));
  await server.advance(10);
  assert.equal(await watcher.state(), "OK");
  await source.send("a");
  await source.exhaust();
  await server.advance(10);
  const alarm = await watcher.alarm();
  assert.match(
    alarm.StateReason,
    /^Threshold Crossed: 1 datapoint \[1\.0 \(\d\d\/\d\d\/\d\d [\d:]{8}\)\] was greater than the threshold \(0\.0\)\.$/,
  );
  assert.deepEqual(JSON.parse(alarm.StateReasonData).recentDatapoints, [1]);
  await server.advance(DAY);
  await dlq.drain();
  await server.advance(10);
  assert.deepEqual(await watcher.changes(), ["OK", "ALARM", "OK"]);
});

watchTest("arrivals catch a dead letter that is consumed at once, and sends do not", async (watcher, server) => {
  const { source, dlq } = await createPair(server);
  for (const Period of [10, 300])
    await watcher.putMetricAlarm(alarmOn(ofQueue(dlq.name, ARRIVALS), { AlarmName: `${Period}`, Period }));
  await watcher.putMetricAlarm(alarmOn(ofQueue(dlq.name, "NumberOfMessagesSent"), { AlarmName: "sent" }));
  await server.advance(10);
  await source.send("a");
  await source.exhaust();
  await dlq.drain();
  await server.advance(DAY);
  assert.deepEqual(await watcher.changes("10"), ["OK", "ALARM", "OK"]);
  assert.deepEqual(await watcher.changes("300"), ["OK", "ALARM", "OK"]);
  assert.deepEqual(await watcher.changes("sent"), ["OK"]);
});

watchTest("an age alarm goes on with no call to the queue, after enough periods", async (watcher, server) => {
  await (await createQueue(server)).send("a");
  const fields = { Statistic: "Maximum", Period: 300, EvaluationPeriods: 3, Threshold: 3600 };
  await watcher.putMetricAlarm(alarmOn(ofQueue("jobs", AGE), fields));
  await server.advance(4000);
  assert.equal(await watcher.state(), "OK");
  await server.advance(300);
  assert.match((await watcher.alarm()).StateReason, /3 datapoints .* were greater than the threshold \(3600\.0\)/);
});

watchTest("missing data is treated as each alarm asks", async (watcher, server) => {
  const treatments = ["missing", "ignore", "breaching", "notBreaching"];
  for (const name of treatments) {
    await watcher.putMetricAlarm(alarmOn(CUSTOM, { AlarmName: name, TreatMissingData: name, Period: 60 }));
  }
  const states = () => Promise.all(treatments.map((name) => watcher.state(name)));
  await watcher.putMetricData({
    Namespace: CUSTOM.Namespace,
    MetricData: [{ MetricName: CUSTOM.MetricName, Value: 1 }],
  });
  await server.advance(10);
  assert.deepEqual(await states(), ["ALARM", "ALARM", "ALARM", "ALARM"]);
  await server.advance(600);
  assert.deepEqual(await states(), ["INSUFFICIENT_DATA", "ALARM", "ALARM", "OK"]);
  assert.equal((await watcher.alarm("missing")).StateReason, "Insufficient Data: 1 datapoint was unknown.");
});

watchTest("a state that was set gives way to the metric", async (watcher, server) => {
  await createQueue(server);
  await watcher.putMetricAlarm(alarmOn(ofQueue("jobs", VISIBLE), { Period: 60 }));
  await watcher.setAlarmState({ AlarmName: "alarm", StateValue: "ALARM", StateReason: "drill" });
  await server.advance(10);
  assert.equal(await watcher.state(), "ALARM");
  await server.advance(50);
  assert.equal(await watcher.state(), "OK");
});

watchTest("an alarm on a metric that the server never reports says so", async (watcher, server) => {
  await createQueue(server);
  await watcher.putMetricAlarm(alarmOn(ofQueue("jobs", "ApproximateNumberOfMessages")));
  await server.advance(10);
  assert.match((await watcher.alarm()).StateReason, /reports no metric of this name/);
});

watchTest("a round that takes many turns judges every alarm", async (watcher, server) => {
  await (await createQueue(server)).send("a");
  const fields = { EvaluationPeriods: 360, DatapointsToAlarm: 1 };
  for (const AlarmName of numbered(100))
    await watcher.putMetricAlarm(alarmOn(ofQueue("jobs", VISIBLE), { AlarmName, ...fields }));
  await server.advance(10);
  assert.equal((await watcher.describeAlarms({ StateValue: "ALARM" })).MetricAlarms.length, 100);
});

watchTest("a death just before kill -9 still raises its alarm, once", { durable: true }, async (watcher, server) => {
  await watcher.putMetricAlarm(alarmOn(ofQueue("jobs-dlq", ARRIVALS)));
  await createPair(server, { dead: ["a"] });
  await server.restart();
  const raised = async () => (await new Watcher(server).changes()).filter((state) => state === "ALARM").length;
  await eventually(async () => assert.equal(await raised(), 1), { intervalMs: 200 });
  await server.restart();
  assert.equal(await raised(), 1);
});
