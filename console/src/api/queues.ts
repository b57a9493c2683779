import { allPages, nixie } from "./request";
import type { LambdaFunction, Topic } from "./services";

interface DescribedQueue {
  Name: string;
  Arn: string;
  Visible: number;
  InFlight: number;
  Delayed: number;
  OldestAt?: number;
  ArrivalMark: string;
  DeadLetterTargetArn?: string;
  MaxReceiveCount?: number;
}

export interface Queue extends DescribedQueue {
  depth: number;
  /** The ARNs of the queues, topics and functions whose dead letters come here. */
  feeders: Set<string>;
}

/** The queues of the present region. */
export interface Catalog {
  queues: Queue[];
  byArn: Map<string, Queue>;
}

let clockOffset = 0;

/** The server's time, which a test may have moved far from the browser's. */
export const now = (): number => Date.now() + clockOffset;

export const isFifo = (name: string): boolean => name.endsWith(".fifo");

/** The ARN that a queue of this name has, or would have, in the region of `queue`. */
export const arnBeside = (queue: Queue, name: string): string => queue.Arn.replace(/[^:]*$/, () => name);

interface Description {
  Now: number;
  Regions?: string[];
  Queues?: DescribedQueue[];
  NextToken?: string;
}

export async function describeQueues(signal: AbortSignal) {
  let regions: string[] = [];
  const queues = await allPages(async (NextToken) => {
    const page = await nixie<Description>("DescribeQueues", { MaxResults: 10_000, NextToken }, signal);
    clockOffset = page.Now - Date.now();
    regions = page.Regions ?? [];
    return [page.Queues, page.NextToken];
  });
  return { queues, regions };
}

export function catalogOf(
  described: DescribedQueue[],
  topics: Topic[] = [],
  functions: LambdaFunction[] = [],
): Catalog {
  const queues = described.map((queue): Queue => ({
    ...queue,
    depth: queue.Visible + queue.InFlight + queue.Delayed,
    feeders: new Set(),
  }));
  const byArn = new Map(queues.map((queue) => [queue.Arn, queue]));
  const feed = (source: string, target = "") => byArn.get(target)?.feeders.add(source);
  for (const queue of queues) feed(queue.Arn, queue.DeadLetterTargetArn);
  for (const topic of topics) for (const { deadLetterArn } of topic.subscriptions) feed(topic.arn, deadLetterArn);
  for (const { arn, deadLetterArns } of functions) for (const target of deadLetterArns) feed(arn, target);
  return { queues, byArn };
}
