// The dead letters of a bad night: three causes, in several wrappings.
import { randomUUID } from "node:crypto";
import { range, text } from "./scene.mjs";

export const FIX = ["--where", '.body.mode == "bad"', "--edit", '.body.mode = "good"'];

/** As text, because its id does not fit a JavaScript number. Neighbouring ids share a double. */
function payload(n) {
  const cause = n % 5 < 2 ? "mode" : n % 5 < 4 ? "amount" : "tenant";
  const tenant = cause === "tenant" ? "globex" : `tenant-${(n * 7) % 23}`;
  const mode = cause === "mode" ? "bad" : ["good", "fast", "safe"][n % 3];
  const amount = cause === "amount" ? "null" : `${(n * 13) % 997}.50`;
  return `{"id":${9007199254740993n + BigInt(n)},"n":${n},"tenant":"${tenant}","mode":"${mode}","amount":${amount}}`;
}

function envelope(Message) {
  const TopicArn = "arn:aws:sns:us-east-1:000000000000:events";
  const notification = { Type: "Notification", MessageId: randomUUID(), TopicArn, Message };
  return JSON.stringify({ ...notification, Timestamp: "2025-03-01T10:00:00.000Z", SignatureVersion: "1" }, null, 2);
}

/** 4,500 messages for two sources: 500 in SNS envelopes, and 800 with binary attributes. */
export function sharedIncident() {
  const messages = range(4500, (n) => ({
    MessageBody: n % 9 === 0 ? envelope(payload(n)) : payload(n),
    MessageAttributes: {
      trace: text(`t-${n}`),
      ...((n * 11) % 45 < 8 && { blob: { DataType: "Binary", BinaryValue: Buffer.from([0, 255, n % 256]) } }),
    },
  }));
  return { orders: messages.filter((_, n) => n % 7 < 4), billing: messages.filter((_, n) => n % 7 >= 4) };
}

/** 500 messages in five groups, each of which has all three causes. */
export const fifoIncident = () =>
  range(500, (n) => ({
    MessageBody: payload(n),
    MessageGroupId: `g${Math.floor(n / 5) % 5}`,
    MessageDeduplicationId: `d${n}`,
  }));

export const isBad = (body) => /"mode\\?":\\?"bad/.test(body);
export const fixed = (body) => body.replace(/("mode\\?":\\?")bad/, "$1good");
