import assert from "node:assert/strict";
import { test } from "node:test";
import { createFunction, functionArn } from "../functions/scene.mjs";
import { sqsClient } from "../support/clients.mjs";
import { failures } from "../support/errors.mjs";
import { programPath, run } from "../support/processes.mjs";
import { arnOf, createQueue, redrivePolicy } from "../support/queue.mjs";
import { createTopic, snsClient } from "../topics/topic.mjs";
import { ROLES, allow, credentialsOf, isAllowed, signedCall, startGuarded } from "./keys.mjs";

const policyOf = (...Statement) => JSON.stringify({ Version: "2012-10-17", Statement });
const user = (id) => ({ AWS: `arn:aws:iam::000000000000:user/${id}` });

/** A dead-letter queue with one letter from `orders` and one from `billing`. */
async function sharedIncident(server) {
  const dlq = await createQueue(server, "dlq");
  const sources = [];
  for (const name of ["orders", "billing"]) {
    const source = await createQueue(server, name, { RedrivePolicy: redrivePolicy(dlq.arn, 1) });
    await source.send(name);
    await source.exhaust();
    sources.push(source);
  }
  return [dlq, ...sources];
}

test("each role can do its own work and no other", async (t) => {
  const server = await startGuarded(t);
  const QueueUrl = (await createQueue(server, "jobs")).url;
  for (const [target, input, roles] of [
    ["AmazonSQS.GetQueueAttributes", { QueueUrl }, ROLES],
    ["AmazonSQS.SendMessageBatch", { QueueUrl }, ["admin", "operator", "producer"]],
    ["AmazonSQS.ReceiveMessage", { QueueUrl }, ["admin", "operator", "consumer"]],
    ["AmazonSQS.DeleteMessageBatch", { QueueUrl }, ["admin", "operator", "consumer"]],
    ["AmazonSQS.StartMessageMoveTask", { SourceArn: arnOf("jobs") }, ["admin", "operator"]],
    ["AmazonSQS.PurgeQueue", { QueueUrl }, ["admin"]],
    ["AmazonSQS.SetQueueAttributes", { QueueUrl }, ["admin"]],
    ["AmazonSQS.CreateQueue", { QueueName: "more" }, ["admin"]],
    ["Nixie.ListMessages", { QueueUrl }, ["admin", "operator", "consumer", "viewer"]],
    [
      "Nixie.RedriveMessages",
      { QueueUrl, DestinationArn: arnOf("more"), Entries: [{ Ref: "x" }] },
      ["admin", "operator"],
    ],
    ["GraniteServiceVersion20100801.DescribeAlarms", {}, ["admin", "operator", "viewer"]],
    ["GraniteServiceVersion20100801.DeleteAlarms", { AlarmNames: ["a"] }, ["admin"]],
  ]) {
    const allowed = await Promise.all(ROLES.map((role) => isAllowed(signedCall(server, role, target, input))));
    assert.deepEqual(
      ROLES.filter((_, index) => allowed[index]),
      roles,
      target,
    );
  }
});

test("a key's policy holds however the queue is named", async (t) => {
  const server = await startGuarded(t, { app: [allow("sqs:*"), { ...allow("sqs:*", arnOf("pay*")), Effect: "Deny" }] });
  await Promise.all(["jobs", "payroll"].map((name) => createQueue(server, name)));
  const send = (QueueUrl) => server.as("app").sendMessage({ QueueUrl, MessageBody: "m" });
  await send("jobs");
  for (const url of ["payroll", "/queue/payroll/", "http://x/queue/us-east-1/000000000000/payroll?jobs"])
    await assert.rejects(
      send(url),
      /user\/app is not authorized to perform: sqs:SendMessage .*explicit deny in an identity/,
    );
  assert.ok(!(await isAllowed(signedCall(server, "app", "Nixie.ListMessages", { QueueUrl: "payroll" }))));
});

test("a queue's policy grants and denies, and its denial beats an admin", async (t) => {
  const server = await startGuarded(t);
  const Policy = policyOf(
    { ...allow("sqs:SendMessage"), Principal: user("viewer") },
    {
      ...allow("sqs:ReceiveMessage"),
      Effect: "Deny",
      Principal: "*",
      Condition: { Bool: { "aws:SecureTransport": "false" } },
    },
  );
  const queue = await createQueue(server, "jobs", { Policy });
  const message = { QueueUrl: queue.url, MessageBody: "m" };
  await server.as("viewer").sendMessage(message);
  assert.ok(!(await isAllowed(server.as("consumer").sendMessage(message))));
  await assert.rejects(queue.receive(), /explicit deny in a resource-based policy/);
  assert.ok(!(await isAllowed(signedCall(server, "admin", "Nixie.SummarizeMessages", { QueueUrl: queue.url }))));
  await queue.set({ Policy: "" });
  assert.deepEqual(await queue.receiveBodies(), ["m"]);
  assert.ok(!(await isAllowed(server.as("viewer").sendMessage(message))));

  const timed = { ...allow("*"), Principal: "*", Condition: { DateLessThan: { "aws:CurrentTime": "2030-01-01" } } };
  await assert.rejects(queue.set({ Policy: policyOf(timed) }), /DateLessThan is not supported/);
});

test("a redrive needs rights on both ends, even for a source that has left the dead-letter queue", async (t) => {
  const server = await startGuarded(t, { team: [allow("sqs:*", [arnOf("dlq"), arnOf("orders")])] }, { durable: true });
  const [dlq, orders, billing] = await sharedIncident(server);
  await billing.set({ RedrivePolicy: "" });
  await server.restart();
  const team = server.as("team");
  const notBilling = /not authorized to perform: sqs:SendMessage on resource: \S+:billing/;
  await assert.rejects(team.startMessageMoveTask({ SourceArn: dlq.arn }), notBilling);
  await assert.rejects(team.startMessageMoveTask({ SourceArn: dlq.arn, DestinationArn: billing.arn }), notBilling);
  await assert.rejects(
    team.tagQueue({ QueueUrl: dlq.url, Tags: { "nixie:replay": "base=1s cap=1s attempts=1" } }),
    notBilling,
  );
  const Attributes = { RedrivePolicy: redrivePolicy(billing.arn, 1) };
  await assert.rejects(team.setQueueAttributes({ QueueUrl: orders.url, Attributes }), notBilling);

  const { Messages } = (await signedCall(server, "team", "Nixie.ListMessages", { QueueUrl: dlq.url })).json;
  const redrive = (extra) =>
    signedCall(server, "team", "Nixie.RedriveMessages", {
      QueueUrl: dlq.url,
      Entries: Messages.map(({ Ref }) => ({ Ref })),
      ...extra,
    });
  assert.match((await redrive({ DestinationArn: billing.arn })).text, notBilling);
  assert.deepEqual(failures((await redrive()).json), [[Messages[1].Ref, "AccessDenied"]]);
  await orders.assertDepth({ visible: 1 });
  await billing.assertDepth({});
});

test("a tag that moves messages needs the rights to take them", async (t) => {
  const server = await startGuarded(t, { tagger: [allow(["sqs:TagQueue", "sqs:CreateQueue"])] });
  const [, { url: QueueUrl }] = await sharedIncident(server);
  const tagger = server.as("tagger");
  await tagger.tagQueue({ QueueUrl, Tags: { team: "a" } });
  for (const Tags of [{ "nixie:max-length": "1" }, { "nixie:on-expiry": "dead-letter" }])
    await assert.rejects(tagger.tagQueue({ QueueUrl, Tags }), /perform: sqs:ReceiveMessage/);
  const tags = { "nixie:replay": "base=1s cap=1s attempts=1" };
  await assert.rejects(tagger.createQueue({ QueueName: "new", tags }), /perform: sqs:ReceiveMessage/);
});

test("no other spelling of a function or a role gets past a policy", async (t) => {
  const denied = { ...allow("lambda:InvokeFunction", functionArn("worker")), Effect: "Deny" };
  const server = await startGuarded(t, { app: [allow("*"), denied] }, { args: ["--functions"] });
  const { arn: TopicArn } = await createTopic(server);
  const sns = snsClient(server, { credentials: credentialsOf("app") });
  for (const Endpoint of [":$LATEST", ":prod"]
    .map((end) => functionArn("worker") + end)
    .concat(functionArn("worker").replace("aws", "aws-cn")))
    await assert.rejects(sns.subscribe({ TopicArn, Protocol: "lambda", Endpoint }), /explicit deny/);

  const keyOf = async () => [process.env.AWS_ACCESS_KEY_ID, process.env.AWS_SECRET_ACCESS_KEY];
  for (const [index, role] of ["admin", "app/admin", "ADMIN"].entries()) {
    const worker = await createFunction(server, keyOf, {
      name: `f${index}`,
      Role: `arn:aws:iam::000000000000:role/${role}`,
    });
    const [accessKeyId, secretAccessKey] = await worker.result();
    const client = sqsClient(server.url, { credentials: { accessKeyId, secretAccessKey } });
    assert.equal(await isAllowed(client.listQueues({})), role === "admin", role);
  }
});

test("dlq explains as a viewer and redrives only as an operator", async (t) => {
  const server = await startGuarded(t);
  const [dlq, orders] = await sharedIncident(server);
  const as = (id, ...args) =>
    run(programPath("dlq"), [...args, "--endpoint-url", server.url], {
      env: { AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: credentialsOf(id).secretAccessKey },
    });
  assert.equal((await as("viewer", "why", "dlq")).code, 0);
  assert.notEqual((await as("viewer", "redrive", "dlq")).code, 0);
  await dlq.assertDepth({ visible: 2 });
  const redriven = await as("operator", "redrive", "dlq");
  assert.equal(redriven.code, 0, redriven.stderr);
  await orders.assertDepth({ visible: 1 });
});
