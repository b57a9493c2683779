// CloudWatch clients in its three protocols, and shorthands for alarms and metrics.
import assert from "node:assert/strict";
import { CloudWatch } from "@aws-sdk/client-cloudwatch";
import { AwsQueryProtocol, AwsSmithyRpcV2CborProtocol } from "@aws-sdk/core/protocols";
import { settings } from "../support/clients.mjs";
import { ACCOUNT, REGION } from "../support/processes.mjs";
import { serverTest } from "../support/server.mjs";

const PROTOCOLS = { json: {}, query: { protocol: AwsQueryProtocol }, cbor: { protocol: AwsSmithyRpcV2CborProtocol } };

export const VISIBLE = "ApproximateNumberOfMessagesVisible";
export const ARRIVALS = "NumberOfDeadLetterArrivals";
export const AGE = "ApproximateAgeOfOldestMessage";

export const alarmArn = (name) => `arn:aws:cloudwatch:${REGION}:${ACCOUNT}:alarm:${name}`;
export const metricOf = (Namespace, Name) => (Value, MetricName) => ({
  Namespace,
  MetricName,
  Dimensions: [{ Name, Value }],
});
export const ofQueue = metricOf("AWS/SQS", "QueueName");
export const CUSTOM = { Namespace: "Shop", MetricName: "Failures" };

/** An alarm that is on while the metric is above zero in a ten-second period. */
export const alarmOn = (metric, fields) => ({
  AlarmName: "alarm",
  ...metric,
  Statistic: "Sum",
  Period: 10,
  EvaluationPeriods: 1,
  Threshold: 0,
  ComparisonOperator: "GreaterThanThreshold",
  ...fields,
});

export class Watcher extends CloudWatch {
  constructor(server, protocol = "json", overrides = {}) {
    super({ ...settings(server.url), ...PROTOCOLS[protocol], ...overrides });
  }

  async alarm(name = "alarm") {
    const { MetricAlarms } = await this.describeAlarms({ AlarmNames: [name] });
    assert.equal(MetricAlarms.length, 1);
    return MetricAlarms[0];
  }

  async state(name) {
    return (await this.alarm(name)).StateValue;
  }

  /** The summaries of an alarm's history, oldest first. */
  async history(HistoryItemType, AlarmName = "alarm") {
    const reply = await this.describeAlarmHistory({ AlarmName, HistoryItemType, ScanBy: "TimestampAscending" });
    return reply.AlarmHistoryItems.map((item) => item.HistorySummary);
  }

  /** The states that an alarm has changed to, oldest first. */
  async changes(name) {
    return (await this.history("StateUpdate", name)).map((summary) => summary.split(" ").at(-1));
  }

  /** One statistic, by period, from an hour before the real time to 22 hours after it. */
  async values(metric, statistic, Period = 23 * 3600) {
    const [StartTime, EndTime] = [-1, 22].map((hours) => new Date(Date.now() + hours * 3600_000));
    const { MetricDataResults } = await this.getMetricData({
      MetricDataQueries: [{ Id: "m", MetricStat: { Metric: metric, Period, Stat: statistic } }],
      StartTime,
      EndTime,
      ScanBy: "TimestampAscending",
    });
    return MetricDataResults[0].Values;
  }

  /** Over all of that time; undefined if there is no data. */
  async overall(metric, statistic = "Sum") {
    return (await this.values(metric, statistic))[0];
  }

  /** The overall sum of the metric that `metricNamed` makes of each name, by name. */
  async sums(metricNamed, names) {
    return Object.fromEntries(
      await Promise.all(names.map(async (name) => [name, await this.overall(metricNamed(name))])),
    );
  }

  /** Of a depth or an age, as the last step ended. */
  async latest(metric) {
    return (await this.values(metric, "Maximum", 10)).at(-1);
  }
}

/** Declares a test whose `body(watcher, server, t)` gets a server of its own. */
export function watchTest(name, ...rest) {
  const [body, options] = rest.reverse();
  serverTest(name, options ?? {}, (server, t) => body(new Watcher(server, options?.wire), server, t));
}

/** Declares a `watchTest` for each protocol. */
export function protocolTest(name, body) {
  for (const wire of Object.keys(PROTOCOLS)) watchTest(`${name} (${wire})`, { wire }, body);
}

/** Asserts that a call fails with this Query code, which every protocol carries. */
export function refusedWith(call, code, message = /./) {
  return assert.rejects(call, (error) => {
    if (!error.$response) throw error;
    assert.equal(error.$response.headers["x-amzn-query-error"]?.split(";")[0] ?? error.Code, code, error.message);
    assert.match(error.message, message);
    return true;
  });
}
