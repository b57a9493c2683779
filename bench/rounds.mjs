export const median = (items, value = Number) => items.toSorted((a, b) => value(a) - value(b))[items.length >> 1];

export const rate = ({ messages, seconds }) => messages / seconds;

export async function repeat(times, action) {
  const results = [];
  for (let round = 0; round < times; round++) results.push(await action(round));
  return results;
}

export async function inParallel(times, action) {
  let started = 0;
  const work = async () => {
    while (started < times) await action(started++);
  };
  await Promise.all(Array.from({ length: 32 }, work));
}

// Compares a rate with that of the same work at a tenth of the size. It falls if the cost grows faster than the work.
export const againstATenth = (value, smaller) => ({ value, ratio: value / smaller, than: "a tenth's", times: 0.8 });
