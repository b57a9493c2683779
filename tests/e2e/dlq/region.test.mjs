// ls, doctor and setup, beyond queues.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { alarmOn, ofQueue, VISIBLE, Watcher } from "../alarms/cloudwatch.mjs";
import { createFunction } from "../functions/scene.mjs";
import { request } from "../support/http.mjs";
import { createQueue } from "../support/queue.mjs";
import { linkIn, startMailServer, startWebhook } from "../topics/peers.mjs";
import { click, createTopic, deadLettersTo, topicArn } from "../topics/topic.mjs";
import { ok, xmlRefusal } from "./proxy.mjs";
import { arnOf, range, startScene } from "./scene.mjs";

const FUNCTIONS = { args: ["--functions"] };
const nothing = () => {};

/** "subject check" for each finding of these checks. */
async function findings(scene, ...checks) {
  const all = await scene.json(["doctor"]);
  return all.flatMap((one) => (checks.includes(one.check) ? `${one.subject} ${one.check}` : [])).sort();
}

describe("a region", { concurrency: 3 }, () => {
  test("ls shows what feeds each DLQ, and says what it could not read", async (t) => {
    const scene = await startScene(t, FUNCTIONS);
    const dlq = await createQueue(scene.server, "shared");
    await scene.queue("orders", "shared");
    const topic = await createTopic(scene.server);
    const hook = await startWebhook(t);
    hook.url += "?token=secret";
    const subscription = await hook.join(topic, deadLettersTo(dlq));
    await topic.subscribe("http", `${hook.url}-unconfirmed`);
    const DeadLetterConfig = { TargetArn: dlq.arn };
    const mailer = await createFunction(scene.server, nothing, { name: "mailer", DeadLetterConfig });
    const resizer = await createFunction(scene.server, nothing, { name: "resizer" });
    const records = await createQueue(scene.server, "records");
    await resizer.onEvents({ DestinationConfig: { OnFailure: { Destination: records.arn } } });
    scene.proxy.on("ListFunctions", async ({ input, forward }) => {
      const all = input.Marker ? whole : (whole = JSON.parse((await forward()).body).Functions);
      return ok(input.Marker === "a/+ b" ? { Functions: all.slice(1) } : { Functions: [all[0]], NextMarker: "a/+ b" });
    });
    let whole;

    assert.deepEqual((await scene.dlq(["ls"])).stdout.split("\n").slice(1), [
      "records         0          0  4d         function:resizer (on failure)",
      `shared          0          0  4d         orders, events -> ${new URL(hook.url).host}, function:mailer`,
      "",
    ]);
    const [, shared] = await scene.json(["ls"]);
    assert.deepEqual([shared.subscriptions, shared.functions], [[subscription.arn], [mailer.arn]]);
    scene.proxy.on("ListSubscriptions", () => xmlRefusal(403, "AuthorizationError"));
    const partial = await scene.dlq(["ls"], { code: 3 });
    assert.match(partial.stderr, /left out all subscriptions: .*permission sns:ListSubscriptions/);
    assert.match(partial.stdout, /orders, function:mailer/);
    scene.proxy.on("ListSubscriptions", () => ({ status: 404, body: "<html>" }));
    assert.match((await scene.dlq(["ls"])).stderr, /does not list subscriptions/);
  });

  test("ls reads every page of subscriptions", async (t) => {
    const scene = await startScene(t);
    const [dlq, topic] = [await createQueue(scene.server, "shared"), await createTopic(scene.server)];
    for (const n of range(105)) await topic.subscribe("sqs", arnOf(`q${n}`), deadLettersTo(dlq));
    assert.equal((await scene.json(["ls"]))[0].subscriptions.length, 105);
  });

  test("doctor finds the mistakes of subscriptions, functions and triggers", async (t) => {
    const scene = await startScene(t, FUNCTIONS);
    const [dlq, gone] = [await createQueue(scene.server, "shared"), await createQueue(scene.server, "gone")];
    const topic = await createTopic(scene.server);
    const worker = await createFunction(scene.server, nothing);
    await topic.subscribe("lambda", worker.arn, deadLettersTo(dlq));
    await createFunction(scene.server, nothing, { name: "orphan", DeadLetterConfig: { TargetArn: gone.arn } });
    await topic.subscribe("sqs", arnOf("typo"), deadLettersTo(gone));
    await gone.call("deleteQueue");
    const jobs = await topic.queue("jobs");
    await worker.trigger(jobs);
    await jobs.set({ VisibilityTimeout: 29 });
    const checks = ["dangling-target", "no-dlq", "function-dlq", "visibility"];
    assert.deepEqual(await findings(scene, ...checks), [
      "events -> jobs no-dlq",
      "events -> typo dangling-target",
      "events -> typo dangling-target",
      "function:orphan dangling-target",
      "function:worker function-dlq",
      "jobs no-dlq",
      "jobs visibility",
    ]);
    assert.match((await scene.dlq(["doctor"])).stdout, /subscription's DLQ gets only what SNS cannot hand over/);

    await worker.onEvents({ DestinationConfig: { OnFailure: { Destination: dlq.arn } } });
    await jobs.set({ VisibilityTimeout: 30 });
    await jobs.subscription.set("RedrivePolicy", { deadLetterTargetArn: dlq.arn });
    for (const args of [["--dlq", "gone"], ["jobs"], ["typo"]]) await scene.dlq(["setup", ...args]);
    assert.deepEqual(await findings(scene, ...checks), []);
  });

  test("doctor finds DLQs whose alarms are missing, blind or silent", async (t) => {
    const scene = await startScene(t);
    const watcher = new Watcher(scene.server);
    const topic = await createTopic(scene.server);
    const alarm = (queue, metric, fields) =>
      watcher.putMetricAlarm(
        alarmOn(ofQueue(queue, metric), { AlarmName: queue, AlarmActions: [topic.arn], ...fields }),
      );
    for (const name of ["bare", "blind", "silent", "watched"]) await scene.queues(name, `${name}-source`);
    await topic.queue("reader", deadLettersTo(await createQueue(scene.server, "sent-to")));
    await alarm("blind", "NumberOfMessagesSent");
    await alarm("sent-to", "NumberOfMessagesSent");
    await alarm("silent", VISIBLE, { ActionsEnabled: false });
    await alarm("watched", VISIBLE);
    const checks = ["no-alarm", "alarm-metric", "silent-alarm"];
    const others = ["blind alarm-metric", "blind no-alarm", "silent silent-alarm"];
    assert.deepEqual(await findings(scene, ...checks), ["bare no-alarm", ...others]);

    // AWS has alarms with metric math.
    const math = `<member><AlarmName>sum</AlarmName><AlarmActions><member>${topic.arn}</member></AlarmActions>
      <Metrics><member><MetricStat><Metric><Namespace>AWS/SQS</Namespace><MetricName>${VISIBLE}</MetricName>
      <Dimensions><member><Name>QueueName</Name><Value>bare</Value></member></Dimensions>
      </Metric></MetricStat></member></Metrics></member>`;
    scene.proxy.on("DescribeAlarms", async (call) => {
      const { body } = await call.forward();
      return { status: 200, body: body.toString().replace("<MetricAlarms>", `<MetricAlarms>${math}`) };
    });
    assert.deepEqual(await findings(scene, ...checks), others);
    scene.proxy.on("DescribeAlarms", () => xmlRefusal(403, "AccessDenied"));
    const { stdout, stderr } = await scene.dlq(["doctor"], { code: 3 });
    assert.doesNotMatch(stdout, /alarm/);
    assert.match(stderr, /permission cloudwatch:DescribeAlarms/);
  });

  test("after setup --notify, a dead letter sends an e-mail and calls a webhook", async (t) => {
    const [mail, hook] = [await startMailServer(t), await startWebhook(t)];
    const scene = await startScene(t, { nixie: true, args: mail.args });
    const setup = async (address, ...more) =>
      (await scene.json(["setup", "orders", "--max-receives", "1", "--notify", address, ...more])).changes;
    const planned = await setup("oncall@example.com", "--dry-run");
    assert.deepEqual((await scene.server.action("DescribeQueues", {})).Queues, undefined);
    assert.deepEqual(await setup("oncall@example.com"), planned);
    assert.equal(planned.length, 5);
    assert.deepEqual(await setup("oncall@example.com"), []);
    assert.equal((await setup(hook.url)).length, 1);
    await click(linkIn((await mail.received(1))[0]));
    await request(JSON.parse((await hook.received(1, "SubscriptionConfirmation"))[0].body).SubscribeURL);

    await scene.kill("orders", [{ MessageBody: "poison" }]);
    await scene.server.advance(20);
    assert.match((await mail.received(2))[1].text, /dlq why --dlq orders-dlq/);
    const alert = JSON.parse(JSON.parse((await hook.received(1))[0].body).Message);
    assert.deepEqual([alert.AlarmName, alert.NewStateValue], ["orders-dlq-not-empty", "ALARM"]);
  });

  test("setup never replaces an alarm, and uses AWS's period on plain SQS", async (t) => {
    const [scene, hook] = [await startScene(t), await startWebhook(t)];
    const watcher = new Watcher(scene.server);
    const command = ["setup", "jobs.fifo", "--notify", hook.url];
    await scene.dlq(command);
    const AlarmName = "jobs-dlq.fifo-not-empty";
    const { Period, AlarmActions } = await watcher.alarm(AlarmName);
    assert.deepEqual([Period, AlarmActions], [60, [topicArn("jobs-dlq-fifo-alerts")]]);
    await watcher.putMetricAlarm(alarmOn(ofQueue("jobs-dlq.fifo", VISIBLE), { AlarmName, Threshold: 7 }));
    assert.match((await scene.dlq(command, { code: 2 })).stderr, /exists, but does not notify/);
    assert.equal((await watcher.alarm(AlarmName)).Threshold, 7);
    assert.match(
      (await scene.dlq(["setup", "jobs.fifo", "--notify", topicArn("none")], { code: 2 })).stderr,
      /not exist/,
    );
  });
});
