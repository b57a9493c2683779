// Topics of a test server, and the errors of SNS.
import assert from "node:assert/strict";
import { X509Certificate, createVerify } from "node:crypto";
import { SNS } from "@aws-sdk/client-sns";
import { settings } from "../support/clients.mjs";
import { request } from "../support/http.mjs";
import { ACCOUNT, REGION } from "../support/processes.mjs";
import { createQueue } from "../support/queue.mjs";
import { eventually } from "../support/wait.mjs";

export const topicArn = (name) => `arn:aws:sns:${REGION}:${ACCOUNT}:${name}`;

/** Each call has its own connection, so the client stays usable through the server's restarts. */
export function snsClient(server, overrides) {
  return new SNS({ ...settings(server.url), requestHandler: { httpAgent: { keepAlive: false } }, ...overrides });
}

/** Objects become JSON, and other values text. */
const asText = (attributes) =>
  Object.fromEntries(
    Object.entries(attributes).map(([name, value]) => [
      name,
      typeof value === "object" ? JSON.stringify(value) : `${value}`,
    ]),
  );

export class Topic {
  constructor(server, sns, arn) {
    Object.assign(this, { server, sns, arn, fifo: arn.endsWith(".fifo") });
  }

  publish(Message, input) {
    return this.sns.publish({ TopicArn: this.arn, Message, ...input });
  }

  publishBatch(entries) {
    const PublishBatchRequestEntries = entries.map((entry, index) => ({ Id: `${index}`, ...entry }));
    return this.sns.publishBatch({ TopicArn: this.arn, PublishBatchRequestEntries });
  }

  async attributes() {
    return (await this.sns.getTopicAttributes({ TopicArn: this.arn })).Attributes;
  }

  set(AttributeName, value) {
    return this.sns.setTopicAttributes({ TopicArn: this.arn, AttributeName, AttributeValue: asText({ value }).value });
  }

  async subscriptions() {
    return (await this.sns.listSubscriptionsByTopic({ TopicArn: this.arn })).Subscriptions;
  }

  async subscribe(Protocol, Endpoint, attributes = {}) {
    const input = { TopicArn: this.arn, Protocol, Endpoint, Attributes: asText(attributes) };
    const { SubscriptionArn } = await this.sns.subscribe({ ...input, ReturnSubscriptionArn: true });
    return {
      arn: SubscriptionArn,
      attributes: async () => (await this.sns.getSubscriptionAttributes({ SubscriptionArn })).Attributes,
      set: (AttributeName, value) => {
        const AttributeValue = value === undefined ? undefined : asText({ value }).value;
        return this.sns.setSubscriptionAttributes({ SubscriptionArn, AttributeName, AttributeValue });
      },
      end: () => this.sns.unsubscribe({ SubscriptionArn }),
    };
  }

  /** A new queue, with its `subscription` to this topic. */
  async queue(name, attributes, queueAttributes) {
    const queue = await createQueue(this.server, name, queueAttributes);
    return Object.assign(queue, { subscription: await this.subscribe("sqs", queue.arn, attributes) });
  }
}

/** A name that ends in `.fifo` makes a FIFO topic. */
export async function createTopic(server, Name = "events", attributes = {}) {
  const sns = snsClient(server);
  const Attributes = asText(Name.endsWith(".fifo") ? { FifoTopic: true, ...attributes } : attributes);
  return new Topic(server, sns, (await sns.createTopic({ Name, Attributes })).TopicArn);
}

export const RAW = { RawMessageDelivery: true };
export const deadLettersTo = (queue) => ({ RedrivePolicy: { deadLetterTargetArn: queue.arn } });

/** Waits until a queue holds so many messages, and lists them. */
export const deadLetters = (dlq, count) =>
  eventually(async () => {
    const messages = await dlq.list();
    assert.equal(messages.length, count);
    return messages;
  });

/** Asserts that a call fails with this code. `message` is a string or a pattern. */
export function fails(call, code, message = /./, status = code.endsWith("NotFound") ? 404 : 400) {
  return assert.rejects(call, (error) => {
    if (!error.$metadata) throw error;
    assert.deepEqual([error.Error?.Code ?? error.Code, error.$metadata.httpStatusCode], [code, status], error.message);
    if (typeof message === "string") assert.equal(error.message, message);
    else assert.match(error.message, message);
    return true;
  });
}

export const invalidParameter = (call, what) =>
  fails(call, "InvalidParameter", typeof what === "string" ? `Invalid parameter: ${what}` : what);

/** Checks an envelope as AWS's documentation tells a subscriber to. */
export async function isSigned(envelope) {
  const signed = ["Message", "MessageId", "Subject", "SubscribeURL", "Timestamp", "Token", "TopicArn", "Type"];
  const text = signed.flatMap((name) => (name in envelope ? `${name}\n${envelope[name]}\n` : [])).join("");
  const { publicKey } = new X509Certificate((await request(envelope.SigningCertURL)).text);
  const verifier = createVerify({ 1: "RSA-SHA1", 2: "RSA-SHA256" }[envelope.SignatureVersion]);
  return verifier.update(text).verify(publicKey, envelope.Signature, "base64");
}

/** What a click in a mail program sends. */
export const click = (url) =>
  request(url, { headers: { accept: "text/html", "sec-fetch-site": "cross-site", referer: "https://mail.example/" } });
