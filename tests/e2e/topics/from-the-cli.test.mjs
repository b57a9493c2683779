import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { awsCli } from "../support/clients.mjs";
import { scratchFolder } from "../support/processes.mjs";
import { serverTest } from "../support/server.mjs";
import { createTopic } from "./topic.mjs";

serverTest("a published message reaches the DLQ of its queue at the fourth receive", async (server) => {
  const aws = (line, ...more) => awsCli(server.url, [...line.split(" "), ...more], { region: "eu-west-1" });
  const arn = (name) => `arn:aws:sqs:eu-west-1:000000000000:${name}`;
  const receive = async (name) => {
    const url = `${server.url}/000000000000/${name}`;
    return (await aws(`sqs receive-message --queue-url ${url} --attribute-names All --visibility-timeout 0`)).Messages;
  };
  await aws("sqs create-queue --queue-name test-queue.dlq");
  const RedrivePolicy = JSON.stringify({ deadLetterTargetArn: arn("test-queue.dlq"), maxReceiveCount: "3" });
  await aws("sqs create-queue --queue-name test-queue --attributes", JSON.stringify({ RedrivePolicy }));
  const { TopicArn } = await aws("sns create-topic --name test-topic");
  assert.equal(TopicArn, "arn:aws:sns:eu-west-1:000000000000:test-topic");
  await aws(`sns subscribe --topic-arn ${TopicArn} --protocol sqs --notification-endpoint ${arn("test-queue")}`);
  const { MessageId } = await aws(`sns publish --topic-arn ${TopicArn} --message Hello`);

  for (const count of ["1", "2", "3"]) {
    assert.equal((await receive("test-queue"))[0].Attributes.ApproximateReceiveCount, count);
  }
  assert.equal(await receive("test-queue.dlq"), undefined);
  assert.equal(await receive("test-queue"), undefined);
  const [dead] = await receive("test-queue.dlq");
  const envelope = JSON.parse(dead.Body);
  assert.deepEqual([envelope.Message, envelope.MessageId, envelope.TopicArn], ["Hello", MessageId, TopicArn]);
  assert.equal(dead.Attributes.DeadLetterQueueSourceArn, arn("test-queue"));
});

serverTest("the CLI tags a topic, and sets a filter from a file as Windows saves it", async (server) => {
  const aws = (line) => awsCli(server.url, line.split(" "));
  const topic = await createTopic(server);
  await aws(`sns tag-resource --resource-arn ${topic.arn} --tags Key=team,Value=a`);
  assert.deepEqual(await aws(`sns list-tags-for-resource --resource-arn ${topic.arn}`), {
    Tags: [{ Key: "team", Value: "a" }],
  });

  const queue = await topic.queue("jobs", { RawMessageDelivery: true, FilterPolicyScope: "MessageBody" });
  const file = path.join(scratchFolder(), "filter.json");
  writeFileSync(file, '\ufeff{\r\n\t"kind": ["a"]\r\n}\r\n\r\n');
  const set = `sns set-subscription-attributes --subscription-arn ${queue.subscription.arn}`;
  await aws(`${set} --attribute-name FilterPolicy --attribute-value file://${file}`);
  await topic.publishBatch([{ Message: '{"kind":"a"}' }, { Message: '{"kind":"b"}' }]);
  assert.deepEqual(await queue.listBodies(), ['{"kind":"a"}']);
});
