// Putting, listing, tagging and deleting alarms.
import assert from "node:assert/strict";
import { paginateDescribeAlarmHistory, paginateDescribeAlarms } from "@aws-sdk/client-cloudwatch";
import { awsCli, runAwsCli } from "../support/clients.mjs";
import { jsonCall, queryCall } from "../support/http.mjs";
import { arnOf, numbered } from "../support/queue.mjs";
import { topicArn } from "../topics/topic.mjs";
import {
  alarmArn,
  alarmOn,
  CUSTOM,
  ofQueue,
  protocolTest,
  refusedWith,
  VISIBLE,
  Watcher,
  watchTest,
} from "./cloudwatch.mjs";

const FULL = {
  AlarmName: 'orders <dead> & "gone": é/🙂',
  AlarmDescription: "Two lines\r\nof text",
  ActionsEnabled: false,
  OKActions: [topicArn("b"), topicArn("a")],
  AlarmActions: [topicArn("a"), "arn:aws:lambda:us-east-1:000000000000:function:page:live"],
  InsufficientDataActions: [topicArn("c")],
  ...CUSTOM,
  Dimensions: [
    { Name: "Zone", Value: "b" },
    { Name: "App", Value: "a" },
  ],
  Statistic: "Average",
  Period: 300,
  Unit: "Count/Second",
  EvaluationPeriods: 3,
  DatapointsToAlarm: 2,
  Threshold: -0.1,
  ComparisonOperator: "LessThanOrEqualToThreshold",
  TreatMissingData: "ignore",
  EvaluateLowSampleCountPercentile: "evaluate",
};

function withoutTimes(alarm) {
  const { AlarmConfigurationUpdatedTimestamp, StateUpdatedTimestamp, StateTransitionedTimestamp, ...rest } = alarm;
  for (const time of [AlarmConfigurationUpdatedTimestamp, StateUpdatedTimestamp, StateTransitionedTimestamp]) {
    assert.ok(Math.abs(time - Date.now()) < 120_000, `${time}`);
  }
  return rest;
}

const added = (name) => ({
  AlarmArn: alarmArn(name),
  StateValue: "INSUFFICIENT_DATA",
  StateReason: "Unchecked: Initial alarm creation",
});
const namesOf = (reply) => reply.MetricAlarms.map((alarm) => alarm.AlarmName);

protocolTest("an alarm reads back as it was put, with nothing invented", async (watcher) => {
  await watcher.putMetricAlarm(FULL);
  assert.deepEqual(withoutTimes(await watcher.alarm(FULL.AlarmName)), { ...FULL, ...added(FULL.AlarmName) });

  const least = alarmOn(CUSTOM, { AlarmName: FULL.AlarmName });
  await watcher.putMetricAlarm(least);
  const defaults = {
    ActionsEnabled: true,
    OKActions: [],
    AlarmActions: [],
    InsufficientDataActions: [],
    Dimensions: [],
  };
  const reply = await watcher.describeAlarms({});
  assert.deepEqual(reply.MetricAlarms.map(withoutTimes), [{ ...least, ...defaults, ...added(FULL.AlarmName) }]);
  assert.deepEqual(reply.CompositeAlarms, []);
});

protocolTest("tags are set by the first put and by their own actions", async (watcher) => {
  const ResourceARN = alarmArn("alarm");
  const tags = async () => (await watcher.listTagsForResource({ ResourceARN })).Tags;
  await refusedWith(tags(), "ResourceNotFoundException");
  await watcher.putMetricAlarm(alarmOn(CUSTOM, { Tags: [{ Key: "team", Value: "a" }] }));
  await watcher.putMetricAlarm(alarmOn(CUSTOM, { Tags: [{ Key: "team", Value: "b" }] }));
  await watcher.tagResource({ ResourceARN, Tags: [{ Key: "empty", Value: "" }] });
  const tooMany = numbered(49).map((Key) => ({ Key, Value: "v" }));
  await refusedWith(watcher.tagResource({ ResourceARN, Tags: tooMany }), "InvalidParameterValue", /50/);
  assert.deepEqual(await tags(), [
    { Key: "empty", Value: "" },
    { Key: "team", Value: "a" },
  ]);
  await watcher.untagResource({ ResourceARN, TagKeys: ["team", "empty", "other"] });
  assert.deepEqual(await tags(), []);
});

protocolTest("a set state outlasts a put, and the history outlasts the alarm", async (watcher) => {
  const state = { AlarmName: "alarm", StateValue: "ALARM", StateReason: "drill", StateReasonData: '{"by":"me"}' };
  await refusedWith(watcher.setAlarmState(state), "ResourceNotFound");
  await watcher.putMetricAlarm(alarmOn(CUSTOM, { TreatMissingData: "ignore" }));
  await refusedWith(watcher.setAlarmState({ ...state, StateReasonData: "{" }), "InvalidFormat");
  await refusedWith(watcher.setAlarmState({ ...state, StateValue: "BAD" }), "ValidationError", /enum value set/);
  await watcher.setAlarmState(state);
  await watcher.putMetricAlarm(alarmOn(CUSTOM, { TreatMissingData: "ignore", Threshold: 5 }));
  const { AlarmName, StateValue, StateReason, StateReasonData, Threshold } = await watcher.alarm();
  assert.deepEqual({ AlarmName, StateValue, StateReason, StateReasonData, Threshold }, { ...state, Threshold: 5 });

  await watcher.deleteAlarms({ AlarmNames: ["unknown", "alarm", "alarm"] });
  assert.deepEqual(namesOf(await watcher.describeAlarms({})), []);
  assert.deepEqual(await watcher.history(), [
    'Alarm "alarm" created',
    "Alarm updated from INSUFFICIENT_DATA to ALARM",
    'Alarm "alarm" updated',
    'Alarm "alarm" deleted',
  ]);
  const [item] = (await watcher.describeAlarmHistory({ HistoryItemType: "StateUpdate" })).AlarmHistoryItems;
  const newState = { stateValue: "ALARM", stateReason: "drill", stateReasonData: { by: "me" } };
  assert.deepEqual(JSON.parse(item.HistoryData).newState, newState);
});

// In a cluster, these metrics belong to different shards.
watchTest("an alarm keeps its state and tags when it is given another metric", async (watcher) => {
  const Tags = [{ Key: "team", Value: "a" }];
  await watcher.putMetricAlarm(alarmOn(CUSTOM, { Tags, TreatMissingData: "ignore" }));
  await watcher.setAlarmState({ AlarmName: "alarm", StateValue: "ALARM", StateReason: "drill" });
  for (const name of numbered(6)) {
    await watcher.putMetricAlarm(alarmOn(ofQueue(name, VISIBLE), { TreatMissingData: "ignore" }));
    const { StateValue, Dimensions } = await watcher.alarm();
    assert.deepEqual([StateValue, Dimensions[0].Value], ["ALARM", name]);
  }
  assert.deepEqual((await watcher.listTagsForResource({ ResourceARN: alarmArn("alarm") })).Tags, Tags);
});

watchTest("listings filter and page, and keep to their region", async (watcher, server) => {
  const names = [...numbered(7, "a"), "b"];
  for (const AlarmName of names) {
    const own = AlarmName === "b" ? { AlarmActions: [topicArn("pager")], MetricName: "Other" } : {};
    await watcher.putMetricAlarm(alarmOn(CUSTOM, { AlarmName, TreatMissingData: "ignore", ...own }));
  }
  await new Watcher(server, "json", { region: "us-east-2" }).putMetricAlarm(alarmOn(CUSTOM, { AlarmName: "a9" }));
  await watcher.setAlarmState({ AlarmName: "a3", StateValue: "OK", StateReason: "" });
  const find = async (input) => namesOf(await watcher.describeAlarms(input));
  assert.deepEqual(await find({ AlarmNamePrefix: "a" }), names.slice(0, 7));
  assert.deepEqual(await find({ AlarmNames: ["b", "a1", "b", "a9"] }), ["a1", "b"]);
  assert.deepEqual(await find({ StateValue: "OK" }), ["a3"]);
  assert.deepEqual(await find({ ActionPrefix: topicArn("pag") }), ["b"]);
  assert.deepEqual(await find({ AlarmTypes: ["CompositeAlarm"] }), []);
  assert.deepEqual(namesOf(await watcher.describeAlarmsForMetric({ ...CUSTOM, MetricName: "Other" })), ["b"]);
  assert.deepEqual(namesOf(await watcher.describeAlarmsForMetric({ ...CUSTOM, Period: 60 })), []);

  const paging = { client: watcher, pageSize: 3 };
  const pages = [];
  for await (const page of paginateDescribeAlarms(paging, {})) pages.push(namesOf(page));
  assert.deepEqual(pages, [names.slice(0, 3), names.slice(3, 6), names.slice(6)]);
  const items = [];
  for await (const page of paginateDescribeAlarmHistory(paging, {})) items.push(...page.AlarmHistoryItems);
  assert.deepEqual(
    items.map((item) => item.AlarmName),
    [...names, "a3"].reverse(),
  );
  await refusedWith(watcher.describeAlarms({ NextToken: "/w==" }), "InvalidNextToken");
  await refusedWith(watcher.describeAlarms({ MaxRecords: 101 }), "ValidationError");
});

protocolTest("what cannot be honoured is refused, and stores nothing", async (watcher) => {
  const refusals = [
    [{ Metrics: [{ Id: "e", Expression: "m1+m2" }] }, /metric math/],
    [{ ThresholdMetricId: "band" }, /anomaly detection/],
    [{ ExtendedStatistic: "p99" }, /percentiles/],
    [{ EvaluationInterval: 60 }, /EvaluationInterval/],
    [{ Statistic: "sum" }, /enum value set: \[SampleCount, /],
    [{ ComparisonOperator: "GreaterThanUpperThreshold" }, /comparisonOperator/],
    [{ TreatMissingData: "notbreaching" }, /notBreaching/],
    [{ Unit: "Parsecs" }, /Unit/],
    [{ Period: 45 }, /10, 20, 30 or a multiple of 60/],
    [{ Period: 0 }, /Period/],
    [{ EvaluationPeriods: 361 }, /<= 3600/],
    [{ Period: 86_400, EvaluationPeriods: 8 }, /<= 604800/],
    [{ DatapointsToAlarm: 2 }, /DatapointsToAlarm/],
    [{ AlarmName: "two\nlines" }, /control characters/],
    [{ AlarmName: "x".repeat(256) }, /at most 255/],
    [{ AlarmActions: [arnOf("jobs")] }, /SNS topic or a Lambda function/],
    [{ OKActions: [topicArn("t.fifo")] }, /FIFO/],
    [{ AlarmActions: ["arn:aws:sns:eu-west-1:000000000000:t"] }, /Invalid region eu-west-1/],
    [{ AlarmActions: numbered(6).map(topicArn) }, /at most 5/],
  ];
  for (const [fields, message] of refusals) {
    await refusedWith(watcher.putMetricAlarm(alarmOn(CUSTOM, fields)), "ValidationError", message);
  }
  for (const name of ["Threshold", "Period", "Namespace", "MetricName"]) {
    await assert.rejects(watcher.putMetricAlarm(alarmOn(CUSTOM, { [name]: undefined })), new RegExp(name));
  }
  await refusedWith(watcher.putMetricAlarm(alarmOn(CUSTOM, { Threshold: NaN })), "InvalidParameterValue", /finite/);
  const composite = watcher.putCompositeAlarm({ AlarmName: "both", AlarmRule: "ALARM(a)" });
  await refusedWith(composite, "ValidationError", /composite alarms/);
  assert.deepEqual(await watcher.history(), []);
});

watchTest("a missing alarm is a 400, or a 404 for a client in Query mode", async (_, server) => {
  const input = { AlarmName: "none", StateValue: "OK", StateReason: "r" };
  const call = (headers) => jsonCall(server.url, "GraniteServiceVersion20100801.SetAlarmState", input, { headers });
  const plain = await call({});
  assert.deepEqual([plain.status, plain.json.__type], [400, "com.amazonaws.cloudwatch.v2010_08_01#ResourceNotFound"]);
  assert.equal((await call({ "x-amzn-query-mode": "true" })).status, 404);
  assert.equal((await queryCall(server.url, "SetAlarmState", { ...input, Version: "2010-08-01" })).status, 404);
});

watchTest("alarms, states, tags and history survive kill -9", { durable: true }, async (watcher, server) => {
  await watcher.putMetricAlarm({ ...FULL, Tags: [{ Key: "k", Value: "v" }] });
  await watcher.putMetricAlarm(alarmOn(CUSTOM));
  await watcher.deleteAlarms({ AlarmNames: ["alarm"] });
  await watcher.setAlarmState({ AlarmName: FULL.AlarmName, StateValue: "ALARM", StateReason: "drill" });
  const everything = async (client) => [
    (await client.describeAlarms({})).MetricAlarms,
    (await client.describeAlarmHistory({})).AlarmHistoryItems,
    (await client.listTagsForResource({ ResourceARN: alarmArn(FULL.AlarmName) })).Tags,
  ];
  const before = await everything(watcher);
  await server.restart();
  assert.deepEqual(await everything(new Watcher(server)), before);
});

watchTest("the aws CLI puts, tags and reads an alarm", async (watcher, server) => {
  const aws = (line) => awsCli(server.url, ["cloudwatch", ...line.split(/\s+/)]);
  await aws(`put-metric-alarm --alarm-name alarm --namespace AWS/SQS --metric-name ${VISIBLE} --statistic Sum
             --dimensions Name=QueueName,Value=jobs --period 10 --evaluation-periods 1 --threshold 0
             --comparison-operator GreaterThanThreshold`);
  await aws(`tag-resource --resource-arn ${alarmArn("alarm")} --tags Key=k,Value=v`);
  const [alarm] = (await aws("describe-alarms")).MetricAlarms;
  assert.deepEqual(alarm, { ...alarm, ...alarmOn(ofQueue("jobs", VISIBLE)) });
  const args = "cloudwatch set-alarm-state --alarm-name none --state-value OK --state-reason r".split(" ");
  assert.match((await runAwsCli(server.url, args)).stderr, /\(ResourceNotFound\).*no alarm named none/);
  assert.equal((await watcher.listTagsForResource({ ResourceARN: alarmArn("alarm") })).Tags.length, 1);
});
