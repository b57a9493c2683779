import assert from "node:assert/strict";
import { stsClient } from "../support/clients.mjs";
import { queryCall, request } from "../support/http.mjs";
import { ACCOUNT } from "../support/processes.mjs";
import { createQueue } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";

const FORM = { "content-type": "application/x-www-form-urlencoded; charset=utf-8" };
const post = (url, body) => request(url, { method: "POST", headers: FORM, body });

// The reply's elements, without its declaration and namespace, and with its request id as ID.
const skeleton = ({ text, headers }) =>
  text
    .replace(/^<\?xml.*?\?>\s*/, "")
    .replace(/ xmlns="[^"]*"/, "")
    .replace(headers["x-amzn-requestid"], "ID")
    .trim();

const errorXml = (code, message) =>
  `<ErrorResponse><Error><Type>Sender</Type><Code>${code}</Code><Message>${message}</Message><Detail/></Error>` +
  "<RequestId>ID</RequestId></ErrorResponse>";

serverTest("a Query reply wraps a flat result and the request id", async (server) => {
  const [a, b] = [await createQueue(server, "a"), await createQueue(server, "b")];
  const reply = await queryCall(server.url, "ListQueues");
  assert.match(reply.headers["content-type"], /^text\/xml/);
  assert.match(reply.text, /<ListQueuesResponse xmlns="http:\/\/queue.amazonaws.com\/doc\/2012-11-05\/">/);
  assert.equal(
    skeleton(reply),
    `<ListQueuesResponse><ListQueuesResult><QueueUrl>${a.url}</QueueUrl><QueueUrl>${b.url}</QueueUrl></ListQueuesResult>` +
      "<ResponseMetadata><RequestId>ID</RequestId></ResponseMetadata></ListQueuesResponse>",
  );
});

serverTest("an empty receive is an empty element", async (server) => {
  const reply = await queryCall((await createQueue(server)).url, "ReceiveMessage");
  assert.match(reply.text, /<ReceiveMessageResult(\/>|><\/ReceiveMessageResult>)/);
});

serverTest("a Query error has AWS's elements", async (server) => {
  const reply = await queryCall(server.url, "GetQueueUrl", { QueueName: "nope" });
  const message = "The specified queue does not exist for this wsdl version.";
  assert.deepEqual(
    [reply.status, skeleton(reply)],
    [400, errorXml("AWS.SimpleQueueService.NonExistentQueue", message)],
  );
});

serverTest("a GET or a form on the queue's URL needs no QueueUrl and no Version", async (server) => {
  const queue = await createQueue(server);
  assert.equal((await request(`${queue.url}?Action=SendMessage&MessageBody=a+b%2B%0D%3C%26`)).status, 200);
  assert.match((await post(queue.url, "Action=ReceiveMessage")).text, /<Body>a b\+&#xD;&lt;&amp;<\/Body>/);
  const root = await request(
    `${server.url}/?Action=GetQueueAttributes&Version=2012-11-05&QueueUrl=jobs&AttributeName.1=QueueArn`,
  );
  assert.ok(root.text.includes(`<Attribute><Name>QueueArn</Name><Value>${queue.arn}</Value></Attribute>`), root.text);
});

serverTest("a QueueUrl parameter overrides the path", async (server) => {
  const [path, named] = [await createQueue(server, "path"), await createQueue(server, "named")];
  await queryCall(path.url, "SendMessage", { QueueUrl: named.url, MessageBody: "a" });
  await path.assertDepth({});
  await named.assertDepth({ visible: 1 });
});

serverTest("a queue's URL serves GetQueueUrl but not the other actions of the account", async (server) => {
  const queue = await createQueue(server);
  assert.ok(
    (await request(`${queue.url}?Action=GetQueueUrl&QueueName=jobs`)).text.includes(
      `<QueueUrl>${queue.url}</QueueUrl>`,
    ),
  );
  for (const action of ["CreateQueue", "ListQueues", "Dance"]) {
    const reply = await request(`${queue.url}?Action=${action}&QueueName=other`);
    assert.deepEqual(
      [reply.status, skeleton(reply)],
      [400, errorXml("InvalidAction", `The action ${action} is not valid for this endpoint.`)],
    );
  }
  const bare = await request(queue.url);
  assert.deepEqual([bare.status, skeleton(bare)], [404, "<UnknownOperationException/>"]);
});

serverTest("Accept: application/json turns a Query reply into wrapped JSON", async (server) => {
  const queue = await createQueue(server);
  const accept = { headers: { accept: "application/json" } };
  const { json } = await queryCall(queue.url, "GetQueueUrl", { QueueName: "jobs" }, accept);
  assert.deepEqual(json.GetQueueUrlResponse.GetQueueUrlResult, { QueueUrl: queue.url });
  const failed = await queryCall(queue.url, "GetQueueUrl", { QueueName: "nope" }, accept);
  assert.equal(failed.status, 400);
  assert.match(JSON.stringify(failed.json), /AWS.SimpleQueueService.NonExistentQueue/);
});

serverTest("list entries are ordered by number, not by their place in the form", async (server) => {
  const queue = await createQueue(server, "jobs.fifo", { ContentBasedDeduplication: true });
  const fields = [10, 2, 1, 9].flatMap((n) =>
    Object.entries({ Id: `e${n}`, MessageBody: `${n}`, MessageGroupId: "g" }).map(([name, value]) => [
      `SendMessageBatchRequestEntry.${n}.${name}`,
      value,
    ]),
  );
  await queryCall(queue.url, "SendMessageBatch", Object.fromEntries(fields));
  assert.deepEqual(await queue.receiveBodies(), ["1", "2", "9", "10"]);
});

serverTest("both names of the system attribute list work in a form", async (server) => {
  const queue = await createQueue(server);
  await queue.send("a");
  const { text } = await post(
    queue.url,
    "Action=ReceiveMessage&AttributeName.1=SenderId&MessageSystemAttributeName.1=SentTimestamp",
  );
  assert.deepEqual([...text.matchAll(/<Name>(\w+)</g)].map((match) => match[1]).sort(), ["SenderId", "SentTimestamp"]);
});

serverTest("bad bytes and numbers in a form are refused", async (server) => {
  const queue = await createQueue(server);
  for (const rest of [
    "%FF",
    "%C0%80",
    "%ED%A0%80",
    "a&DelaySeconds=soon",
    "a&DelaySeconds=1.5",
    "a&DelaySeconds=4294967296",
  ]) {
    assert.equal((await post(queue.url, `Action=SendMessage&MessageBody=${rest}`)).status, 400, rest);
  }
  await queue.assertDepth({});
});

serverTest("an error that quotes its input is still well-formed XML", async (server) => {
  const queue = await createQueue(server);
  const { text } = await post(queue.url, "Action=DeleteMessage&ReceiptHandle=%3Cb%3E%26%00%1B%FF");
  assert.match(text, /<Code>ReceiptHandleIsInvalid<\/Code><Message>[^<]*&lt;b&gt;&amp;[^<]*<\/Message>/);
  for (const forbidden of ["\0", "\x1b", "&#x0;", "&#x1B;"]) assert.ok(!text.includes(forbidden), text);
});

serverTest("STS names the account", async (server) => {
  const identity = await stsClient(server.url).getCallerIdentity({});
  assert.equal(identity.Account, ACCOUNT);
  assert.match(identity.Arn, new RegExp(`^arn:aws:(iam|sts)::${ACCOUNT}:`));
  assert.ok(identity.UserId);
  const unsigned = await queryCall(server.url, "GetCallerIdentity", { Version: "2011-06-15" });
  assert.match(unsigned.text, /<GetCallerIdentityResponse xmlns="https:\/\/sts.amazonaws.com\/doc\/2011-06-15\/">/);
});
