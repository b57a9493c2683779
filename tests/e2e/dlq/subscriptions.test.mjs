// The dead letters of subscriptions, and topics as destinations.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { createFunction } from "../functions/scene.mjs";
import { bodiesOf, createQueue } from "../support/queue.mjs";
import { startWebhook } from "../topics/peers.mjs";
import { createTopic, deadLettersTo, isSigned, RAW } from "../topics/topic.mjs";
import { xmlRefusal } from "./proxy.mjs";
import { arnOf, balance, FAST, range, startScene, text } from "./scene.mjs";

const REDRIVE = ["redrive", "undelivered", ...FAST];
const payloads = async (queue) => (await queue.listBodies()).map((body) => JSON.parse(body).Message).sort();

async function topicScene(t, nixie = false, suffix = "") {
  const scene = await startScene(t, { nixie, args: ["--functions"] });
  const dlq = await createQueue(scene.server, `undelivered${suffix}`);
  const topic = await createTopic(scene.server, `events${suffix}`);
  const healthy = await topic.queue(`healthy${suffix}`, deadLettersTo(dlq));
  const toMissing = (name, more) => topic.subscribe("sqs", arnOf(name), { ...deadLettersTo(dlq), ...more });
  return { scene, dlq, topic, healthy, toMissing };
}

for (const nixie of [false, true]) {
  describe(nixie ? "on Nixie" : "on plain SQS", { concurrency: 4 }, () => {
    test("a notification goes only to the subscriber that failed", async (t) => {
      const { scene, dlq, topic, healthy, toMissing } = await topicScene(t, nixie);
      const [first] = [await toMissing("first"), await toMissing("second"), await toMissing("raw", RAW)];
      for (const word of ["a", "b"]) await topic.publish(word, { MessageAttributes: { k: text("v") } });
      await dlq.reachesDepth({ visible: 6 });
      const queues = await Promise.all(["first", "second", "raw"].map((name) => createQueue(scene.server, name)));

      assert.equal(balance(await scene.dlq(["redrive", first.arn, ...FAST])).redriven, 2);
      await dlq.assertDepth({ visible: 4 });
      await scene.dlq(REDRIVE);
      for (const queue of [healthy, queues[0], queues[1]]) assert.deepEqual(await payloads(queue), ["a", "b"]);
      const raw = await queues[2].list();
      assert.deepEqual([bodiesOf(raw).sort(), raw[0].MessageAttributes], [["a", "b"], { k: text("v") }]);
      await dlq.assertDepth({});
    });

    test("a function gets the event that SNS would have made", async (t) => {
      const { scene, dlq, topic } = await topicScene(t, nixie);
      /* global note -- the handler runs in a worker, which has it */
      const create = (name) => createFunction(scene.server, async (event) => note(event), { name });
      const [witness, gone] = [await create("witness"), await create("late")];
      await topic.subscribe("lambda", witness.arn);
      const { arn } = await topic.subscribe("lambda", gone.arn, deadLettersTo(dlq));
      await gone.call("deleteFunction");
      await topic.publish("hello");
      await dlq.reachesDepth({ visible: 1 });
      const late = await create("late");
      await scene.dlq(REDRIVE);
      const [[expected], [actual]] = [(await witness.noted(1))[0].Records, (await late.noted(1))[0].Records];
      const { UnsubscribeUrl } = actual.Sns;
      assert.match(UnsubscribeUrl, /Action=Unsubscribe/);
      assert.deepEqual(actual, { ...expected, EventSubscriptionArn: arn, Sns: { ...expected.Sns, UnsubscribeUrl } });
    });

    test("a webhook gets the signed notification again, with SNS's headers", async (t) => {
      const { scene, dlq, topic, healthy } = await topicScene(t, nixie);
      const hook = await startWebhook(t);
      await hook.join(topic, deadLettersTo(dlq));
      hook.answer = () => 400;
      await topic.publish("hello");
      await dlq.reachesDepth({ visible: 1 });
      if (!nixie) assert.match((await scene.dlq(REDRIVE, { code: 3 })).stderr, /webhook failed: .*HTTP 400/);
      hook.answer = () => 200;
      await scene.dlq(REDRIVE);
      const calls = await hook.received(nixie ? 2 : 3);
      const ofSns = ({ headers }) => Object.entries(headers).filter(([name]) => name.startsWith("x-amz-sns"));
      assert.deepEqual(ofSns(calls.at(-1)).sort(), ofSns(calls[0]).sort());
      assert.ok(await isSigned(JSON.parse(calls.at(-1).body)));
      assert.deepEqual(await payloads(healthy), ["hello"]);
      await dlq.assertDepth({});
    });

    test("a FIFO subscription's dead letters keep their order", async (t) => {
      const { scene, dlq, topic, toMissing } = await topicScene(t, nixie, ".fifo");
      await toMissing("late.fifo", RAW);
      const bodies = range(25).map(String);
      for (const body of bodies) await topic.publish(body, { MessageGroupId: "g", MessageDeduplicationId: body });
      await dlq.reachesDepth({ visible: 25 });
      const late = await createQueue(scene.server, "late.fifo");
      await scene.dlq(["redrive", "undelivered.fifo", ...FAST]);
      assert.deepEqual(await late.listBodies(), bodies);
    });

    test("--to a topic publishes what an envelope holds, and any other body as it is", async (t) => {
      const { scene, dlq, topic, toMissing } = await topicScene(t, nixie);
      await toMissing("gone");
      const MessageAttributes = { k: text("v"), bytes: { DataType: "Binary", BinaryValue: Uint8Array.of(0, 255) } };
      await topic.publish("a & <b>", { Subject: "news", MessageAttributes });
      await dlq.reachesDepth({ visible: 1 });
      const large = range(3).map((n) => `${n}`.repeat(200_000));
      for (const body of ["plain", ...large]) await dlq.send(body);
      const other = await createTopic(scene.server, "other");
      const queue = await other.queue("reader");
      await scene.dlq([...REDRIVE, "--to", other.arn]);
      assert.deepEqual(await payloads(queue), [...large, "a & <b>", "plain"]);
      const envelope = (await queue.listBodies()).map((body) => JSON.parse(body)).find((one) => one.Subject === "news");
      const expected = { k: { Type: "String", Value: "v" }, bytes: { Type: "Binary", Value: "AP8=" } };
      assert.deepEqual(envelope.MessageAttributes, expected);
      await dlq.assertDepth({});
    });
  });
}

test("raw dead letters are not guessed at, whether there are two subscriptions or they may not be listed", async (t) => {
  const { scene, dlq, topic, toMissing } = await topicScene(t);
  await toMissing("first", RAW);
  await topic.publish("a");
  await dlq.reachesDepth({ visible: 1 });
  await scene.queue("orders", "undelivered");
  assert.match((await scene.dlq(REDRIVE, { code: 3 })).stderr, /the DLQ serves events:\S+, orders; .*--to/);
  scene.proxy.on("ListSubscriptions", () => xmlRefusal(403, "AuthorizationError"));
  assert.match((await scene.dlq(REDRIVE, { code: 3 })).stderr, /permission sns:ListSubscriptions.*--to/);
  await dlq.assertDepth({ visible: 1 });

  // A server that has only SQS has no subscriptions.
  scene.proxy.on("ListSubscriptions", () => xmlRefusal(400, "InvalidAction"));
  await scene.dlq(REDRIVE);
  assert.deepEqual(bodiesOf(await scene.peek("orders")), ["a"]);
});
