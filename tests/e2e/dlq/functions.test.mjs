// The dead letters of functions.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { describe, test } from "node:test";
import { createFunction } from "../functions/scene.mjs";
import { createQueue } from "../support/queue.mjs";
import { eventually } from "../support/wait.mjs";
import { lambdaRefusal } from "./proxy.mjs";
import { balance, FAST, jsonLines, range, startScene } from "./scene.mjs";

/* global note -- the handler runs in a worker, which has it */
const charge = async (event, context) => {
  if (event.mode !== "good" && !context.invokedFunctionArn.endsWith(":fixed"))
    throw new Error(`bad mode in ${event.n}`);
  console.log(`charging ${event.n}`);
  note(event.n);
  return { charged: event.n };
};

const FIX = ["--edit", '.body.mode = "good"', ...FAST];
const charged = async (fn, count) => (await fn.noted(count)).sort((a, b) => a - b);

async function functionScene(t, nixie = false) {
  const scene = await startScene(t, { nixie, args: ["--functions"] });
  const dlq = await createQueue(scene.server, "failures");
  /** A function that has failed on `count` events. */
  const failing = async (name, count, { destination = false } = {}) => {
    const settings = { name, ...(!destination && { DeadLetterConfig: { TargetArn: dlq.arn } }) };
    const fn = await createFunction(scene.server, charge, settings);
    const DestinationConfig = destination ? { OnFailure: { Destination: dlq.arn } } : undefined;
    await fn.onEvents({ MaximumRetryAttempts: 0, DestinationConfig });
    const { visible } = await dlq.depth();
    for (const n of range(count)) await fn.submit({ n, mode: "bad" });
    await dlq.reachesDepth({ visible: visible + count });
    return fn;
  };
  return { scene, dlq, failing };
}

for (const nixie of [false, true]) {
  describe(nixie ? "on Nixie" : "on plain SQS", { concurrency: 3 }, () => {
    test("every form of @cumulusds/dlq works against a function", async (t) => {
      const { scene, dlq, failing } = await functionScene(t, nixie);
      const fn = await failing("charge", 4);
      const shown = jsonLines((await scene.dlq(["-f", "charge", "-q", "ignored", "-v", '"n":3'])).stdout);
      assert.deepEqual(shown.map((one) => one.skipped).sort(), [false, false, false, true]);

      // A function error keeps the message, and its log says why.
      const failed = await scene.dlq(["--fun", "charge", "-R", "-l", "logs/", "-w", "500", "--limit", "2"], {
        code: 3,
      });
      assert.match(failed.stderr, /the function failed: bad mode in/);
      const [name] = readdirSync(`${scene.home}/logs`);
      assert.match(scene.read(`logs/${name}`), /^[0-9a-f-]{36}\nUnhandled\n{.*bad mode.*}\nSTART RequestId/);
      await dlq.assertDepth({ visible: 4 });

      await scene.dlq(["--function-name", fn.arn, "--redrive", "--where", ".body.n == 0", ...FIX]);
      assert.deepEqual(await charged(fn, 1), [0]);
      const drained = await scene.dlq(["-f", "charge", "--drain", "-S", "2"]);
      await dlq.assertDepth({});
      const file = scene.write("fixed.json", drained.stdout.replaceAll('\\"bad\\"', '\\"good\\"'));
      const sent = jsonLines((await scene.dlq(["-f", "charge", "-R", "-i", file, "-l", "again/", ...FAST])).stdout);
      assert.deepEqual(await charged(fn, 4), range(4));
      for (const { MessageId, Body } of sent) {
        const { n } = JSON.parse(Body);
        const [id, outcome, response, ...tail] = scene.read(`again/${MessageId}.log`).split("\n");
        assert.deepEqual([id, outcome, JSON.parse(response)], [MessageId, "Success", { charged: n }]);
        assert.match(tail.join("\n"), new RegExp(`charging ${n}`));
      }
    });

    test("records of a shared on-failure destination are explained, and each goes to its function", async (t) => {
      const { scene, dlq, failing } = await functionScene(t, nixie);
      const first = await failing("first", 2, { destination: true });
      const second = await failing("second", 3, { destination: true });
      const { causes, sources } = await scene.json(["why", "failures"]);
      assert.deepEqual([causes.length, causes[0].label], [1, "Error: bad mode in #"]);
      assert.deepEqual(sources, [
        { name: "function:second", count: 3 },
        { name: "function:first", count: 2 },
      ]);
      assert.equal((await scene.json(["why", "-f", "first"])).total, 2);
      assert.equal(balance(await scene.dlq(["redrive", "-f", "first", ...FIX])).redriven, 2);
      await dlq.assertDepth({ visible: 3 });
      await scene.dlq(["redrive", "failures", ...FIX]);
      assert.deepEqual([await charged(first, 2), await charged(second, 3)], [range(2), range(3)]);
      await dlq.assertDepth({});
    });

    test("a named alias gets the events, and a restored dead letter still finds its function", async (t) => {
      const { scene, dlq, failing } = await functionScene(t, nixie);
      const fn = await failing("charge", 2);
      const { Version } = await fn.call("publishVersion");
      await fn.call("createAlias", { Name: "fixed", FunctionVersion: Version });
      await scene.dlq(["redrive", "-f", "charge:fixed", "--where", ".body.n == 0", ...FAST]);
      assert.deepEqual(await charged(fn, 1), [0]);
      await scene.dlq(["drain", "failures", "--out", "saved"]);
      await scene.dlq(["restore", "failures", "-i", "saved"]);
      await scene.dlq(["redrive", "failures", ...FIX]);
      assert.deepEqual(await charged(fn, 2), [0, 1]);
      await dlq.assertDepth({});
    });

    test("replay does not loop through a function", async (t) => {
      const { scene, dlq, failing } = await functionScene(t, nixie);
      await failing("charge", 1);
      const child = scene.start(["replay", "failures", "--base", "1ms", "--attempts", "2"]);
      await eventually(() =>
        assert.match(child.stderr, nixie ? /had all its attempts/ : /not pass the replay counter/),
      );
      assert.equal(balance(await child.signal("SIGINT")).redriven, nixie ? 2 : 0);
      await dlq.assertDepth({ visible: 1 });
    });
  });
}

describe("origins and faults", { concurrency: 3 }, () => {
  test("two functions' dead letters are told apart on Nixie, and not guessed at on plain SQS", async (t) => {
    const { scene, dlq, failing } = await functionScene(t, true);
    const [first, second] = [await failing("first", 1), await failing("second", 2)];
    const plain = await scene.dlq(["redrive", "failures", "--plain-sqs", ...FIX], { code: 3 });
    assert.match(plain.stderr, /failed 3 .*serves function:first, function:second.*--to/);
    const named = await scene.dlq(["redrive", "-f", "first", "--plain-sqs", ...FIX], { code: 3 });
    assert.match(named.stderr, /failed 3 .*serves function:first, function:second/);
    await scene.dlq(["redrive", "failures", "--plain-sqs", "--to", "function:first", "--limit", "1", ...FIX]);
    await scene.dlq(["redrive", "failures", ...FIX]);
    assert.deepEqual([await charged(first, 1), await charged(second, 2)], [[0], [0, 1]]);
    await dlq.assertDepth({});
  });

  test("a record cannot name a function that does not use the queue", async (t) => {
    const { scene, dlq, failing } = await functionScene(t);
    await failing("charge", 0, { destination: true });
    const other = await createFunction(scene.server, charge, { name: "other" });
    const requestContext = { functionArn: other.arn, condition: "RetriesExhausted" };
    await dlq.send(JSON.stringify({ requestContext, requestPayload: { mode: "good" } }));
    assert.match((await scene.dlq(["redrive", "failures"], { code: 3 })).stderr, /nothing that uses the DLQ/);
    const file = scene.write("saved", JSON.stringify({ Body: "{}", Death: { SourceArn: other.arn } }));
    assert.match((await scene.dlq(["redrive", "failures", "-i", file], { code: 3 })).stderr, /does not use failures/);
    assert.deepEqual(scene.proxy.calls("Invoke"), []);
  });

  test("a named function needs no right to list, and a denied invocation names its permission", async (t) => {
    const { scene, dlq, failing } = await functionScene(t);
    const fn = await failing("charge", 5);
    const denied = () => lambdaRefusal(403, "AccessDeniedException");
    scene.proxy.on("ListFunctions", denied);
    assert.match((await scene.dlq(["redrive", "failures"], { code: 3 })).stderr, /permission lambda:ListFunctions/);
    scene.proxy.on("Invoke", denied);
    const run = await scene.dlq(["redrive", "-f", "charge"], { code: 2 });
    assert.match(run.stderr, /permission lambda:InvokeFunction on arn:\S+function:charge/);
    await dlq.assertDepth({ visible: 5 });

    // Only 202 says that an event was taken.
    scene.proxy.on("Invoke", () => ({ status: 200, json: {} }));
    await scene.dlq(["redrive", "-f", "charge", "--limit", "1"], { code: 3 });
    await dlq.assertDepth({ visible: 5 });
    scene.proxy.on("Invoke", ({ number }) => (number % 2 ? lambdaRefusal(429, "TooManyRequestsException") : undefined));
    assert.deepEqual((await scene.json(["redrive", "-f", "charge", ...FIX])).in_doubt, []);
    assert.deepEqual(await charged(fn, 5), range(5));
  });

  test("a function that is mistyped, or has no queue, is explained", async (t) => {
    const { scene } = await functionScene(t);
    await createFunction(scene.server, charge, { name: "charge" });
    assert.match((await scene.dlq(["-f", "chrage"], { code: 2 })).stderr, /no function chrage.*did you mean charge/);
    assert.match((await scene.dlq(["-f", "charge"], { code: 2 })).stderr, /has no dead-letter queue/);
  });
});
