// The code that docs/dead-letters.md gives to consumers, run as it is written there.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { ChangeMessageVisibilityCommand } from "@aws-sdk/client-sqs";
import { run } from "../support/processes.mjs";
import { createQueue } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";

const PAGE = await readFile(new URL("../../../docs/dead-letters.md", import.meta.url), "utf8");
const snippet = (language) => new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "ms").exec(PAGE)[1];

// Unfit for a header as it stands, and longer than a request's head may be.
const ERROR = `100% bad\n${"€".repeat(30_000)}`;

// `consumer(url, handle)` fails the message. Returns the error text that the server recorded.
async function recordedBy(server, consumer) {
  const queue = await createQueue(server);
  await queue.send("a");
  await consumer(queue.url, (await queue.receiveOne()).ReceiptHandle);
  const [{ State, Attempts }] = await queue.list();
  assert.equal(State, "visible");
  return Attempts[0].Error;
}

serverTest("the boto3 snippet records an error, and leaves other calls alone", async (server) => {
  const program = `
import sys, boto3
endpoint, url, handle = sys.argv[1:]
sqs, error = boto3.client("sqs", endpoint_url=endpoint), ValueError(sys.stdin.read())
${snippet("python")}
sqs.change_message_visibility(QueueUrl=url, ReceiptHandle=handle, VisibilityTimeout=0)
`;
  const recorded = await recordedBy(server, async (url, handle) => {
    const { code, stderr } = await run("/usr/bin/python3", ["-c", program, server.url, url, handle], { input: ERROR });
    assert.equal(code, 0, stderr);
  });
  assert.match(recorded, /^ValueError\('100% bad\\n€+$/);
});

serverTest("the JavaScript snippet records an error", async (server) => {
  const AsyncFunction = (async () => {}).constructor;
  const consumer = new AsyncFunction("ChangeMessageVisibilityCommand", "sqs", "error", "url", "handle", snippet("js"));
  const recorded = await recordedBy(
    server,
    consumer.bind(null, ChangeMessageVisibilityCommand, server.sqs, new Error(ERROR)),
  );
  assert.match(recorded, /^Error: 100% bad\n€+$/);
});
