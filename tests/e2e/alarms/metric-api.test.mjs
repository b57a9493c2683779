// PutMetricData, GetMetricStatistics, GetMetricData and ListMetrics.
import assert from "node:assert/strict";
import { paginateGetMetricData, paginateListMetrics } from "@aws-sdk/client-cloudwatch";
import { createQueue, DAY, numbered, range } from "../support/queue.mjs";
import { ARRIVALS, CUSTOM, ofQueue, protocolTest, refusedWith, Watcher, watchTest } from "./cloudwatch.mjs";

const BASE = Math.floor(Date.now() / 3600_000) * 3600_000 - 3600_000;
const minute = (number) => new Date(BASE + number * 60_000);
const SPAN = { StartTime: minute(0), EndTime: minute(60) };
const ALL = ["SampleCount", "Average", "Sum", "Minimum", "Maximum"];

const put = (watcher, ...data) =>
  watcher.putMetricData({
    Namespace: CUSTOM.Namespace,
    MetricData: data.map((datum) => ({ MetricName: CUSTOM.MetricName, ...datum })),
  });
const statistics = async (watcher, input) =>
  (await watcher.getMetricStatistics({ ...CUSTOM, ...SPAN, Period: 60, Statistics: ["Sum"], ...input })).Datapoints;
const query = (Id, Stat, fields) => ({ Id, MetricStat: { Metric: CUSTOM, Period: 60, Stat }, ...fields });

protocolTest("values, counted values and statistic sets add up by period", async (watcher) => {
  await put(
    watcher,
    { Timestamp: minute(7), Value: -1.5 },
    { Timestamp: minute(1), Value: 2 },
    { Timestamp: minute(1.5), Values: [1, 9, 100], Counts: [3, 1, 0] },
    { Timestamp: minute(4.99), StatisticValues: { SampleCount: 5, Sum: 11, Minimum: 0, Maximum: 4 } },
    { Timestamp: minute(60), Value: 1000 },
  );
  assert.deepEqual(await statistics(watcher, { Period: 300, Statistics: ALL }), [
    { Timestamp: minute(0), SampleCount: 10, Average: 2.5, Sum: 25, Minimum: 0, Maximum: 9, Unit: "None" },
    { Timestamp: minute(5), SampleCount: 1, Average: -1.5, Sum: -1.5, Minimum: -1.5, Maximum: -1.5, Unit: "None" },
  ]);
  const queries = [query("a", "Sum", { Label: "total" }), query("b", "Maximum", { ReturnData: false })];
  const { MetricDataResults } = await watcher.getMetricData({ ...SPAN, MetricDataQueries: queries });
  assert.deepEqual(MetricDataResults, [
    { Id: "a", Label: "total", Timestamps: [7, 4, 1].map(minute), Values: [-1.5, 11, 14], StatusCode: "Complete" },
  ]);
});

protocolTest("a thousand data, which the SDK compresses, all count", async (watcher) => {
  const withTrueLength = (next) => (call) => {
    // Made to speak CBOR, this SDK states the length from before compression.
    call.request.headers["content-length"] = `${Buffer.byteLength(call.request.body)}`;
    return next(call);
  };
  watcher.middlewareStack.add(withTrueLength, { step: "finalizeRequest" });
  await put(watcher, ...range(1000).map((Value) => ({ Value, Timestamp: minute(Value % 60) })));
  assert.equal((await statistics(watcher, { Period: 3600 }))[0].Sum, 499_500);
});

watchTest("dimensions match exactly in any order, and units and regions stay apart", async (watcher, server) => {
  const [a, b] = ["a", "b"].map((Name) => ({ Name, Value: "v" }));
  const Timestamp = minute(1);
  await put(watcher, { Timestamp, Dimensions: [a, b], Value: 1, Unit: "Count" });
  await put(watcher, { Timestamp, Dimensions: [b, a], Value: 2, Unit: "Bytes" });
  const sums = async (input, client = watcher) => (await statistics(client, input)).map(({ Sum, Unit }) => [Sum, Unit]);
  assert.deepEqual(await sums({ Dimensions: [a, b] }), [
    [2, "Bytes"],
    [1, "Count"],
  ]);
  assert.deepEqual(await sums({ Dimensions: [b, a], Unit: "Count" }), [[1, "Count"]]);
  assert.deepEqual(await sums({ Dimensions: [a] }), []);
  assert.deepEqual(await sums({ Dimensions: [a, b] }, new Watcher(server, "json", { region: "eu-west-1" })), []);
});

watchTest("GetMetricData's pages hold each datapoint once, in either order", async (watcher) => {
  await put(watcher, ...range(10).map((Value) => ({ Value, Timestamp: minute(3 * Value) })));
  const MetricDataQueries = [query("a", "Sum"), query("b", "Minimum")];
  for (const ScanBy of ["TimestampAscending", "TimestampDescending"]) {
    const values = { a: [], b: [] };
    const input = { StartTime: new Date(0), EndTime: new Date("9999-01-01"), MetricDataQueries, ScanBy };
    for await (const page of paginateGetMetricData({ client: watcher, pageSize: 3 }, input)) {
      assert.ok(page.MetricDataResults.flatMap((result) => result.Values).length <= 3);
      for (const result of page.MetricDataResults) values[result.Id].push(...result.Values);
    }
    const expected = ScanBy === "TimestampAscending" ? range(10) : range(10).reverse();
    assert.deepEqual(values, { a: expected, b: expected });
  }
});

watchTest("ListMetrics has each queue's metrics and the custom ones, by filter and page", async (watcher, server) => {
  await createQueue(server);
  await put(watcher, ...numbered(700).map((Value) => ({ Value: 1, Dimensions: [{ Name: "Till", Value }] })));
  await put(watcher, { MetricName: "Old", Value: 1, Timestamp: minute(-240) });
  const list = async (input) => {
    const metrics = [];
    for await (const page of paginateListMetrics({ client: watcher }, input)) metrics.push(...page.Metrics);
    return metrics;
  };
  const tills = await list({ Dimensions: [{ Name: "Till" }] });
  assert.deepEqual(tills.map((metric) => metric.Dimensions[0].Value).sort(), numbered(700).sort());
  assert.equal((await list({ Dimensions: [{ Name: "Till", Value: "m7" }] })).length, 1);
  assert.deepEqual(await list({ Namespace: "AWS/SQS", MetricName: ARRIVALS }), [ofQueue("jobs", ARRIVALS)]);
  assert.equal((await list({ MetricName: "Old" })).length, 1);
  assert.deepEqual(await list({ MetricName: "Old", RecentlyActive: "PT3H" }), []);
});

watchTest("old data keeps its sum as it is merged, and goes after 15 days", async (watcher, server) => {
  await put(watcher, ...range(360).map((n) => ({ Value: 1, Timestamp: minute(n / 6) })));
  await server.advance(2 * DAY);
  for (const StartTime of [minute(0), minute(30)]) {
    const hours = await statistics(watcher, { StartTime, Period: 3600 });
    assert.deepEqual(hours, [{ Timestamp: minute(0), Sum: 360, Unit: "None" }]);
  }
  for (const Period of [60, 5400]) assert.deepEqual(await statistics(watcher, { Period }), []);
  const byMinute = await watcher.getMetricData({ ...SPAN, MetricDataQueries: [query("a", "Sum")] });
  assert.deepEqual(byMinute.MetricDataResults[0].Values, []);
  await server.advance(14 * DAY);
  assert.deepEqual(await statistics(watcher, { Period: 3600 }), []);
  assert.deepEqual((await watcher.listMetrics({})).Metrics, []);
});

watchTest("custom data survives kill -9", { durable: true }, async (watcher, server) => {
  await put(watcher, { Timestamp: minute(1), Value: 0.1, Unit: "Percent" });
  await server.restart();
  assert.deepEqual(await statistics(new Watcher(server)), [{ Timestamp: minute(1), Sum: 0.1, Unit: "Percent" }]);
});

protocolTest("bad data and bad questions are refused, and store nothing", async (watcher) => {
  const good = { Value: 1, Timestamp: minute(1) };
  const twice = [0, 1].map(() => ({ Name: "a", Value: "v" }));
  const refusals = [
    [{}, "InvalidParameterCombination", /exactly one/],
    [{ Value: 1, Values: [1] }, "InvalidParameterCombination", /exactly one/],
    [{ Values: [1, 2], Counts: [1] }, "InvalidParameterValue", /as many Counts/],
    [{ Values: range(151) }, "InvalidParameterValue", /150/],
    [{ Value: 1e300 }, "InvalidParameterValue", /2\^360/],
    [{ StatisticValues: { SampleCount: 0, Sum: 1, Minimum: 1, Maximum: 1 } }, "InvalidParameterValue", /above zero/],
    [{ Value: 1, Timestamp: minute(-15 * 24 * 60) }, "InvalidParameterValue", /two weeks/],
    [{ Value: 1, Timestamp: minute(6 * 60) }, "InvalidParameterValue", /two hours/],
    [{ Value: 1, Dimensions: twice }, "InvalidParameterValue", /twice/],
    [{ Value: 1, MetricName: "\x1b[2J" }, "InvalidParameterValue", /\\x1b.*control characters/],
  ];
  for (const [datum, code, message] of refusals) await refusedWith(put(watcher, good, datum), code, message);
  const reserved = watcher.putMetricData({ Namespace: "AWS/SQS", MetricData: [{ MetricName: ARRIVALS, Value: 1 }] });
  await refusedWith(reserved, "InvalidParameterValue", /AWS\//);
  assert.deepEqual(await statistics(watcher), []);

  await refusedWith(statistics(watcher, { EndTime: minute(1441) }), "InvalidParameterCombination", /1441 .* 1440/);
  await refusedWith(statistics(watcher, { EndTime: minute(0) }), "InvalidParameterValue", /StartTime must be less/);
  await refusedWith(statistics(watcher, { ExtendedStatistics: ["p50"] }), "ValidationError", /percentiles/);
  const ask = (...MetricDataQueries) => watcher.getMetricData({ ...SPAN, MetricDataQueries });
  await refusedWith(ask({ Id: "e", Expression: "a*2" }), "ValidationError", /metric math/);
  await refusedWith(ask(query("a", "Sum"), query("a", "Sum")), "ValidationError", /Two queries/);
});
