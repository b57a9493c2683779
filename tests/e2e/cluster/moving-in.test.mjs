// From an embedded server into a cluster, and from one cluster into another.
import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { ARRIVALS, CUSTOM, Watcher, alarmOn, ofQueue } from "../alarms/cloudwatch.mjs";
import { createFunction, lambdaOf } from "../functions/scene.mjs";
import { newSchema, startPostgres } from "../support/postgres.mjs";
import { programPath, run, scratchFolder } from "../support/processes.mjs";
import { bodiesOf, createPair, createQueue, numbered, receiveCount } from "../support/queue.mjs";
import { startServer } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";
import { RAW, createTopic, snsClient } from "../topics/topic.mjs";
import { Cluster } from "./cluster.mjs";

async function move(from, to) {
  const file = path.join(scratchFolder(), "backup");
  assert.equal((await run(programPath("nixie"), ["backup", ...from, file])).stderr, "");
  return (await run(programPath("nixie"), ["restore", file, ...to])).stderr;
}

test("every kind of resource and message state carries on after the move", async (t) => {
  const args = ["--functions"];
  const server = await startServer(t, { durable: true, args });
  const { source, dlq } = await createPair(server, { dead: numbered(30) });
  const deep = await createQueue(server, "deep.fifo");
  await deep.sendAll(numbered(1500));
  await deep.send("once", { MessageDeduplicationId: "known" });
  const leased = await deep.receiveOne({ VisibilityTimeout: 3600 });
  const topic = await createTopic(server);
  const subscriber = await createQueue(server, "subscriber");
  await topic.subscribe("sqs", subscriber.arn, RAW);
  await topic.sns.publish({ TopicArn: topic.arn, Message: "before" });
  const worker = await createFunction(server, async () => "ran");
  const feed = await createQueue(server, "feed");
  await lambdaOf(server).createEventSourceMapping({ FunctionName: worker.name, EventSourceArn: feed.arn });
  await new Watcher(server).putMetricAlarm(alarmOn(ofQueue(dlq.name, ARRIVALS), { Statistic: "Sum" }));
  await new Watcher(server).putMetricData({
    Namespace: CUSTOM.Namespace,
    MetricData: [{ MetricName: CUSTOM.MetricName, Value: 7 }],
  });
  await server.stop();

  const { url } = await startPostgres(t);
  const [first, second] = [await newSchema(url), await newSchema(url)];
  assert.equal(await move(["--data", server.dataDir], ["--store", first]), "");
  assert.match(await move(["--store", first], ["--data", scratchFolder()]), /only with --store/);
  assert.equal(await move(["--store", first], ["--store", second]), "");
  const cluster = await Cluster.three(t, { store: second, args });
  for (const queue of [source, dlq, deep, subscriber, feed]) queue.server = cluster;

  await deep.send("once", { MessageDeduplicationId: "known" });
  await deep.assertNothingToReceive();
  await deep.delete(leased);
  assert.deepEqual(bodiesOf(await deep.drain()), [...numbered(1500).slice(1), "once"]);
  assert.deepEqual((await dlq.list()).map(receiveCount), Array(30).fill(1));
  await source.send("m30");
  await source.exhaust();
  await dlq.startMove();
  await dlq.moveReaches("COMPLETED", 31);
  await source.assertDepth({ visible: 31 });
  await snsClient(cluster).publish({ TopicArn: topic.arn, Message: "after" });
  await eventually(async () => assert.deepEqual(await subscriber.listBodies(), ["before", "after"]));
  await feed.send("for the function");
  await feed.reachesDepth({});
  assert.equal((await new Watcher(cluster).alarm()).MetricName, ARRIVALS);
  assert.equal(await new Watcher(cluster).overall(CUSTOM), 7);
});
