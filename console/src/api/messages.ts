// The shapes are those of docs/actions.md and docs/why.md.
import { nixie } from "./request";

export interface Attempt {
  ReceivedAt: number;
  Error?: string;
}

export interface Attribute {
  DataType: string;
  StringValue?: string;
  BinaryValue?: string;
}

export interface Message {
  Ref: string;
  State: "visible" | "in-flight" | "delayed";
  MessageId: string;
  Body: string;
  MD5OfBody: string;
  Payload?: string;
  Envelopes?: { Kind: "notification" | "sns-event" | "destination-record"; Sender?: string }[];
  Attributes: Record<string, string | undefined>;
  MessageAttributes?: Record<string, Attribute>;
  ExpiresAt: number;
  VisibleAt?: number;
  Redrives: number;
  Attempts?: Attempt[];
  Death?: { Reason: string; SourceArn?: string; DiedAt: number; Attempts?: Attempt[] };
}

export interface Filter {
  Where?: string;
  Search?: string;
}

interface Page {
  Messages?: Message[];
  NextToken?: string;
  Skipped?: number;
}

export interface Cause {
  kind: "error" | "payload" | "unexplained";
  label: string;
  where: string;
  count: number;
  exact: boolean;
  last: number | null;
  expires: number | null;
  sources: { name: string | null; count: number }[];
}

export interface Summary {
  total: number;
  causes: Cause[];
  timeline: { start: number; step: number; counts: number[] } | null;
}

export const MAX_ENTRIES = 1000;

export const payloadOf = (message: Message): string => message.Payload ?? message.Body;

export function lastErrorOf(message: Message): string | undefined {
  const attempts = [...(message.Death?.Attempts ?? []), ...(message.Attempts ?? [])];
  return attempts.findLast((attempt) => attempt.Error)?.Error ?? message.MessageAttributes?.ErrorMessage?.StringValue;
}

export function listMessages(
  QueueUrl: string,
  input: Filter & { MaxResults?: number; NextToken?: string; Ref?: string; RefsOnly?: boolean },
  signal?: AbortSignal,
): Promise<Page> {
  return nixie("ListMessages", { QueueUrl, ...input }, signal);
}

/** The messages of each page of a listing. */
export async function* pagesOf(
  queue: string,
  input: Filter & { RefsOnly?: boolean },
  signal?: AbortSignal,
): AsyncGenerator<Message[]> {
  let NextToken: string | undefined;
  do {
    const page = await listMessages(queue, { ...input, MaxResults: MAX_ENTRIES, NextToken }, signal);
    yield page.Messages ?? [];
    NextToken = page.NextToken;
  } while (NextToken);
}
