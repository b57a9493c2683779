// Loads whose messages pass through and are deleted, so that they can run for any length of time. Each has `workers`
// and `verify`, as those of loads.mjs do.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { createFunction } from "../functions/scene.mjs";
import { RAW, createTopic, deadLettersTo } from "../topics/topic.mjs";
import { Ledger } from "./ledger.mjs";
import { fifoLoad, keepRunning } from "./loads.mjs";
import { MIB, createQueue, createSource, range } from "./queue.mjs";
import { Random } from "./random.mjs";
import { eventually } from "./wait.mjs";

const BRIEF_LEASE = { VisibilityTimeout: 2 };

// A load of one worker that sends, and the ledgers at the far ends. `carriers` pass messages on through `stops`.
function flow(send, ledgers, { carriers = [], stops = [] } = {}) {
  const finishers = [...carriers, ...ledgers.flatMap((ledger) => ledger.collectors)];
  const sendIfThereIsRoom = () => (ledgers.some((ledger) => ledger.isBehind) ? sleep(20) : send());
  async function verify() {
    const running = keepRunning(finishers);
    await eventually(async () => {
      for (const queue of stops) await queue.assertDepth({});
      for (const ledger of ledgers) await ledger.assertSettled();
    }).finally(async () => {
      await running.stop();
      assert.ifError(running.failures[0]);
    });
  }
  return { workers: [sendIfThereIsRoom, ...finishers], verify };
}

/** Delayed messages, none of which may come early. */
async function delayFlow(server) {
  const random = new Random("delays");
  const queue = await createQueue(server, "later", BRIEF_LEASE);
  const ledger = new Ledger([queue], ({ Body }) => {
    assert.ok(Date.now() >= Number(Body.split(" ")[1]), `${Body} came early`);
    return Body;
  });
  const send = () => {
    const DelaySeconds = random.between(0, 2);
    const bodies = range(5).map(() => ledger.newBody(`${Date.now() + DelaySeconds * 1000}`));
    return ledger.expect(bodies, () => queue.sendAll(bodies, { DelaySeconds }));
  };
  return flow(send, [ledger]);
}

/** Messages that die, and that move tasks and redrives compete to take out of their dead-letter queue. */
async function redriveFlow(server) {
  const [dlq, mended] = [await createQueue(server, "orders-dlq"), await createQueue(server, "mended", BRIEF_LEASE)];
  const source = await createSource(dlq, "orders");
  const ledger = new Ledger([mended]);
  const send = () => {
    const bodies = range(10).map(() => ledger.newBody("order"));
    return ledger.expect(bodies, () => source.sendAll(bodies));
  };
  const fail = () => source.receive({ VisibilityTimeout: 0 });
  const move = async () => {
    const [latest] = await dlq.moveTasks();
    if (latest?.Status === "RUNNING") return;
    await dlq.startMove({ DestinationArn: mended.arn, MaxNumberOfMessagesPerSecond: 50 });
  };
  const redrive = async () => {
    const { Messages = [] } = await dlq.action("ListMessages", { MaxResults: 5 });
    if (Messages.length === 0) return;
    const Entries = Messages.map(({ Ref }) => ({ Ref }));
    const { Failed = [] } = await dlq.action("RedriveMessages", { DestinationArn: mended.arn, Entries });
    for (const { Code } of Failed) assert.equal(Code, "StaleSelection");
  };
  return flow(send, [ledger], { carriers: [fail, fail, move, redrive], stops: [source, dlq] });
}

/** A topic with two queues. Some messages are too large for one of them, and go to its subscription's DLQ. */
async function topicFlow(server) {
  const [topic, dlq] = [await createTopic(server), await createQueue(server, "events-dlq", BRIEF_LEASE)];
  const wrapped = await topic.queue("wrapped", {}, BRIEF_LEASE);
  const small = await topic.queue(
    "small",
    { ...RAW, ...deadLettersTo(dlq) },
    { ...BRIEF_LEASE, MaximumMessageSize: 1024 },
  );
  const [first, second] = [new Ledger([wrapped], ({ Body }) => JSON.parse(Body).Message), new Ledger([small, dlq])];
  const publish = async () => {
    const bodies = range(4).map((n) => first.newBody("e".repeat(n === 2 ? 1100 : 10)));
    const call = async () => {
      const { Failed = [] } = await topic.publishBatch(bodies.map((Message) => ({ Message })));
      assert.deepEqual(Failed, []);
    };
    await first.expect(bodies, () => second.expect(bodies, call));
  };
  return flow(publish, [first, second]);
}

async function failsOnThirds(body) {
  if (parseInt(body) % 3 === 0) throw new Error("a third");
}

/** Asynchronous invocations, each of which ends at a destination or as a dead letter. The server needs --functions. */
async function eventFlow(server) {
  const [done, dead] = [await createQueue(server, "ran", BRIEF_LEASE), await createQueue(server, "threw", BRIEF_LEASE)];
  const fn = await createFunction(server, failsOnThirds, { DeadLetterConfig: { TargetArn: dead.arn } });
  await fn.onEvents({ MaximumRetryAttempts: 0, DestinationConfig: { OnSuccess: { Destination: done.arn } } });
  await fn.reserve(1);
  const ledger = new Ledger([done, dead], ({ Body }, queue) => {
    const body = queue === done ? JSON.parse(Body).requestPayload : JSON.parse(Body);
    assert.equal(parseInt(body) % 3 === 0, queue === dead, `${body} ended in ${queue.name}`);
    return body;
  });
  const submit = () => {
    const body = ledger.newBody("event");
    return ledger.expect([body], () => fn.submit(body));
  };
  return flow(submit, [ledger]);
}

/** Bodies of `bytes` each. `sent()` counts those that were acknowledged. */
export async function bulkFlow(server, bytes = MIB / 4) {
  const queue = await createQueue(server, `bulk-${bytes}`, BRIEF_LEASE);
  const ledger = new Ledger([queue]);
  const filling = randomBytes(bytes / 2).toString("hex");
  const send = () => {
    const body = ledger.newBody(filling);
    return ledger.expect([body], () => queue.send(body));
  };
  return { ...flow(send, [ledger]), sent: () => ledger.acknowledged };
}

/** One load of each kind that keeps its backlog short. */
export async function everyFlow(server) {
  const flows = [];
  for (const make of [delayFlow, redriveFlow, topicFlow, eventFlow]) flows.push(await make(server));
  return [...flows, await fifoLoad(server), await bulkFlow(server, 8192)];
}
