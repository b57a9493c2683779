import { allPages, cloudwatch } from "./request";

export interface Alarm {
  AlarmName: string;
  AlarmDescription?: string;
  StateValue: "ALARM" | "OK" | "INSUFFICIENT_DATA";
  StateReason?: string;
  StateUpdatedTimestamp: number;
  Namespace: string;
  MetricName: string;
  Statistic?: string;
  ComparisonOperator: string;
  Threshold: number;
  Dimensions?: { Name: string; Value: string }[];
  AlarmActions?: string[];
}

export function describeAlarms(filter: { StateValue?: "ALARM" }, signal: AbortSignal): Promise<Alarm[]> {
  return allPages(async (NextToken) => {
    const input = { ...filter, MaxRecords: 100, NextToken };
    const page = await cloudwatch<{ MetricAlarms?: Alarm[]; NextToken?: string }>("DescribeAlarms", input, signal);
    return [page.MetricAlarms, page.NextToken];
  });
}

export type Sample = [time: number, value: number];

/** The depth of each of these queues, oldest sample first. */
export async function depthHistory(names: string[], from: number, to: number, signal: AbortSignal) {
  const MetricDataQueries = names.map((Value, index) => {
    const Dimensions = [{ Name: "QueueName", Value }];
    const Metric = { Namespace: "AWS/SQS", MetricName: "ApproximateNumberOfMessagesVisible", Dimensions };
    return { Id: `q${index}`, MetricStat: { Metric, Period: 60, Stat: "Maximum" } };
  });
  const reply = await cloudwatch<{ MetricDataResults?: { Id: string; Timestamps?: number[]; Values?: number[] }[] }>(
    "GetMetricData",
    { MetricDataQueries, StartTime: from / 1000, EndTime: to / 1000, ScanBy: "TimestampAscending" },
    signal,
  );
  return new Map(
    reply.MetricDataResults?.map(({ Id, Timestamps = [], Values = [] }) => [
      names[Number(Id.slice(1))],
      Timestamps.map((seconds, index): Sample => [seconds * 1000, Values[index] ?? 0]),
    ]),
  );
}
