// Measures Nixie and its peers at the same work, in turns, so that a drift of the machine falls on each alike.
import { columnOf } from "./peers.mjs";
import { median } from "./rounds.mjs";
import { startEphemeralNixie, startNixie } from "./server.mjs";

// A server whose turns are long gets fewer of them.
const allowanceSeconds = 4;

function reasonOf(error) {
  if (/SIGKILL/.test(error.message)) return "too slow";
  return /status 4\d\d|entries of a batch failed/.test(error.message) ? "refuses" : "fails";
}

class Entrant {
  #results = [];
  #spentSeconds = 0;

  constructor(server, turn) {
    Object.assign(this, { server, turn });
  }

  async play(round, counted) {
    if (this.#results.length > 0 && this.#spentSeconds > allowanceSeconds) return;
    const start = performance.now();
    const result = await this.server.awake(() => this.turn(round));
    this.#spentSeconds += (performance.now() - start) / 1000;
    if (counted || this.#spentSeconds > allowanceSeconds) this.#results.push(result);
  }

  // Of an even number of turns, the better of the middle two.
  result(sign) {
    return median(this.#results, ({ value }) => sign * value);
  }
}

// `prepare(server)` gives a function that plays one turn and returns `{value, busy}`, where `busy` is the share of its
// core that the generator took. A peer's failure is a result; Nixie's is thrown.
export async function contest({ folder, peers, quick }, prepare, rules) {
  const { against = ["fauxqs", "elasticmq"], ephemeral, lowerIsBetter, warmUps = 1, rounds = 3 } = rules;
  const enter = async (server) => new Entrant(server, await server.awake(() => prepare(server)));
  const names = against.filter((name) => peers.names.includes(name));
  const rivals = new Map();
  const theirs = {};
  const asPeer = (name, action) =>
    action().catch((error) => {
      console.error(`${name}: ${error.message.slice(0, 300)}`);
      theirs[columnOf(name)] = reasonOf(error);
      rivals.delete(name);
    });

  try {
    const nixie = await enter(await (ephemeral ? startEphemeralNixie() : startNixie(folder)));
    for (const name of names) {
      const server = await peers.get(name);
      await asPeer(name, async () => rivals.set(name, await enter(server)));
    }
    for (let round = 0; round < (quick ? 1 : warmUps + rounds); round++) {
      const counted = quick || round >= warmUps;
      await nixie.play(round, counted);
      for (const [name, rival] of rivals) await asPeer(name, () => rival.play(round, counted));
    }

    const sign = lowerIsBetter ? -1 : 1;
    const { value, busy } = nixie.result(sign);
    for (const [name, rival] of rivals) theirs[columnOf(name)] = rival.result(sign).value;
    const ratios = [...rivals.values()].map((rival) => (value / rival.result(sign).value) ** sign);
    return { value, busy, peers: theirs, ratio: ratios.length > 0 ? Math.min(...ratios) : undefined };
  } finally {
    for (const name of names) await peers.reset(name);
  }
}

// A turn's result, from the generator's figures.
export const throughput = ({ messages, seconds, cpuSeconds }) => ({
  value: messages / seconds,
  busy: cpuSeconds / seconds,
});
