// The limits of `dlq why`, each at its edge and one past it.
import assert from "node:assert/strict";
import { appendFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { scratchFolder } from "../support/processes.mjs";
import { arnOf, range, text } from "../support/queue.mjs";
import { members } from "./calls.mjs";
import { HEAVY, runCapped } from "./caps.mjs";

/** The report on the messages `messageOf(0)` to `messageOf(count - 1)`. */
async function why(count, messageOf, mib = 300) {
  const file = path.join(scratchFolder(), "dump");
  for (let first = 0; first < count; first += 10_000) {
    const lines = range(Math.min(10_000, count - first)).map((n) => JSON.stringify(messageOf(first + n)));
    appendFileSync(file, `${lines.join("\n")}\n`);
  }
  const env = { AWS_ENDPOINT_URL: "http://127.0.0.1:1" };
  const { code, stdout, stderr } = await runCapped("dlq", ["why", "--json", "-i", file], { mib, seconds: 120, env });
  assert.equal(code, 0, stderr);
  const report = JSON.parse(stdout);
  assert.equal(
    report.causes.reduce((sum, cause) => sum + cause.count, 0),
    count,
  );
  return report;
}

const withBody = (body) => ({ Body: JSON.stringify(body) });
const withError = (error) => ({ Body: "a", MessageAttributes: { ErrorMessage: text(error) } });
const countOf = ({ causes }, label) => causes.find((cause) => cause.label.includes(label))?.count ?? 0;

/** A word with no digit in it, so that it is not masked. */
const word = (n) => n.toString(10).replace(/\d/g, (digit) => "abcdefghij"[digit]);
const within = (depth, value) => (depth === 0 ? value : { a: within(depth - 1, value) });

// Each body has its fault, `"undefined"`, as far out as the number says.
// prettier-ignore
const reaches = [
  ["members of an object", 128, (n) => ({ ...members(n - 1, 1), last: "undefined" })],
  ["levels", 10, (n) => within(n, "undefined")],
  ["bytes of a key", 128, (n) => ({ ["k".repeat(n)]: "undefined" })],
  // Five fields are the message's own, and five hold the others.
  ["fields", 512, (n) => ({ ...members(4, members(100, 1)), z: { ...members(n - 411, 1), last: "undefined" } })],
];

for (const [what, most, bodyOf] of reaches) {
  test(`a fault is seen within ${most} ${what}`, async () => {
    assert.equal(countOf(await why(50, () => withBody(bodyOf(most))), '= "undefined"'), 50);
    assert.equal(countOf(await why(50, () => withBody(bodyOf(most + 1))), '= "undefined"'), 0);
  });
}

test("a value is named up to 128 bytes", async () => {
  const named = async (bytes) => countOf(await why(50, () => withBody({ k: "v".repeat(bytes) })), 'k = "vvv');
  assert.deepEqual([await named(128), await named(129)], [50, 0]);
});

test("a body is JSON up to 100 levels", async () => {
  const broken = async (depth) => countOf(await why(50, () => withBody(within(depth, 1))), "JSON");
  assert.deepEqual([await broken(100), await broken(101)], [0, 50]);
});

test("30 groups of errors are shown, and 2,000 told apart", async () => {
  const others = async (count) => countOf(await why(count, (n) => withError(word(n))), "other errors");
  assert.deepEqual([await others(30), await others(31)], [0, 1]);
  const late = async (groups) =>
    countOf(await why(groups + 99, (n) => withError(n < groups - 1 ? word(n) : "zz")), "zz");
  assert.deepEqual([await late(2000), await late(2001)], [100, 0]);
});

test("an error is grouped up to 8 KiB, and a sample has 1 KiB of it", async () => {
  const causeOf = async (bytes) => (await why(2, () => withError("e".repeat(bytes)))).causes[0];
  const [at, past] = [await causeOf(8192), await causeOf(8193)];
  assert.deepEqual([at.label.slice(0, 3), at.exact, at.sample.error.length], ["eee", true, 1024]);
  assert.deepEqual([past.label, past.exact], ["other errors", false]);
});

test("20 sources have an unexplained group each, and 250 are named", async () => {
  const from = (count) => why(count, (n) => ({ Body: "{}", Attributes: { DeadLetterQueueSourceArn: arnOf(word(n)) } }));
  const groups = async (count) => (await from(count)).causes.map((cause) => cause.count);
  assert.deepEqual([await groups(20), await groups(22)], [Array(20).fill(1), [2, ...Array(20).fill(1)]]);
  const unnamed = async (count) => (await from(count)).sources.find(({ name }) => name === "(others)")?.count;
  assert.deepEqual([await unnamed(250), await unnamed(251)], [undefined, 1]);
});

test("30 payload causes are shown, with exact counts beyond the 16,384 messages of a search", async () => {
  // Each source has three faults, in a field of its own.
  const messageOf = (n) => {
    const source = Math.floor(n / 1800);
    const Attributes = { DeadLetterQueueSourceArn: arnOf(word(source)) };
    return {
      ...withBody({ ...members(11, "fine"), [`k${source}`]: ["undefined", "null", "NaN"][n % 90] ?? "fine" }),
      Attributes,
    };
  };
  const counts = async (sources) =>
    (await why(1800 * sources, messageOf)).causes.filter(({ kind }) => kind === "payload").map(({ count }) => count);
  const shown = Array(30).fill(20);
  assert.deepEqual([await counts(10), await counts(11)], [shown, shown]);
});

test("600,000 messages of 50 varied fields are examined, and past 128 MiB the rest are counted", HEAVY, async (t) => {
  const keys = range(50).map(word);
  const messageOf = (n) => ({ Body: `{${keys.map((key, k) => `"${key}":${(n * (2 * k + 1)) % 3001}`)}}` });
  const report = await why(650_000, messageOf, 500);
  const examined = report.total - countOf(report, "not examined");
  t.diagnostic(`${examined} were examined`);
  assert.ok(examined > 600_000 && examined < report.total);
  assert.ok(report.causes.every((cause) => !cause.exact));
});

test("five million simple messages are examined", HEAVY, async () => {
  assert.equal(countOf(await why(5_000_000, (n) => withBody({ n: n % 7 }), 500), "not examined"), 0);
});

test("past 24 MiB of values, a common one is still found", HEAVY, async () => {
  const noise = (n) => Object.fromEntries(range(100).map((k) => [word(k), `${n}`.padEnd(128, "v")]));
  const report = await why(3000, (n) => withBody({ ...noise(n), mode: n < 2000 ? "fine" : "undefined" }));
  const cause = report.causes.find(({ label }) => label.startsWith('mode = "undefined"'));
  assert.deepEqual([cause.count > 950, cause.exact], [true, false]);
});
