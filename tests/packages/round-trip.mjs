// Usage: node round-trip.mjs URL. Sends a message and receives it, with nothing from npm.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { jsonCall } from "../e2e/support/http.mjs";

async function call(action, input) {
  const reply = await jsonCall(process.argv[2], `AmazonSQS.${action}`, input);
  assert.equal(reply.status, 200, reply.text);
  return reply.json;
}

const { QueueUrl } = await call("CreateQueue", { QueueName: randomUUID() });
await call("SendMessage", { QueueUrl, MessageBody: "hello" });
assert.equal((await call("ReceiveMessage", { QueueUrl })).Messages[0].Body, "hello");
