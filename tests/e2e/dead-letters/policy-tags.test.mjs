import assert from "node:assert/strict";
import { invalid } from "../support/errors.mjs";
import { createPair, createQueue, redrivePolicy } from "../support/queue.mjs";
import { serverTest, sqsTest } from "../support/server.mjs";

const VALID = {
  "nixie:retry": "base=1s cap=5m",
  "nixie:replay": "base=30s cap=15m attempts=3",
  "nixie:on-expiry": "dead-letter",
  "nixie:max-length": "1000",
};

// Each tag's bad values, and the part of its right form that the refusal must show.
const MALFORMED = [
  [
    "nixie:retry",
    /base=\S+ cap=/,
    ["", "fast", "base=1 cap=5", "base=-1s cap=5m", "base=5m cap=1s", "base=1s base=2s cap=5m", VALID["nixie:replay"]],
  ],
  [
    "nixie:replay",
    /base=\S+ cap=\S+ attempts=/,
    ["", "base=1s cap=1m attempts=0", "base=1s cap=1m attempts=x", "base=1s cap=1m tries=3"],
  ],
  ["nixie:on-expiry", /dead-letter/, ["", "keep"]],
  ["nixie:max-length", /nixie:max-length/, ["", "0", "-1", "ten", "1.5", "9".repeat(30)]],
  ["nixie:retries", /nixie:retry\b/, ["base=1s cap=5m"]],
];

sqsTest("policy tags read back as they were written, and can come with a new queue", async (server) => {
  const { source, dlq } = await createPair(server);
  const retyped = { ...VALID, "nixie:replay": " attempts=3  cap=15m base=30s " };
  await source.tag(retyped);
  assert.deepEqual(await source.tags(), retyped);
  assert.deepEqual(
    await (await createQueue(server, "other", { RedrivePolicy: redrivePolicy(dlq.arn, 1) }, VALID)).tags(),
    VALID,
  );
});

sqsTest("a malformed or unknown policy tag is refused with the right form, and changes nothing", async (server) => {
  const { source, dlq } = await createPair(server);
  for (const [name, form, values] of MALFORMED) {
    for (const value of values) {
      await invalid(source.tag({ team: "a", [name]: value }), form);
      await invalid(
        createQueue(server, "other", { RedrivePolicy: redrivePolicy(dlq.arn, 1) }, { [name]: value }),
        form,
      );
    }
  }
  assert.equal(await source.tags(), undefined);
  assert.equal((await server.sqs.listQueues({})).QueueUrls.length, 2);
});

serverTest("a policy tag in other letter case is not taken for an ordinary tag", async (server) => {
  await invalid((await createQueue(server)).tag({ "Nixie:Retry": VALID["nixie:retry"] }), /nixie:retry/);
});

serverTest("expiry and overflow need a redrive policy", async (server) => {
  const queue = await createQueue(server);
  for (const name of ["nixie:on-expiry", "nixie:max-length"]) {
    await invalid(queue.tag({ [name]: VALID[name] }), /redrive ?policy/i);
    await invalid(createQueue(server, "other", {}, { [name]: VALID[name] }), /redrive ?policy/i);
  }
});
