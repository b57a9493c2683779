// What the console shows of more than it can.
import assert from "node:assert/strict";
import { consoleTest } from "../console/tab.mjs";
import { lambdaOf } from "../functions/scene.mjs";
import { callBytes } from "../support/connection.mjs";
import { arnOf, binary, createPair, createQueue, range, text, withIds } from "../support/queue.mjs";
import { createTopic, deadLettersTo } from "../topics/topic.mjs";
import { callsTo } from "./calls.mjs";
import { HEAVY, pipeline, snsBytes } from "./caps.mjs";

consoleTest("a body and an attribute are cut at their limits", HEAVY, async (tab, server) => {
  const queue = await createQueue(server);
  const nested = (depth) => `${"[".repeat(depth)}1${"]".repeat(depth)}`;
  for (const more of [0, 1]) {
    const MessageAttributes = { text: text("t".repeat(4096 + more)), bytes: binary(...Array(256 + more).fill(0xab)) };
    await queue.send("b".repeat(32_768 + more), { MessageAttributes });
    await queue.send(nested(100 + more));
  }
  const body = tab.dialog.getByLabel("Body", { exact: true }).locator("pre");
  await tab.open("queues/jobs");
  await tab.openRow(0);
  for (const cut of [false, true]) {
    await tab.reads(body, ["b".repeat(32_768)]);
    const shown = await tab.dialog.textContent();
    assert.equal(shown.includes("Show 1 more character"), cut);
    assert.equal(shown.includes("ttt…"), cut);
    assert.equal(/t{100,}/.exec(shown)[0].length, 4096);
    assert.ok(shown.includes(`${"ab ".repeat(256)}${cut ? "… (257" : "(256"} bytes)`));
    await tab.press("Next message");
    await tab.sees("[", body);
    assert.equal((await body.textContent()).includes("\n"), !cut);
    if (!cut) await tab.press("Next message");
  }
});

consoleTest("causes refresh by themselves in a queue of up to 20,000 messages", HEAVY, async (tab, server) => {
  const { dlq } = await createPair(server);
  const Entries = withIds(range(10).map(() => ({ MessageBody: "a" })));
  await pipeline(server, 1999, () => callBytes("SendMessageBatch", { QueueUrl: dlq.url, Entries }));
  await tab.open("queues/jobs-dlq");
  await tab.sees("19,990", tab.region("Causes"));
  await dlq.sendAll(Entries);
  await tab.sees("20,000", tab.region("Causes"));
  // It is read once more as it passes the limit.
  await dlq.send("a");
  await tab.sees("20,001", tab.region("Causes"));
  await dlq.send("a");
  await tab.sees("20,002");
  await tab.page.waitForTimeout(3000);
  assert.match(await tab.region("Causes").textContent(), /20,001/);
});

consoleTest("the DLQs of 1,000 subscriptions are looked up", HEAVY, async (tab, server) => {
  const [first, second] = [await createTopic(server, "a"), await createTopic(server, "b")];
  const dlq = await createQueue(server, "shared-dlq");
  const common = {
    Protocol: "sqs",
    "Attributes.entry.1.key": "RedrivePolicy",
    "Attributes.entry.1.value": JSON.stringify(deadLettersTo(dlq).RedrivePolicy),
  };
  await pipeline(server, 1001, (n) =>
    snsBytes("Subscribe", { ...common, TopicArn: (n < 999 ? first : second).arn, Endpoint: arnOf(`q${n}`) }),
  );
  await tab.open("topics");
  // A topic lists twenty: those of the first, and then the thousandth but not the next.
  await tab.reads(tab.page.locator("td a", { hasText: "shared-dlq" }), Array(21).fill("shared-dlq"));
});

consoleTest(
  "the destinations of 1,000 functions are looked up",
  { ...HEAVY, args: ["--functions"] },
  async (tab, server) => {
    const calls = callsTo(server);
    const { arn } = await createQueue(server, "failures");
    const names = range(1001).map((n) => `f${1000 + n}`);
    for (const name of names) assert.equal((await calls.createFunction(name)).status, 201);
    for (const FunctionName of names.slice(-2)) {
      await lambdaOf(server).putFunctionEventInvokeConfig({
        FunctionName,
        DestinationConfig: { OnFailure: { Destination: arn } },
      });
    }
    await tab.open();
    await tab.sees(/^Fed byfunctionf1999$/);
  },
);
