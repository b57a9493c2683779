// Workers that each make something under a new name, use it and remove it. None should leave anything behind.
import assert from "node:assert/strict";
import { ARRIVALS, Watcher, alarmOn, ofQueue } from "../e2e/alarms/cloudwatch.mjs";
import { createFunction, nodeCode } from "../e2e/functions/scene.mjs";
import { Connection, callBytes, parkPoll } from "../e2e/support/connection.mjs";
import { createQueue, createSource, numbered } from "../e2e/support/queue.mjs";
import { RAW, createTopic } from "../e2e/topics/topic.mjs";

let names = 0;
const newName = (prefix) => `${prefix}-${names++}`;

/** Pairs of a worker and its pause in milliseconds. `hook` is a webhook. */
export async function churn(server, hook) {
  const [dlq, idle] = [await createQueue(server, "churn-dlq"), await createQueue(server, "idle")];
  const lasting = await createTopic(server, "lasting");
  const watcher = new Watcher(server);

  async function queues() {
    const source = await createSource(dlq, newName("source"));
    await source.sendAll(numbered(5));
    await source.exhaust();
    await source.send("left behind");
    await source.call("deleteQueue");
    assert.equal((await dlq.drain()).length, 5);

    const fifo = await createQueue(server, `${newName("ordered")}.fifo`);
    await fifo.sendAll(numbered(5));
    await fifo.receiveOne({ ReceiveRequestAttemptId: "first" });
    await fifo.call("deleteQueue");
  }

  async function subscriptions() {
    const queue = await lasting.queue(newName("subscriber"), { FilterPolicy: { kind: [{ exists: false }] } });
    await lasting.publish("m");
    await queue.receiveOne({ WaitTimeSeconds: 20 });
    await queue.subscription.end();
    await queue.call("deleteQueue");
  }

  async function topics() {
    const topic = await createTopic(server, newName("topic"));
    hook.calls.length = 0;
    await hook.join(topic, RAW);
    await topic.publish("m");
    await hook.received(1);
    await topic.sns.deleteTopic({ TopicArn: topic.arn });
  }

  async function functions() {
    const name = newName("function");
    const fn = await createFunction(server, nodeCode(`async () => "${name}"`), { name });
    const queue = await createQueue(server, newName("feed"));
    const { UUID } = await fn.trigger(queue);
    assert.equal(await fn.result(), name);
    await queue.send("m");
    await queue.reachesDepth({});
    await fn.lambda.deleteEventSourceMapping({ UUID });
    await fn.call("deleteFunction");
    await queue.call("deleteQueue");
  }

  async function alarms() {
    const AlarmName = newName("alarm");
    await watcher.putMetricAlarm(alarmOn(ofQueue(dlq.name, ARRIVALS), { AlarmName }));
    await watcher.deleteAlarms({ AlarmNames: [AlarmName] });
  }

  async function connections() {
    const [poll, connection] = [await parkPoll(idle), await Connection.open(server)];
    await connection.write(callBytes("ListQueues").slice(0, -1));
    await Promise.all([poll.close(), connection.close()]);
  }

  return [
    [queues, 500],
    [subscriptions, 1000],
    [topics, 2000],
    [functions, 5000],
    [alarms, 2000],
    [connections, 200],
  ];
}
