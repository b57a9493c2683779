import assert from "node:assert/strict";
import { createHash, randomBytes } from "node:crypto";
import { paginateListFunctions } from "@aws-sdk/client-lambda";
import { request } from "../support/http.mjs";
import { arnOf, createQueue, MIB, numbered } from "../support/queue.mjs";
import { serverTest, startServer } from "../support/server.mjs";
import {
  createFunction,
  fails,
  functionArn,
  functionTest,
  invalid,
  lambdaOf,
  nodeCode,
  notFound,
  ROLE,
} from "./scene.mjs";
import { zipOf } from "./zip.mjs";

const echo = async (event) => event;
const members = (reply) => ({ ...reply, $metadata: undefined });
const conflict = (call, message) => fails(call, "ResourceConflictException", message);

serverTest("without --functions, CreateFunction says how to allow it, and listing works", async (server) => {
  await fails(createFunction(server, echo), "AccessDeniedException", /start nixie with --functions/);
  assert.deepEqual((await lambdaOf(server).listFunctions({})).Functions, []);
});

functionTest("a new function reads back with AWS's defaults, in each call that Terraform makes", async (server) => {
  const zip = nodeCode(echo);
  const fn = await createFunction(server, zip, { Timeout: undefined, Environment: undefined, Tags: { team: "pay" } });
  const { Configuration, Code, Tags, Concurrency } = await fn.call("getFunction");
  const { LastModified, RevisionId, ...rest } = Configuration;
  assert.match(LastModified, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}\+0000$/);
  assert.match(RevisionId, /^[-0-9a-f]{36}$/);
  assert.deepEqual(rest, {
    FunctionName: "worker",
    FunctionArn: fn.arn,
    Runtime: "nodejs20.x",
    Role: ROLE,
    Handler: "index.handler",
    CodeSize: zip.length,
    CodeSha256: createHash("sha256").update(zip).digest("base64"),
    Description: "",
    Timeout: 3,
    MemorySize: 128,
    Version: "$LATEST",
    State: "Active",
    LastUpdateStatus: "Successful",
    PackageType: "Zip",
    Architectures: ["x86_64"],
    EphemeralStorage: { Size: 512 },
    TracingConfig: { Mode: "PassThrough" },
    LoggingConfig: { LogFormat: "Text", LogGroup: "/aws/lambda/worker" },
    SnapStart: { ApplyOn: "None", OptimizationStatus: "Off" },
  });
  assert.equal(fn.created.$metadata.httpStatusCode, 201);
  assert.deepEqual(members(fn.created), members(Configuration));
  assert.deepEqual([Tags, Concurrency], [{ team: "pay" }, undefined]);
  assert.deepEqual(Buffer.from(await (await fetch(Code.Location)).arrayBuffer()), zip);
  assert.deepEqual((await fn.call("listVersionsByFunction")).Versions, [
    { ...Configuration, FunctionArn: `${fn.arn}:$LATEST` },
  ]);
  assert.deepEqual(members(await fn.call("getFunctionCodeSigningConfig")), members({}));
  assert.deepEqual(members(await fn.call("getFunctionConcurrency")), members({}));
  await notFound(fn.call("getPolicy"));
  await notFound(fn.call("getFunctionEventInvokeConfig"));

  await conflict(createFunction(server, echo), /Function already exist: worker/);
  await fn.call("deleteFunction");
  await notFound(fn.call("getFunction"), new RegExp(`^Function not found: ${fn.arn}$`));
  await notFound(fn.call("deleteFunction"));
});

functionTest("a function is known by its name, a partial ARN or its ARN, in its own region", async (server) => {
  const fn = await createFunction(server, echo);
  for (const FunctionName of ["worker", "000000000000:function:worker", fn.arn]) {
    assert.equal((await fn.call("getFunctionConfiguration", { FunctionName })).FunctionArn, fn.arn);
  }
  await invalid(fn.call("getFunction", { FunctionName: "a/b" }), /1 to 64 letters/);
  await invalid(fn.call("getFunction", { FunctionName: "worker:1", Qualifier: "2" }), /does not match/);
  const elsewhere = lambdaOf(server, { region: "eu-west-1" });
  await notFound(elsewhere.getFunction({ FunctionName: "worker" }));
  assert.deepEqual((await elsewhere.listFunctions({})).Functions, []);
  assert.deepEqual((await server.sqs.listQueues({})).QueueUrls ?? [], []);
});

functionTest("what Nixie cannot honour is refused by name, and its empty form is accepted", async (server) => {
  const refusals = [
    [{ Layers: ["arn:aws:lambda:us-east-1:000000000000:layer:x:1"] }, /not support Layers.*one zip/],
    [{ PackageType: "Image", Code: { ImageUri: "example/image" } }, /not support ImageUri/],
    [{ PackageType: "Image" }, /no container images/],
    [{ Code: { S3Bucket: "code", S3Key: "a.zip" } }, /not support S3Bucket.*ZipFile/],
    [{ VpcConfig: { SubnetIds: ["subnet-1"] } }, /not support VpcConfig/],
    [{ LoggingConfig: { LogFormat: "JSON" } }, /LogFormat/],
    [{ SnapStart: { ApplyOn: "PublishedVersions" } }, /SnapStart/],
    [{ Runtime: "java21" }, /Nixie runs nodejs/],
    [{ Timeout: 901 }, /from 1 to 900/],
    [{ Role: undefined }, /parameter Role/],
    [{ variables: { AWS_REGION: "x" } }, /reserved key/],
    [{ variables: { BIG: "x".repeat(4096) } }, /limit is 4096/],
    [{ DeadLetterConfig: { TargetArn: arnOf("dead.fifo") } }, /standard queue/],
    [{ name: "worker:live" }, /no qualifier/],
  ];
  for (const [input, message] of refusals) await invalid(createFunction(server, echo, input), message);
  assert.deepEqual((await lambdaOf(server).listFunctions({})).Functions, []);
  const unused = { Layers: [], VpcConfig: { SubnetIds: [], Ipv6AllowedForDualStack: false }, KMSKeyArn: "" };
  await createFunction(server, echo, { ...unused, SnapStart: { ApplyOn: "None" } });

  const urls = await request(`${server.url}/2021-10-31/functions/worker/url`);
  assert.deepEqual([urls.status, urls.headers["x-amzn-errortype"]], [400, "UnsupportedOperation"]);
  const broken = await request(`${server.url}/2015-03-31/functions/`, { method: "POST", body: "{" });
  assert.equal(broken.headers["x-amzn-errortype"], "InvalidRequestContentException");
});

functionTest("an update changes only what it names, and the next invocation has it", async (server) => {
  const fn = await createFunction(server, async () => `old ${process.env.WORD}`, {
    Description: "kept",
    DeadLetterConfig: { TargetArn: arnOf("dead") },
    variables: { WORD: "one" },
  });
  assert.equal(await fn.result(), "old one");
  const change = { Environment: { Variables: { WORD: "two" } }, DeadLetterConfig: { TargetArn: "" } };
  const updated = await fn.call("updateFunctionConfiguration", { ...change, RevisionId: fn.created.RevisionId });
  assert.deepEqual([updated.Description, updated.Timeout, updated.DeadLetterConfig], ["kept", 30, undefined]);
  assert.equal(await fn.result(), "old two");
  await fails(
    fn.call("updateFunctionConfiguration", { RevisionId: fn.created.RevisionId }),
    "PreconditionFailedException",
  );

  const ZipFile = nodeCode(async () => `new ${process.env.WORD}`);
  await fn.call("updateFunctionCode", { ZipFile, DryRun: true });
  assert.equal(await fn.result(), "old two");
  await fn.call("updateFunctionCode", { ZipFile });
  assert.equal(await fn.result(), "new two");
});

functionTest("versions keep their code, and aliases point at them", async (server) => {
  const fn = await createFunction(server, async (_, context) => ["first", context.invokedFunctionArn], {
    Publish: true,
  });
  assert.equal(fn.created.Version, "1");
  assert.equal((await fn.call("publishVersion")).Version, "1", "nothing has changed");
  const second = await fn.call("updateFunctionCode", { ZipFile: nodeCode(async () => ["second"]), Publish: true });
  assert.equal(second.FunctionArn, `${fn.arn}:2`);
  const alias = await fn.call("createAlias", { Name: "live", FunctionVersion: "1" });
  assert.equal(alias.AliasArn, `${fn.arn}:live`);
  const live = await fn.invoke({}, { Qualifier: "live" });
  assert.deepEqual([live.ExecutedVersion, live.result], ["1", ["first", alias.AliasArn]]);

  await fn.call("updateAlias", { Name: "live", RoutingConfig: { AdditionalVersionWeights: { 2: 0.5 } } });
  const served = new Set();
  for (let n = 0; n < 60 && served.size < 2; n++)
    served.add((await fn.invoke({}, { Qualifier: "live" })).ExecutedVersion);
  assert.equal(served.size, 2);

  await conflict(fn.call("createAlias", { Name: "live", FunctionVersion: "2" }));
  await notFound(fn.call("createAlias", { Name: "next", FunctionVersion: "3" }));
  await conflict(fn.call("deleteFunction", { Qualifier: "1" }), /aliases reference it: \[live\]/);
  await invalid(fn.call("updateFunctionConfiguration", { FunctionName: "worker:1", Timeout: 5 }));
  assert.deepEqual((await fn.call("listAliases", { FunctionVersion: "2" })).Aliases, []);
  await fn.call("deleteAlias", { Name: "live" });
  await notFound(fn.call("getAlias", { Name: "live" }));
  await fn.call("deleteFunction", { Qualifier: "2" });
  await notFound(fn.invoke({}, { Qualifier: "2" }));
  assert.deepEqual(await fn.result(), ["second"], "$LATEST shared the deleted version's code");
  const { Versions } = await fn.call("listVersionsByFunction");
  assert.deepEqual(
    Versions.map(({ Version }) => Version),
    ["$LATEST", "1"],
  );
});

functionTest("listing pages through every function and version once", async (server) => {
  const names = [...numbered(11, "f"), "f1-a"].sort();
  for (const name of names) await createFunction(server, echo, { name, Publish: true });
  const listed = async (input) => {
    const arns = [];
    for await (const page of paginateListFunctions({ client: lambdaOf(server), pageSize: 5 }, input)) {
      assert.ok(page.Functions.length <= 5);
      arns.push(...page.Functions.map(({ FunctionArn }) => FunctionArn));
    }
    return arns;
  };
  assert.deepEqual(await listed({}), names.map(functionArn));
  const versions = names.flatMap((name) => [`${name}:$LATEST`, `${name}:1`]);
  assert.deepEqual(await listed({ FunctionVersion: "ALL" }), versions.map(functionArn));
});

functionTest("a parameter of a neighbouring action is refused, and changes nothing", async (server) => {
  const fn = await createFunction(server, echo, { Tags: { kept: "1" } });
  await fn.call("createAlias", { Name: "live", FunctionVersion: "$LATEST" });
  const tags = `/2017-03-31/tags/${encodeURIComponent(fn.arn)}`;
  const own = `/2015-03-31/functions/${encodeURIComponent(fn.arn)}`;
  for (const [method, path, stray, members] of /** @type {const} */ ([
    ["POST", `${tags}?tagKeys=kept`, "tagKeys", { Tags: { added: "2" } }],
    ["DELETE", `${tags}?tagKeys=kept`, "Tags", { Tags: { added: "2" } }],
    ["GET", `${tags}?tagKeys=kept`, "tagKeys", {}],
    ["DELETE", `${own}/aliases/live?RevisionId=stale`, "RevisionId", {}],
    ["DELETE", `${own}/policy/any?Principal=other`, "Principal", {}],
    ["DELETE", "/2015-03-31/event-source-mappings/any?FunctionName=other", "FunctionName", {}],
  ])) {
    const body = JSON.stringify(members);
    const reply = await request(server.url + path, { method, headers: { "content-length": `${body.length}` }, body });
    assert.equal(reply.status, 400, path);
    assert.match(reply.text, new RegExp(`does not support ${stray} here`));
  }
  assert.deepEqual((await fn.lambda.listTags({ Resource: fn.arn })).Tags, { kept: "1" });
  assert.equal((await fn.call("getAlias", { Name: "live" })).FunctionVersion, "$LATEST");
});

functionTest("tags, permissions and event settings read back", async (server) => {
  const fn = await createFunction(server, echo);
  const Resource = fn.arn;
  await fn.lambda.tagResource({ Resource, Tags: { "a b": "1", "c&d": "2", kept: "3" } });
  await fn.lambda.untagResource({ Resource, TagKeys: ["a b", "c&d"] });
  assert.deepEqual((await fn.lambda.listTags({ Resource })).Tags, { kept: "3" });

  const SourceArn = "arn:aws:sns:us-east-1:000000000000:news";
  const grant = { StatementId: "sns", Action: "lambda:InvokeFunction", Principal: "sns.amazonaws.com", SourceArn };
  const statement = JSON.parse((await fn.call("addPermission", grant)).Statement);
  assert.deepEqual(statement, {
    Sid: "sns",
    Effect: "Allow",
    Principal: { Service: "sns.amazonaws.com" },
    Action: "lambda:InvokeFunction",
    Resource,
    Condition: { ArnLike: { "AWS:SourceArn": SourceArn } },
  });
  await conflict(fn.call("addPermission", grant));
  assert.deepEqual(JSON.parse((await fn.call("getPolicy")).Policy).Statement, [statement]);
  await fn.call("removePermission", { StatementId: "sns" });
  await notFound(fn.call("getPolicy"));

  const OnFailure = { Destination: arnOf("failed") };
  await fn.onEvents({ MaximumRetryAttempts: 0, DestinationConfig: { OnFailure } });
  const merged = await fn.call("updateFunctionEventInvokeConfig", { MaximumEventAgeInSeconds: 60 });
  assert.deepEqual([merged.FunctionArn, merged.MaximumRetryAttempts], [`${fn.arn}:$LATEST`, 0]);
  assert.deepEqual(merged.DestinationConfig, { OnSuccess: {}, OnFailure });
  const { FunctionEventInvokeConfigs } = await fn.call("listFunctionEventInvokeConfigs");
  assert.deepEqual(FunctionEventInvokeConfigs.map(members), [members(merged)]);
  assert.deepEqual((await fn.onEvents({})).DestinationConfig, { OnSuccess: {}, OnFailure: {} });
  await invalid(fn.onEvents({ MaximumRetryAttempts: 3 }));
  await invalid(fn.onEvents({ DestinationConfig: { OnFailure: { Destination: fn.arn } } }), /itself/);
  await fn.call("deleteFunctionEventInvokeConfig");
  await notFound(fn.call("getFunctionEventInvokeConfig"));
});

functionTest("all of a function survives kill -9, and waits for --functions", { durable: true }, async (server, t) => {
  const source = "exports.handler = async () => require('fs').statSync('ballast').size";
  const fn = await createFunction(server, zipOf({ "index.js": source, ballast: randomBytes(9 * MIB) }), {
    Publish: true,
    Description: 'a "quoted"\n\u0001 naïve text',
    Tags: { team: "pay" },
  });
  await fn.call("createAlias", { Name: "live", FunctionVersion: "1" });
  await fn.call("addPermission", { StatementId: "all", Action: "lambda:*", Principal: "*" });
  await fn.onEvents({ MaximumRetryAttempts: 1 });
  await fn.reserve(3);
  const queue = await createQueue(server);
  await fn.trigger(queue, { FilterCriteria: { Filters: [{ Pattern: '{"body":["x"]}' }] } });
  const reads = ["getFunction", "listVersionsByFunction", "listAliases", "getPolicy", "getFunctionEventInvokeConfig"];
  const state = () => Promise.all([...reads, "listEventSourceMappings"].map((method) => fn.call(method).then(members)));
  const before = await state();
  await server.restart();
  assert.deepEqual(await state(), before);
  assert.equal(await fn.result({}, { Qualifier: "live" }), 9 * MIB);

  await server.kill();
  const locked = await startServer(t, { dataDir: server.dataDir });
  await fails(lambdaOf(locked).invoke({ FunctionName: "worker" }), "AccessDeniedException", /--functions/);
  await lambdaOf(locked).deleteFunction({ FunctionName: "worker" });
});
