import { Child, cores, program } from "./processes.mjs";
import { median, repeat } from "./server-cells.mjs";
import { startFauxqs, startNixie, until } from "./server.mjs";

// Every message passes all four.
const filters = [
  { kind: ["order", "refund"] },
  { kind: [{ prefix: "ord" }] },
  { kind: [{ "anything-but": ["audit"] }] },
  { kind: [{ exists: true }], amount: [{ numeric: [">=", 0, "<", 1000] }] },
];

async function callSns(server, Action, parameters) {
  const body = new URLSearchParams({ Action, Version: "2010-03-31", ...parameters });
  const reply = await fetch(`http://127.0.0.1:${server.port}/`, { method: "POST", body });
  if (!reply.ok) throw new Error(`${Action} failed: ${await reply.text()}`);
  return reply.text();
}

async function subscribe(server, TopicArn, queue, attributes) {
  const entries = Object.entries(attributes).flatMap(([key, value], index) => [
    [`Attributes.entry.${index + 1}.key`, key],
    [`Attributes.entry.${index + 1}.value`, JSON.stringify(value)],
  ]);
  const Endpoint = (await queue.attributes()).QueueArn;
  await callSns(server, "Subscribe", { TopicArn, Protocol: "sqs", Endpoint, ...Object.fromEntries(entries) });
}

// Deliveries a second, until the last is in its queue. They are consumed and checked afterwards.
async function fanOut(server, round, { messages, raw }) {
  const [, arn] = (await callSns(server, "CreateTopic", { Name: `events-${round}` })).match(/<TopicArn>(.*?)</);
  const queues = await repeat(filters.length, async (index) => {
    const queue = await server.createQueue(`subscriber-${round}-${index}`);
    await subscribe(server, arn, queue, { FilterPolicy: filters[index], RawMessageDelivery: raw });
    return queue;
  });
  const flags = [`--port=${server.port}`, `--topic-arn=${arn}`, `--messages=${messages}`];
  const load = new Child(cores.client, program("nixie-load"), ["publish", ...flags]);
  await load.succeeded();
  const published = performance.now();
  for (const queue of queues) await until("all have arrived", async () => (await queue.depth()) === messages);
  const seconds = JSON.parse(load.stdout).seconds + (performance.now() - published) / 1000;
  for (const queue of queues) await queue.consumeAll({ messages, enveloped: !raw });
  return (messages * queues.length) / seconds;
}

async function medianRate(server, warmUps, rounds, options) {
  const rates = await repeat(warmUps + rounds, (round) => fanOut(server, round, options));
  await server.child.kill();
  return median(rates.slice(warmUps), (rate) => rate);
}

function fanOutCell(title, raw, messages) {
  return async function* ({ folder, sized, quick }) {
    const rounds = quick ? 1 : 3;
    const nixie = await medianRate(await startNixie(folder), 0, rounds, { raw, messages: sized(messages) });
    const fauxqs = await medianRate(await startFauxqs(), rounds, rounds, { raw, messages: sized(5000) });
    yield { name: `${title}: nixie, synced`, value: nixie, unit: "deliveries/s", atLeast: 60_000 };
    yield { name: `${title}: fauxqs, in memory`, value: fauxqs, unit: "deliveries/s" };
    yield { name: `${title}: ratio`, value: nixie / fauxqs, unit: "×", atLeast: 3 };
  };
}

export const topicCells = {
  fanout: fanOutCell("Fan-out, raw", true, 50_000),
  signed: fanOutCell("Fan-out, in envelopes", false, 10_000),
};
