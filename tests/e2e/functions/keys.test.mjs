import assert from "node:assert/strict";
import { test } from "node:test";
import { allow, credentialsOf, isAllowed, startGuarded } from "../deployment/keys.mjs";
import { ACCOUNT } from "../support/processes.mjs";
import { arnOf, createQueue } from "../support/queue.mjs";
import { createFunction, fails, functionArn, invalid, lambdaOf, PYTHON } from "./scene.mjs";

const start = (t, policies) => startGuarded(t, policies, { args: ["--functions"] });
const as = (server, id) => lambdaOf(server, { credentials: credentialsOf(id) });
const role = (name) => `arn:aws:iam::${ACCOUNT}:role/${name}`;
const echo = async (event) => event;

test("a key's policy and a function's decide, however the function is named", async (t) => {
  const allBut = [allow("lambda:*"), { Effect: "Deny", Action: "lambda:*", Resource: functionArn("worker") }];
  const server = await start(t, { allBut, guest: [allow("sqs:ListQueues")] });
  const fn = await createFunction(server, echo);
  await createFunction(server, echo, { name: "other" });
  const mayInvoke = (id, FunctionName = "worker") => isAllowed(as(server, id).invoke({ FunctionName }));
  assert.deepEqual([await mayInvoke("producer"), await mayInvoke("viewer")], [true, false]);
  assert.ok(await mayInvoke("allBut", "other"));
  for (const name of ["worker", "worker:$LATEST", `${ACCOUNT}:function:worker`, fn.arn]) {
    assert.ok(!(await mayInvoke("allBut", name)), name);
    assert.ok(!(await isAllowed(as(server, "allBut").tagResource({ Resource: name, Tags: { a: "1" } }))), name);
  }
  await fails(
    as(server, "viewer").deleteFunction({ FunctionName: "worker" }),
    "AccessDeniedException",
    /lambda:DeleteFunction/,
  );
  assert.equal((await as(server, "viewer").listFunctions({})).Functions.length, 2);
  await assert.rejects(as(server, "unknown").listFunctions({}), /security token|key/i);

  const grant = { Action: "lambda:InvokeFunction", Principal: "sns.amazonaws.com", SourceArn: arnOf("x") };
  await fn.call("addPermission", { ...grant, StatementId: "service" });
  assert.deepEqual([await mayInvoke("guest"), await mayInvoke("producer")], [false, true]);
  await fn.call("addPermission", { StatementId: "all", Action: grant.Action, Principal: "*" });
  assert.ok(await mayInvoke("guest"));
});

test("a right to one alias shows nothing of the rest of its function", async (t) => {
  const server = await start(t, { narrow: [allow("lambda:*", functionArn("worker:prod"))] });
  const fn = await createFunction(server, echo, { Publish: true });
  await fn.call("createAlias", { Name: "prod", FunctionVersion: "1" });
  const lambda = as(server, "narrow");
  assert.equal((await lambda.getFunctionConfiguration({ FunctionName: "worker:prod" })).Version, "1");
  const lists = ["listVersionsByFunction", "listAliases", "listFunctionEventInvokeConfigs"];
  for (const method of [...lists, "getAlias", "getFunctionConcurrency", "publishVersion"]) {
    await fails(lambda[method]({ FunctionName: "worker", Name: "prod" }), "AccessDeniedException");
    await invalid(lambda[method]({ FunctionName: "worker:prod", Name: "prod" }), /takes no version or alias/);
  }
});

test("a key cannot set a function up to do what the key may not", async (t) => {
  const own = [allow("lambda:*"), allow("sqs:*", arnOf("own")), allow("iam:PassRole", role("consumer"))];
  const server = await start(t, { own });
  const fn = await createFunction(server, echo);
  const lambda = as(server, "own");
  const FunctionName = fn.name;
  const uses = [
    (TargetArn) => lambda.updateFunctionConfiguration({ FunctionName, DeadLetterConfig: { TargetArn } }),
    (Destination) =>
      lambda.putFunctionEventInvokeConfig({ FunctionName, DestinationConfig: { OnSuccess: { Destination } } }),
    (EventSourceArn) => lambda.createEventSourceMapping({ FunctionName, EventSourceArn }),
  ];
  const [mine, theirs] = [await createQueue(server, "own"), await createQueue(server, "theirs")];
  for (const use of uses) {
    await use(mine.arn);
    await fails(use(theirs.arn), "AccessDeniedException", /theirs/);
  }
  const { UUID } = await fn.trigger(theirs, { Enabled: false });
  await fails(lambda.updateEventSourceMapping({ UUID, Enabled: true }), "AccessDeniedException", /theirs/);
  await lambda.updateFunctionConfiguration({ FunctionName, Role: role("consumer") });
  await fails(
    lambda.updateFunctionConfiguration({ FunctionName, Role: role("admin") }),
    "AccessDeniedException",
    /PassRole/,
  );
});

test("a worker's own keys have the rights of its role", async (t) => {
  const source = `
import boto3
def handler(event, context):
    sqs = boto3.client("sqs")
    assert sqs.meta.endpoint_url.startswith("http://127.0.0.1:")
    sqs.send_message(QueueUrl=event, MessageBody="sent")
    sqs.purge_queue(QueueUrl=event)
`;
  const server = await start(t);
  const queue = await createQueue(server);
  const fn = await createFunction(server, { "app.py": source }, { ...PYTHON, Role: role("producer") });
  assert.match((await fn.error(queue.url)).errorMessage, /role\/producer is not authorized to perform: sqs:PurgeQueue/);
  assert.deepEqual(await queue.receiveBodies(), ["sent"]);
});
