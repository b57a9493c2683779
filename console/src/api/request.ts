// Every request of the console leaves through `send`.
import { AwsV4Signer } from "aws4fetch";
import { route } from "../lib/route";
import { session } from "./keys";

/** The server's own address, also behind a proxy that adds a path. */
export const endpoint = new URL("..", location.href).href;

const AUTHENTICATION = /MissingAuthentication|InvalidClientTokenId|UnrecognizedClient|Signature|RequestExpired/;
const signingKeys = new Map<string, ArrayBuffer>();

class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

interface Outgoing {
  service: string;
  path?: string;
  headers?: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

// The page's policy lets no plain text become markup. Replies in XML are the exception: they never enter the page.
const asIs = { createHTML: (text: string) => text };
const { trustedTypes } = globalThis as { trustedTypes?: { createPolicy(name: string, rules: object): typeof asIs } };
const replies = trustedTypes?.createPolicy("xml-replies", asIs) ?? asIs;

const parseXml = (text: string) => new DOMParser().parseFromString(replies.createHTML(text), "application/xml");

export const textIn = (parent: ParentNode, name: string): string => parent.querySelector(name)?.textContent ?? "";

function errorOf(response: Response, text: string): ApiError {
  const type = response.headers.get("content-type") ?? "";
  if (type.includes("xml")) {
    const reply = parseXml(text);
    return new ApiError(textIn(reply, "Code"), textIn(reply, "Message"));
  }
  const reply = (type.includes("json") ? JSON.parse(text) : {}) as Record<string, string | undefined>;
  return new ApiError(
    response.headers.get("x-amzn-errortype") ?? reply.__type ?? "",
    reply.message ?? reply.Message ?? `The server answered with status ${response.status}.`,
  );
}

async function send({ service, path = "", headers = {}, body, signal }: Outgoing): Promise<string> {
  const { keys } = session.value;
  const { region } = route.value;
  const url = endpoint + path;
  const method = body === undefined ? "GET" : "POST";
  // A request's region is in its credential scope, so one without keys has a scope too.
  const scopeOnly = `AWS4-HMAC-SHA256 Credential=console/19700101/${region}/${service}/aws4_request`;
  const signed = keys
    ? await new AwsV4Signer({ ...keys, url, method, headers, body, service, region, cache: signingKeys }).sign()
    : { headers: { ...headers, authorization: scopeOnly } };

  let response, text;
  try {
    response = await fetch(url, { method, headers: signed.headers, body, signal });
    text = await response.text();
  } catch {
    throw new ApiError("Unreachable", "The server cannot be reached.");
  }
  if (response.ok) return text;
  const error = errorOf(response, text);
  if (AUTHENTICATION.test(error.code) && session.value.keys === keys) session.set({ keys, refusal: error.message });
  throw error;
}

function jsonProtocol(service: string, prefix: string) {
  return async <Reply = unknown>(action: string, input: object, signal?: AbortSignal): Promise<Reply> => {
    const headers = { "content-type": "application/x-amz-json-1.0", "x-amz-target": `${prefix}.${action}` };
    return JSON.parse((await send({ service, headers, body: JSON.stringify(input), signal })) || "{}") as Reply;
  };
}

export const sqs = jsonProtocol("sqs", "AmazonSQS");
export const nixie = jsonProtocol("sqs", "Nixie");
export const cloudwatch = jsonProtocol("monitoring", "GraniteServiceVersion20100801");

export async function sns(Action: string, input: Record<string, string>, signal?: AbortSignal): Promise<Document> {
  const headers = { "content-type": "application/x-www-form-urlencoded" };
  const body = new URLSearchParams({ Action, Version: "2010-03-31", ...input }).toString();
  return parseXml(await send({ service: "sns", headers, body, signal }));
}

export async function lambda<Reply>(path: string, signal?: AbortSignal): Promise<Reply> {
  return JSON.parse(await send({ service: "lambda", path, signal })) as Reply;
}

/** The items of all pages. `page` gives one page's items and the next page's token. */
export async function allPages<T>(page: (token?: string) => Promise<[T[] | undefined, string?]>): Promise<T[]> {
  const pages: T[][] = [];
  let token: string | undefined;
  do {
    const [items = [], next] = await page(token);
    pages.push(items);
    token = next;
  } while (token);
  return pages.flat();
}
