import { contest } from "./contest.mjs";
import { repeat } from "./rounds.mjs";
import { until } from "./server.mjs";

// Every message passes all four.
const filters = [
  { kind: ["order", "refund"] },
  { kind: [{ prefix: "ord" }] },
  { kind: [{ "anything-but": ["audit"] }] },
  { kind: [{ exists: true }], amount: [{ numeric: [">=", 0, "<", 1000] }] },
];

async function subscribe(server, TopicArn, queue, attributes) {
  const entries = Object.entries(attributes).flatMap(([key, value], index) => [
    [`Attributes.entry.${index + 1}.key`, key],
    [`Attributes.entry.${index + 1}.value`, JSON.stringify(value)],
  ]);
  const Endpoint = (await queue.attributes()).QueueArn;
  await server.callSns("Subscribe", { TopicArn, Protocol: "sqs", Endpoint, ...Object.fromEntries(entries) });
}

// A turn gives deliveries a second, until the last is in its queue. They are consumed and checked afterwards.
async function prepare(server, messages, raw) {
  const topic = raw ? "raw" : "enveloped";
  const arn = await server.createTopic(topic);
  const queues = await repeat(filters.length, async (index) => {
    const queue = await server.createQueue(`${topic}-${index}`);
    await subscribe(server, arn, queue, { FilterPolicy: filters[index], RawMessageDelivery: raw });
    return queue;
  });
  return async () => {
    const { seconds, cpuSeconds } = await server.load("send", { "topic-arn": arn, messages });
    const published = performance.now();
    for (const queue of queues) await until("all have arrived", async () => (await queue.depth()) === messages);
    const total = seconds + (performance.now() - published) / 1000;
    for (const queue of queues) await queue.consumeAll({ messages, enveloped: !raw });
    return { value: (messages * queues.length) / total, busy: cpuSeconds / total };
  };
}

function fanOut(name, raw, messages, times) {
  return async function* (run) {
    const figure = await contest(run, (server) => prepare(server, run.sized(messages), raw), { against: ["fauxqs"] });
    yield { name, unit: "deliveries/s", times, ...figure, peers: { ...figure.peers, ElasticMQ: "no topics" } };
  };
}

export const topicCells = {
  fanout: fanOut("Fan-out to four queues, raw", true, 20_000, 3),
  signed: fanOut("Fan-out to four queues, in signed envelopes", false, 5000, 3),
};
