// Debian's CLI speaks Query. Each command takes about a second to start, so these tests make few.
import assert from "node:assert/strict";
import { awsCli, runAwsCli } from "../support/clients.mjs";
import { failures } from "../support/errors.mjs";
import { ACCOUNT } from "../support/processes.mjs";
import { createQueue, handlesOf, withIds } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";

const on =
  (queue) =>
  (command, ...args) =>
    awsCli(queue.server.url, ["sqs", command, "--queue-url", queue.url, ...args]);

serverTest("the CLI sends, receives and deletes batches with attributes", async (server) => {
  const queue = await createQueue(server);
  const sqs = on(queue);
  const MessageAttributes = {
    note: { DataType: "String", StringValue: "é <&>" },
    raw: { DataType: "Binary", BinaryValue: "AP8=" },
  };
  const entries = withIds([{ MessageBody: "a\r\n<b>", MessageAttributes }, { MessageBody: "\x01" }]);
  const sent = await sqs("send-message-batch", "--entries", JSON.stringify(entries));
  assert.deepEqual(failures(sent), [["1", "InvalidMessageContents"]]);

  const { Messages } = await sqs("receive-message", "--attribute-names", "All", "--message-attribute-names", "All");
  assert.deepEqual([Messages[0].Body, Messages[0].MessageAttributes], ["a\r\n<b>", MessageAttributes]);
  assert.equal(Messages[0].MD5OfMessageAttributes, sent.Successful[0].MD5OfMessageAttributes);
  assert.deepEqual((await sqs("delete-message-batch", "--entries", JSON.stringify(handlesOf(Messages)))).Successful, [
    { Id: "0" },
  ]);
  await queue.assertDepth({});
});

serverTest("the CLI follows pages of queues", async (server) => {
  const queues = await Promise.all(["a", "b", "c"].map((name) => createQueue(server, name)));
  const { QueueUrls } = await awsCli(server.url, ["sqs", "list-queues", "--page-size", "2"]);
  assert.deepEqual(
    QueueUrls,
    queues.map((queue) => queue.url),
  );
});

serverTest("the CLI sets and reads tags", async (server) => {
  const sqs = on(await createQueue(server));
  await sqs("tag-queue", "--tags", "team=a,nixie:retry=base=1s cap=5m");
  assert.deepEqual((await sqs("list-queue-tags")).Tags, { team: "a", "nixie:retry": "base=1s cap=5m" });
});

serverTest("the CLI reports AWS's code for a missing queue", async (server) => {
  const { code, stderr } = await runAwsCli(server.url, ["sqs", "get-queue-url", "--queue-name", "nope"]);
  assert.notEqual(code, 0);
  assert.match(stderr, /\(AWS.SimpleQueueService.NonExistentQueue\).*The specified queue does not exist/);
});

serverTest("the CLI learns its account from STS", async (server) => {
  assert.equal((await awsCli(server.url, ["sts", "get-caller-identity"])).Account, ACCOUNT);
});
