import { createHash } from "node:crypto";

/** A repeatable source of choices. */
export class Random {
  #seed;
  #draws = 0;

  constructor(seed) {
    this.#seed = seed;
  }

  /** A whole number from `low` to `high`, both included. */
  between(low, high) {
    const draw = createHash("md5").update(`${this.#seed}/${this.#draws++}`).digest().readUInt32BE();
    return low + (draw % (high - low + 1));
  }

  pick(items) {
    return items[this.between(0, items.length - 1)];
  }
}
