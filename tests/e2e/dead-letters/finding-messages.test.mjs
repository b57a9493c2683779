import assert from "node:assert/strict";
import { jsonCall } from "../support/http.mjs";
import { REGION } from "../support/processes.mjs";
import { bodiesOf, createPair, createQueue, range, refsOf, text } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";

const TOPIC = "arn:aws:sns:us-east-1:000000000000:events";
const envelope = (Message) => JSON.stringify({ Type: "Notification", TopicArn: TOPIC, Message });

async function assertRefused(server, action, input, pattern) {
  const reply = await jsonCall(server.url, `Nixie.${action}`, input);
  assert.equal(reply.status, 400, reply.text);
  assert.match(reply.json.message, pattern);
}

serverTest("each cause's expression lists just its messages, and the timeline counts them all", async (server) => {
  const order = (n) => JSON.stringify({ n, mode: n % 3 === 0 ? "bad" : "good", amount: n % 3 === 1 ? null : 5 });
  const { source, dlq } = await createPair(server, { dead: range(90).map(order) });
  await source.sendAll(["a", "b"]);
  for (const message of await source.receive()) {
    await source.fail(message, { error: `no row ${message.MessageId} (${message.Body.length})`, deadLetter: true });
  }
  const { causes, timeline } = await dlq.action("SummarizeMessages");
  assert.ok(causes.length >= 3);
  for (const { where, count } of causes) assert.equal((await dlq.list({ Where: where })).length, count, where);
  assert.equal(
    timeline.counts.reduce((a, b) => a + b),
    92,
  );
});

serverTest("a filtered listing pages without losing a message, and counts what it skips", async (server) => {
  const queue = await createQueue(server);
  await queue.sendAll(range(2500).map((n) => JSON.stringify({ n, rare: n % 100 === 0 })));
  const found = [];
  let [skipped, NextToken] = [0];
  do {
    const page = await queue.action("ListMessages", { Where: ".body.rare", MaxResults: 4, NextToken });
    found.push(...bodiesOf(page.Messages ?? []).map((body) => JSON.parse(body).n));
    [skipped, NextToken] = [skipped + (page.Skipped ?? 0), page.NextToken];
  } while (NextToken);
  assert.deepEqual([found, skipped], [range(25).map((n) => n * 100), 2475]);
});

serverTest("an expression that could loop is refused, and one that fails selects only if asked", async (server) => {
  const queue = await createQueue(server);
  await queue.sendAll(['{"a":1}', "plain text"]);
  await assertRefused(server, "ListMessages", { QueueUrl: queue.url, Where: "repeat(.)" }, /only the part of jq/);
  assert.deepEqual(await queue.listBodies({ Where: ".body.a == 1" }), ['{"a":1}']);
  assert.equal((await queue.list({ Where: ".body.a == 1", IncludeUndecided: true })).length, 2);
});

serverTest("a search looks in ids, bodies, payloads, attributes and errors, in any case", async (server) => {
  const { source, dlq } = await createPair(server);
  const tagged = { MessageBody: "tagged", MessageAttributes: { tenant: text("Globex") } };
  await source.sendAll(["Acme's", envelope('{"say":"hi"}'), tagged, "failed"]);
  for (const message of await source.receive()) {
    await source.fail(message, { error: message.Body === "failed" ? "Timeout" : undefined, deadLetter: true });
  }
  const all = await dlq.list();
  for (const [index, Search] of ["aCME", '"say"', "GLOBEX", "timeout"].entries()) {
    assert.deepEqual(await dlq.listBodies({ Search }), [all[index].Body]);
    assert.deepEqual(await dlq.listBodies({ Search: all[index].MessageId }), [all[index].Body]);
  }
  await assertRefused(server, "ListMessages", { QueueUrl: dlq.url, Search: "x".repeat(4097) }, /4,096/);
});

serverTest("a Ref lists one message, whose edited payload goes back in its envelope", async (server) => {
  const { source, dlq } = await createPair(server, { dead: ["plain", envelope('{"id":9007199254740993}')] });
  const refs = await dlq.list({ RefsOnly: true });
  assert.deepEqual(
    refs,
    refsOf(await dlq.list()).map((Ref) => ({ Ref })),
  );
  const [message, ...others] = await dlq.list(refs[1]);
  assert.deepEqual([message.Payload, others], ['{"id":9007199254740993}', []]);
  assert.deepEqual(message.Envelopes, [{ Kind: "notification", Sender: TOPIC }]);
  const Entries = refs.map((one) => ({ ...one, Payload: '{"id":1}' }));
  assert.equal((await dlq.action("RedriveMessages", { Entries })).Moved, 2);
  assert.deepEqual(await source.listBodies(), ['{"id":1}', envelope('{"id":1}')]);
  assert.deepEqual(await dlq.list(refs[1]), []);
  const again = await dlq.action("RedriveMessages", { Entries });
  assert.deepEqual(new Set(again.Failed.map((one) => one.Code)), new Set(["StaleSelection"]));
});

serverTest("DescribeQueues gives depths, ages and policies, page by page", async (server) => {
  const { source, dlq } = await createPair(server, { dead: ["one", "two"] });
  await source.send("later", { DelaySeconds: 900 });
  await dlq.receiveOne({ VisibilityTimeout: 900 });
  await createQueue(server, "idle");
  await server.advance(600);
  const { Now, Regions, Queues, NextToken } = await server.action("DescribeQueues", {});
  assert.deepEqual([Regions, NextToken], [[REGION], undefined]);
  const empty = { Visible: 0, InFlight: 0, Delayed: 0 };
  const [{ ArrivalMark: idleMark, ...idle }, , { OldestAt, ArrivalMark, ...dead }] = Queues;
  assert.deepEqual(idle, { Name: "idle", Arn: source.arn.replace("jobs", "idle"), ...empty });
  assert.deepEqual([Queues[1].Delayed, Queues[1].DeadLetterTargetArn, Queues[1].MaxReceiveCount], [1, dlq.arn, 1]);
  assert.deepEqual(dead, { Name: dlq.name, Arn: dlq.arn, ...empty, Visible: 1, InFlight: 1 });
  assert.ok(Now - OldestAt >= 600_000 && Now - OldestAt < 700_000);
  await dlq.send("three");
  const marks = (await server.action("DescribeQueues", {})).Queues.map((queue) => queue.ArrivalMark);
  assert.deepEqual([marks[0] === idleMark, marks[2] === ArrivalMark], [true, false]);

  const names = range(1100).map((n) => `q${String(n).padStart(4, "0")}`);
  for (const QueueName of names) await jsonCall(server.url, "AmazonSQS.CreateQueue", { QueueName });
  const first = await server.action("DescribeQueues", { MaxResults: 1050 });
  const last = await server.action("DescribeQueues", { NextToken: first.NextToken });
  assert.deepEqual([first.Queues.length, last.NextToken], [1050, undefined]);
  assert.deepEqual(
    [...first.Queues, ...last.Queues].map((queue) => queue.Name),
    ["idle", "jobs", "jobs-dlq", ...names],
  );
  await assertRefused(server, "DescribeQueues", { NextToken: "abcd" }, /does not come from this listing/);
  await assertRefused(server, "DescribeQueues", { MaxResults: 10_001 }, /MaxResults/);
});
