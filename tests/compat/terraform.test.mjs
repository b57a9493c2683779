// The AWS provider polls each queue for 25 s after a change and for 45 s after deleting it, so this takes minutes.
import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Watcher } from "../e2e/alarms/cloudwatch.mjs";
import { startGuarded } from "../e2e/deployment/keys.mjs";
import { lambdaOf } from "../e2e/functions/scene.mjs";
import { zipOf } from "../e2e/functions/zip.mjs";
import { run, scratchFolder } from "../e2e/support/processes.mjs";
import { Queue } from "../e2e/support/queue.mjs";
import { linkIn, startMailServer } from "../e2e/topics/peers.mjs";
import { click, snsClient, topicArn } from "../e2e/topics/topic.mjs";
import { built, inRepository, optionsFor } from "./examples.mjs";

function copyOfExample() {
  const root = scratchFolder();
  const filter = (source) => !/\.terraform|\.tfstate/.test(path.basename(source));
  for (const folder of ["terraform", "examples/terraform"]) {
    cpSync(inRepository(folder), path.join(root, folder), { recursive: true, filter });
  }
  const cwd = path.join(root, "examples/terraform");
  const code = readFileSync(inRepository("examples/resources/charge.py"), "utf8");
  writeFileSync(path.join(cwd, "charge.zip"), zipOf({ "charge.py": code }));
  return cwd;
}

test("Terraform applies the example, sees no drift, has a dead letter mailed, and destroys it all", async (t) => {
  const smtp = await startMailServer(t);
  const args = ["--functions", "--strict", ...smtp.args];
  const server = await startGuarded(t, {}, { durable: true, args, lifeMs: 1_200_000 });
  const variables = { TF_VAR_endpoint: server.url, TF_VAR_alarm_emails: '["on-call@example.com"]' };
  const env = { CHECKPOINT_DISABLE: "1", TF_CLI_CONFIG_FILE: "/dev/null", TF_INPUT: "0", ...variables };
  const options = { ...optionsFor(server, env), cwd: copyOfExample(), timeoutMs: 400_000 };
  const terraform = async (...words) => {
    const { code, stdout, stderr } = await run(built("terraform/bin/terraform"), [...words, "-no-color"], options);
    assert.equal(code, 0, `terraform ${words.join(" ")}\n${stdout}${stderr}`);
    assert.doesNotMatch(stdout, /deprecated/i);
    return stdout;
  };
  await terraform("fmt", "-check", "-diff", "-recursive", "../..");
  await terraform("init", `-plugin-dir=${built("terraform/plugins")}`);
  assert.match(await terraform("apply", "-auto-approve"), /15 added/);
  await terraform("plan", "-detailed-exitcode");
  const names = (await server.sqs.listQueues({})).QueueUrls.map((url) => path.basename(url));
  assert.deepEqual(names.sort(), ["orders", "orders-dlq", "payments-dlq.fifo", "payments.fifo"]);

  const [invitation] = await smtp.received(1);
  assert.equal((await click(linkIn(invitation))).status, 200);
  const sns = snsClient(server);
  const MessageAttributes = { kind: { DataType: "String", StringValue: "order" } };
  for (const Message of ['{"amount":5}', '{"amount":null}']) {
    await sns.publish({ TopicArn: topicArn("shop"), Message, MessageAttributes });
  }
  await server.child.waitForOutput(/charged 5\.00 EUR/, "stderr");
  await new Queue(server, "orders-dlq", "orders-dlq").reachesDepth({ visible: 1 });
  const [, mail] = await smtp.received(2);
  assert.deepEqual(mail.to, ["on-call@example.com"]);
  assert.match(JSON.stringify(mail.headers), /ALARM: \\"orders-dead-letters\\"/);
  assert.match(mail.text, /dlq why orders-dlq/);

  assert.match(await terraform("apply", "-auto-approve", "-var=max_receive_count=4"), /0 added, 1 changed/);
  await server.restart();
  await terraform("plan", "-detailed-exitcode", "-var=max_receive_count=4");

  assert.match(await terraform("destroy", "-auto-approve"), /15 destroyed/);
  const lambda = lambdaOf(server);
  const left = [
    (await server.sqs.listQueues({})).QueueUrls ?? [],
    (await sns.listTopics({})).Topics,
    (await sns.listSubscriptions({})).Subscriptions,
    (await lambda.listFunctions({})).Functions,
    (await lambda.listEventSourceMappings({})).EventSourceMappings,
    (await new Watcher(server).describeAlarms({})).MetricAlarms,
  ];
  assert.deepEqual(left.flat(), []);
});
