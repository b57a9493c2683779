// Topics and functions, with the queues that take their dead letters.
import { allPages, lambda, sns, textIn } from "./request";

/** Each subscription's or function's dead-letter queue takes a call to learn, so only this many are asked. */
const MAX_LOOKUPS = 1000;

export interface Topic {
  arn: string;
  subscriptions: { protocol: string; endpoint: string; pending: boolean; deadLetterArn?: string }[];
}

function snsMembers(action: string, signal: AbortSignal): Promise<Element[]> {
  return allPages(async (NextToken) => {
    const page = await sns(action, NextToken ? { NextToken } : {}, signal);
    return [[...page.querySelectorAll("member")], textIn(page, "NextToken")];
  });
}

async function deadLetterArnOf(SubscriptionArn: string, signal: AbortSignal): Promise<string | undefined> {
  const reply = await sns("GetSubscriptionAttributes", { SubscriptionArn }, signal);
  const policy = [...reply.querySelectorAll("entry")].find((entry) => textIn(entry, "key") === "RedrivePolicy");
  return policy && (JSON.parse(textIn(policy, "value")) as { deadLetterTargetArn?: string }).deadLetterTargetArn;
}

export async function listTopics(signal: AbortSignal): Promise<Topic[]> {
  const topics = await snsMembers("ListTopics", signal);
  const byArn = new Map<string, Topic["subscriptions"]>(topics.map((topic) => [textIn(topic, "TopicArn"), []]));
  for (const [index, member] of (await snsMembers("ListSubscriptions", signal)).entries()) {
    const arn = textIn(member, "SubscriptionArn");
    const pending = !arn.startsWith("arn:");
    byArn.get(textIn(member, "TopicArn"))?.push({
      protocol: textIn(member, "Protocol"),
      endpoint: textIn(member, "Endpoint"),
      pending,
      deadLetterArn: pending || index >= MAX_LOOKUPS ? undefined : await deadLetterArnOf(arn, signal),
    });
  }
  return [...byArn].map(([arn, subscriptions]) => ({ arn, subscriptions }));
}

export interface LambdaFunction {
  arn: string;
  runtime?: string;
  /** The ARNs of the queues that trigger it. */
  triggers: string[];
  /** Its dead-letter queue and its on-failure destinations. */
  deadLetterArns: string[];
}

interface LambdaLists {
  Functions: { FunctionName: string; FunctionArn: string; Runtime?: string; DeadLetterConfig?: { TargetArn?: string } };
  EventSourceMappings: { FunctionArn: string; EventSourceArn: string };
  FunctionEventInvokeConfigs: { DestinationConfig?: { OnFailure?: { Destination?: string } } };
}

function lambdaList<Name extends keyof LambdaLists>(name: Name, path: string, signal: AbortSignal) {
  return allPages(async (marker) => {
    const query = marker ? `?Marker=${encodeURIComponent(marker)}` : "";
    const page = await lambda<Partial<Record<Name, LambdaLists[Name][]>> & { NextMarker?: string }>(
      path + query,
      signal,
    );
    return [page[name], page.NextMarker];
  });
}

export async function listFunctions(signal: AbortSignal): Promise<LambdaFunction[]> {
  const mappings = await lambdaList("EventSourceMappings", "2015-03-31/event-source-mappings", signal);
  const functions: LambdaFunction[] = [];
  for (const one of await lambdaList("Functions", "2015-03-31/functions", signal)) {
    const path = `2019-09-25/functions/${one.FunctionName}/event-invoke-config/list`;
    const configs = functions.length < MAX_LOOKUPS ? await lambdaList("FunctionEventInvokeConfigs", path, signal) : [];
    const destinations = configs.map((config) => config.DestinationConfig?.OnFailure?.Destination);
    functions.push({
      arn: one.FunctionArn,
      runtime: one.Runtime,
      triggers: mappings
        .filter(({ FunctionArn }) => `${FunctionArn}:`.startsWith(`${one.FunctionArn}:`))
        .map((mapping) => mapping.EventSourceArn),
      deadLetterArns: [...new Set([one.DeadLetterConfig?.TargetArn, ...destinations])].flatMap((arn) => arn || []),
    });
  }
  return functions;
}
