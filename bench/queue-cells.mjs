// The cells in which Nixie's queues meet the peers'.
import { contest, throughput } from "./contest.mjs";

const turnSeconds = 0.6;

// Each kind of work makes its queues, and gives the function for one turn. `load` holds the generator's options.
const kinds = {
  cycle: {
    unit: "cycles/s",
    async prepare(server, load, { fifo, delayed }) {
      const many = load.queues > 1;
      const queue = await (many
        ? server.createQueues("many-", load.queues)
        : server.createQueue(fifo ? "jobs.fifo" : "jobs"));
      // Their size would give them away if one came early.
      if (delayed) await queue.load("send", { messages: delayed, bytes: 100, delay: "600,900" });
      return async () => {
        const figures = await queue.load("cycle", load);
        if (!many) await queue.expectDepth(0);
        return throughput(figures);
      };
    },
  },
  // It abandons its last long polls, so a queue serves only once.
  stream: {
    unit: "cycles/s",
    prepare: (server, load) => async (round) =>
      throughput(await (await server.createQueue(`stream-${round}`)).load("stream", load)),
  },
  storm: {
    unit: "deaths/s",
    prepare:
      (server, { messages }) =>
      async (round) => {
        const { dlq, deaths } = await server.createDeadLetters(messages, `storm-${round}`);
        await dlq.consumeAll({ messages });
        return throughput(deaths);
      },
  },
  wake: {
    unit: "ms",
    rules: { lowerIsBetter: true, warmUps: 0, rounds: 1 },
    async prepare(server, load) {
      const queue = await (load.queues > 1
        ? server.createQueues("parked-", load.queues)
        : server.createQueue("parked"));
      return async () => ({ value: (await queue.load("wake", { ...load, seconds: 5 * load.seconds })).p99Millis });
    },
  },
};

const unbatched = { batch: 1, messages: 2000 };
const alone = { batch: 1, connections: 1, messages: 100 };
const query = true;

// Name, title, the generator's options, and what else differs from `cycle` on a standard queue, at least as fast as
// the fastest peer. `times` is a higher target.
const matrix = [
  ["batched", "Batches of ten", {}, { times: 4 }],
  ["batched-deep", "Batches of ten, 100,000 deep", { messages: 100_000 }, { times: 4 }],
  ["unbatched", "Unbatched", unbatched, { times: 4 }],
  ["query", "Query protocol, batches of ten", { query }, { times: 4 }],
  ["query-unbatched", "Query protocol, unbatched", { ...unbatched, query }, { times: 4 }],
  ["fair", "Fair queue, 100 tenants", { groups: 100 }],
  ["fifo", "FIFO, 100 groups", { groups: 100 }, { fifo: true, times: 3 }],
  ["fifo-one", "FIFO, one group", { groups: 1, messages: 1000 }, { fifo: true }],
  ["fifo-each", "FIFO, a group for each message", { "group-each": true, messages: 2000 }, { fifo: true, times: 3 }],
  ["tiny", "Bodies of 100 bytes", { bytes: 100 }],
  ["large", "Bodies of 64 KiB", { bytes: 65_536, messages: 640 }],
  ["huge", "Bodies of 1 MiB, unbatched", { bytes: 1_048_576, batch: 1, messages: 60 }],
  ["escapes", "Bodies full of escapes", { escapes: true }],
  ["query-escapes", "Query protocol, bodies full of escapes", { escapes: true, query, messages: 5000 }],
  ["attributes", "Ten attributes", { attributes: 10, messages: 5000 }],
  ["query-attributes", "Query protocol, ten attributes", { attributes: 10, query, messages: 2000 }],
  ["queues-100", "100 queues", { queues: 100 }],
  ["queues-10000", "10,000 queues", { queues: 10_000, messages: 100_000 }],
  ["stream", "Producers and long polls at once", {}, { kind: "stream" }],
  ["stream-unbatched", "Producers and long polls, unbatched", unbatched, { kind: "stream" }],
  ["shuffled", "Deletes in random order", { shuffled: true }],
  ["behind-delayed", "Beside 100,000 delayed messages", {}, { delayed: 100_000 }],
  ["storm", "Dead-lettering storm", { messages: 20_000 }, { kind: "storm" }],
  ["single", "One connection, unbatched, `--ephemeral`", alone, { ephemeral: true, times: 2 }],
  ["single-synced", "One connection, unbatched, against SQLite", alone, { against: ["fauxqs-sqlite"], times: 2.5 }],
  ["parked", "Waking one of 10,000 polls on a queue, p99", { connections: 10_000 }, { kind: "wake", atMost: 5 }],
  [
    "parked-many",
    "Waking one of 10,000 polls on as many queues, p99",
    { connections: 10_000, queues: 10_000 },
    { kind: "wake", atMost: 5 },
  ],
];

function cellOf(name, options, { kind = "cycle", times = 1, atMost, fifo, delayed, ...rules } = {}) {
  const { unit, prepare } = kinds[kind];
  return async function* (run) {
    const load = { messages: 10_000, ...options, seconds: run.quick ? 0.1 : turnSeconds };
    load.messages = run.sized(load.messages);
    for (const count of ["queues", "connections"]) if (run.quick && load[count] > 100) load[count] = 100;
    const queue = { fifo, delayed: delayed && run.sized(delayed) };
    const figure = await contest(run, (server) => prepare(server, load, queue), { ...kinds[kind].rules, ...rules });
    yield { name, unit, times, atMost, ...figure };
  };
}

export const queueCells = Object.fromEntries(matrix.map(([name, ...row]) => [name, cellOf(...row)]));
