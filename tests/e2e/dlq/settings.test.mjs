// Credentials, regions, signatures and the way to the endpoint.
import assert from "node:assert/strict";
import { once } from "node:events";
import { chmodSync, mkdirSync } from "node:fs";
import https from "node:https";
import { test } from "node:test";
import { allow, startGuarded } from "../deployment/keys.mjs";
import { createFunction } from "../functions/scene.mjs";
import { sqsClient } from "../support/clients.mjs";
import { programPath, run } from "../support/processes.mjs";
import { createPair } from "../support/queue.mjs";
import { arnOf, FAST, numbered, range, startScene } from "./scene.mjs";

const NO_KEYS = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };

function scopeOf(call) {
  const [key, , region] = /Credential=([^,]+)/.exec(call.headers.authorization)[1].split("/");
  return { key, region };
}

test("every request's signature is the one that the AWS SDK's signer makes", async (t) => {
  const scene = await startScene(t, { args: ["--functions"] });
  await scene.incident([{ MessageBody: "caf\u00e9 \u{1f600}" }, { MessageBody: "kept" }]);
  const credentials = { accessKeyId: "AKIDEXAMPLE", secretAccessKey: "se/cr+et", sessionToken: "to+ken/==" };
  const env = { AWS_ACCESS_KEY_ID: "AKIDEXAMPLE", AWS_SECRET_ACCESS_KEY: "se/cr+et", AWS_SESSION_TOKEN: "to+ken/==" };
  await scene.dlq(["redrive", "orders", "-v", "kept", "--endpoint-url", `${scene.proxy.url}/a%20b/c`], { env });
  assert.ok(new Set(scene.proxy.calls().map((call) => call.action)).size >= 7);
  const worker = await createFunction(scene.server, () => {}, { DeadLetterConfig: { TargetArn: arnOf("orders-dlq") } });
  await scene.dlq(["doctor"], { env });
  await scene.dlq(["redrive", "orders", "--to", `${worker.arn}:$LATEST`, "--edit", ".body = {}", "-l", "logs/"], {
    env,
  });
  const signer = await sqsClient(scene.server.url, { credentials }).config.signer();
  signer.applyChecksum = false;
  const services = new Set();
  for (const { method, headers, body, path, action } of scene.proxy.calls()) {
    const signed = Object.entries(headers).filter(([name]) => /^(content-type|host|x-amz-.*)$/.test(name));
    const request = { method, path, body, headers: Object.fromEntries(signed) };
    const signingDate = new Date(headers["x-amz-date"].replace(/(....)(..)(..T..)(..)/, "$1-$2-$3:$4:"));
    const other = { ListSubscriptions: "sns", DescribeAlarms: "monitoring" }[action] ?? "lambda";
    const signingService = headers["x-amz-target"] ? "sqs" : other;
    const expected = await signer.sign(request, { signingDate, signingService });
    assert.equal(headers.authorization, expected.headers.authorization, action);
    services.add(signingService);
  }
  assert.equal(services.size, 4);
});

test("a server with keys accepts every service's calls, and a key cannot redrive where it may not send", async (t) => {
  const server = await startGuarded(t, { team: [allow("sqs:*")] }, { args: ["--functions"] });
  const { dlq } = await createPair(server, { dead: ["{}"] });
  const worker = await createFunction(server, async () => {});
  const as = (id, ...args) => {
    const env = { AWS_ENDPOINT_URL: server.url, AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: `secret-of-${id}` };
    return run(programPath("dlq"), args, { env });
  };
  assert.equal((await as("admin", "doctor")).code, 0);
  const denied = await as("team", "redrive", "jobs", "--to", worker.arn);
  assert.match(denied.stderr, /not authorized to perform: lambda:InvokeFunction/);
  await dlq.assertDepth({ visible: 1 });
  assert.equal((await as("admin", "redrive", "jobs", "--to", `${worker.arn}:$LATEST`, "--plain-sqs")).code, 0);
  await dlq.assertDepth({});
});

test("settings come from flags, then variables, then the profile's files", async (t) => {
  const scene = await startScene(t);
  mkdirSync(`${scene.home}/.aws`);
  scene.write(".aws/credentials", "[work]\r\naws_access_key_id = FILE\r\naws_secret_access_key = s\r\n");
  scene.write(
    ".aws/config",
    `[profile work]\nregion = eu-west-1\nservices = s\n[services s]\nsqs =\n  endpoint_url = ${scene.proxy.url}\n`,
  );
  const used = async (args, env) => {
    await scene.dlq(["ls", ...args], { env });
    return scopeOf(scene.proxy.calls().at(-1));
  };
  const files = { ...NO_KEYS, AWS_DEFAULT_REGION: undefined, AWS_PROFILE: "work" };
  assert.deepEqual(await used([], files), { key: "FILE", region: "eu-west-1" });
  assert.deepEqual(await used([], { AWS_PROFILE: "work", AWS_REGION: "eu-north-1" }), {
    key: "test",
    region: "eu-north-1",
  });
  assert.deepEqual(await used(["--profile", "work", "--region", "sa-east-1"]), { key: "FILE", region: "sa-east-1" });
  const perService = {
    AWS_ENDPOINT_URL: scene.server.url,
    AWS_ENDPOINT_URL_SQS: scene.proxy.url,
    AWS_REGION: "ca-west-1",
  };
  assert.equal((await used([], perService)).region, "ca-west-1");
  assert.match((await scene.dlq(["ls", "--profile", "wrok"], { code: 2 })).stderr, /profile "wrok"/);
});

test("other credentials come from the aws CLI, and are refreshed before they expire", async (t) => {
  const scene = await startScene(t);
  await scene.incident(numbered(30));
  // It stands in for the aws CLI at first, and then is a provider that the real one calls. Keys are named by expiry.
  const provider = `end=$(($(date +%s) + 6))
printf '{"Version":1,"AccessKeyId":"K%s","SecretAccessKey":"s","SessionToken":"t","Expiration":"%s"}' $end $(date -u -d @$end +%FT%T+00:00)`;
  mkdirSync(`${scene.home}/bin`);
  chmodSync(`${scene.home}/${scene.write("bin/aws", `#!/bin/sh\necho "$@" >> calls\n${provider}`)}`, 0o755);
  scene.write(
    "config",
    `[profile sso]\nsso_session = corp\n[profile process]\ncredential_process = ${scene.home}/bin/aws\n`,
  );
  const env = { ...NO_KEYS, AWS_CONFIG_FILE: "config", PATH: `${scene.home}/bin:/usr/bin:/bin` };
  await scene.dlq(["redrive", "orders", "--profile", "sso", "--max-rate", "7"], { env });
  assert.match(scene.read("calls"), /^configure export-credentials --format process --profile=sso\n/);
  assert.ok(new Set(scene.proxy.calls().map((call) => scopeOf(call).key)).size > 1);
  assert.deepEqual(await scene.numbers("orders"), range(30));

  scene.write("bin/aws", `#!/bin/sh\n${provider.replace("+ 6", "+ 3600")}`);
  await scene.dlq(["ls", "--profile", "process"], { env: { ...env, PATH: "/usr/bin:/bin" } });
  assert.ok(Number(scopeOf(scene.proxy.calls().at(-1)).key.slice(1)) > Date.now() / 1000 + 3000);
  scene.write("bin/aws", "#!/bin/sh\necho the session has expired >&2; exit 255");
  assert.match(
    (await scene.dlq(["ls", "--profile", "sso"], { env, code: 2 })).stderr,
    /session has expired[^]*no AWS credentials/,
  );
});

test("an ARN reaches a DLQ in another region and account than the profile's", async (t) => {
  const scene = await startScene(t);
  await scene.incident(numbered(3));
  // The server has one account, so the proxy plays another.
  const swap = (value, from, to) => JSON.parse(JSON.stringify(value).replaceAll(from.repeat(12), to.repeat(12)));
  scene.proxy.on("*", async (call) => {
    const reply = await call.forward(swap(call.input, "7", "0"));
    return { ...reply, json: JSON.parse(JSON.stringify(reply.json).replace(/([:/])0{12}([:/])/g, "$1777777777777$2")) };
  });
  await scene.dlq(["redrive", "arn:aws:sqs:us-east-1:777777777777:orders-dlq", "--region", "ap-south-1", ...FAST]);
  assert.deepEqual(await scene.numbers("orders"), range(3));
  for (const call of scene.proxy.calls()) {
    assert.equal(scopeOf(call).region, "us-east-1");
    assert.match(call.input.QueueUrl, /\/777777777777\/orders/);
  }
});

test("a proxy variable is honoured, in either case", async (t) => {
  const scene = await startScene(t);
  for (const name of ["http_proxy", "HTTP_PROXY"]) {
    const calls = scene.proxy.calls().length;
    await scene.dlq(["ls", "--endpoint-url", scene.server.url], { env: { [name]: scene.proxy.url } });
    assert.equal(scene.proxy.calls()[calls].path, `${scene.server.url}/`);
  }
});

test("a private certificate is trusted only with AWS_CA_BUNDLE, and a stopped server is reported", async (t) => {
  const scene = await startScene(t);
  const subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  const request = [
    "req",
    "-x509",
    "-newkey",
    "ed25519",
    "-nodes",
    "-keyout",
    "key.pem",
    "-out",
    "cert.pem",
    ...subject,
  ];
  assert.equal((await run("openssl", request, { cwd: scene.home })).code, 0);
  const server = https.createServer({ key: scene.read("key.pem"), cert: scene.read("cert.pem") }, (_, reply) =>
    reply.end("{}"),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const command = ["ls", "--endpoint-url", `https://127.0.0.1:${server.address().port}`];
  assert.match((await scene.dlq(command, { code: 2 })).stderr, /certificate/);
  await scene.dlq(command, { env: { AWS_CA_BUNDLE: "cert.pem" } });
  await scene.server.kill();
  assert.match((await scene.dlq(["ls"], { code: 2 })).stderr, /no answer from http:\/\/127/);
});
