// Two whole stories, told with the aws CLI in real time against a durable server.
import assert from "node:assert/strict";
import { describe } from "node:test";
import { awsCli, runAwsCli } from "../support/clients.mjs";
import { ACCOUNT } from "../support/processes.mjs";
import { Queue, bodiesOf, receiveCount, redrivePolicy } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";

function cli(server, region) {
  const sqs = (...args) => awsCli(server.url, ["sqs", ...args], { region });
  return {
    sqs,
    create: async (name, ...args) => (await sqs("create-queue", "--queue-name", name, ...args)).QueueUrl,
    attributes: async (url, name = "All") =>
      (await sqs("get-queue-attributes", "--queue-url", url, "--attribute-names", name)).Attributes,
    receive: async (url, ...args) =>
      (await sqs("receive-message", "--queue-url", url, "--attribute-names", "All", ...args)).Messages ?? [],
  };
}

async function fifoMessageDies(server) {
  const { sqs, create, attributes, receive } = cli(server, "ap-south-1");
  const source = await create("myqueue.fifo", "--attributes", "FifoQueue=true");
  const dlq = await create("mydeadletterqueue.fifo", "--attributes", "FifoQueue=true");
  assert.deepEqual((await sqs("list-queues")).QueueUrls, [dlq, source]);
  const { QueueArn } = await attributes(dlq, "QueueArn");
  assert.equal(QueueArn, `arn:aws:sqs:ap-south-1:${ACCOUNT}:mydeadletterqueue.fifo`);

  const settings = {
    RedrivePolicy: redrivePolicy(QueueArn, 3),
    VisibilityTimeout: "5",
    DelaySeconds: "0",
    ReceiveMessageWaitTimeSeconds: "20",
  };
  await sqs("set-queue-attributes", "--queue-url", source, "--attributes", JSON.stringify(settings));
  const all = await attributes(source);
  assert.deepEqual({ ...all, ...settings }, all);

  await sqs(
    "send-message",
    "--queue-url",
    source,
    "--message-body",
    "Hello",
    "--message-group-id",
    "g",
    "--message-deduplication-id",
    "1",
  );
  for (const count of [1, 2, 3]) assert.deepEqual((await receive(source)).map(receiveCount), [count]);
  // Just long enough to outlast the last visibility timeout.
  assert.deepEqual(await receive(source, "--wait-time-seconds", "6"), []);
  assert.deepEqual(bodiesOf(await receive(dlq)), ["Hello"]);
}

async function standardMessageDiesAndReturns(server) {
  const { sqs, create, attributes, receive } = cli(server);
  const dlq = new Queue(server, "DeadLetterQueue", await create("DeadLetterQueue"));
  const source = await create(
    "MainQueue",
    "--attributes",
    JSON.stringify({ RedrivePolicy: redrivePolicy(dlq.arn, 2), VisibilityTimeout: "0" }),
  );
  await sqs("send-message", "--queue-url", source, "--message-body", "Hello");
  for (const counts of [[1], [2], []]) assert.deepEqual((await receive(source)).map(receiveCount), counts);

  await server.restart();
  for (const [url, depth] of [
    [source, "0"],
    [dlq.url, "1"],
  ])
    assert.equal((await attributes(url)).ApproximateNumberOfMessages, depth);

  const started = await runAwsCli(server.url, ["sqs", "start-message-move-task", "--source-arn", dlq.arn]);
  // Debian 12's CLI is older than move tasks.
  if (/Invalid choice/.test(started.stderr)) await dlq.startMove();
  else assert.equal(started.code, 0, started.stderr);
  await dlq.moveReaches("COMPLETED");
  const [message] = await receive(source);
  assert.deepEqual([message.Body, receiveCount(message)], ["Hello", 1]);
  await dlq.assertDepth({});
}

describe("from the aws CLI", { concurrency: 2 }, () => {
  serverTest("a FIFO message fails three times and is dead-lettered", { durable: true }, fifoMessageDies);
  serverTest(
    "a message is dead-lettered, survives kill -9 and is redriven",
    { durable: true },
    standardMessageDiesAndReturns,
  );
});
