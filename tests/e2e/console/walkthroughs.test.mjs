import assert from "node:assert/strict";
import { arnOf, Queue } from "../support/queue.mjs";
import { consoleTest } from "./tab.mjs";

const named = (server, name) => new Queue(server, name, name);

const demo = { args: ["--demo"], skip: process.env.NIXIE_TEST_POSTGRES && "the demo runs in memory" };

consoleTest("the demo's incident is resolved by clicking", demo, async (tab, server) => {
  const [dlq, orders, billing] = ["checkout-dlq", "orders", "billing"].map((name) => named(server, name));
  const dead = await dlq.list();
  const having = (text) => dead.filter(({ Body }) => Body.includes(text));
  const messages = (text) => `${having(text).length.toLocaleString("en-US")} messages`;

  await tab.page.goto(server.url);
  await tab.sees("5,000 dead letters in 2 of");
  await tab.sees(/^Oldest3\d min$/);
  await tab.page.getByRole("img", { name: /^From \d\d? to 4,500 in (29|3\d) min/ }).waitFor();
  await tab.follow("checkout-dlq is not empty", tab.page.getByLabel("Firing alarms"));
  await tab.page.getByRole("img", { name: /^4,500 deaths since/ }).waitFor();
  await tab.sees("Retention deletes the first of them in 13 days");

  await tab.pickCause(/unknown mode 'exprss'/);
  await tab.press("Fix and redrive");
  await tab.press('mode "exprss"');
  await tab.page.keyboard.type("express");
  await tab.reads(tab.dialog.getByRole("insertion"), ['  "mode": "express",\n']);
  await tab.fill("Messages a second", "");
  await tab.confirm(`Fix and redrive ${messages("exprss")}`, `Fixed and redrove ${messages("exprss")}.`);
  const content = ({ Body, MessageAttributes }) => [Body.replace("exprss", "express"), MessageAttributes];
  for (const home of [orders, billing]) {
    const arrived = await home.list();
    assert.ok(arrived.every(({ Body }) => !Body.includes("exprss")));
    assert.deepEqual(
      arrived.map(content),
      having("exprss")
        .filter(({ Death }) => Death.SourceArn === home.arn)
        .map(content),
    );
  }

  await tab.pickCause(/amount of order # is None/);
  await tab.press("Discard");
  await tab.confirm(`Discard ${messages(":null")}`, `Discarded ${messages(":null")}.`);
  await tab.reads(tab.region("Causes").getByRole("link"), ['tenant = "initech"']);
  await tab.press("Redrive all");
  await tab.confirm(`Redrive ${messages("initech")}`, `Redrove ${messages("initech")}.`);
  await tab.sees("No dead letters");
  assert.equal((await orders.depth()).visible + (await billing.depth()).visible, 4500 - having(":null").length);

  await server.advance(30);
  await tab.follow("Queues");
  await tab.reads(tab.page.getByLabel("Firing alarms").getByRole("link"), ["shipments-dlq.fifo is not empty"]);
});

consoleTest("a message goes to a new DLQ in three polls, and comes back by a move task", async (tab, server) => {
  await tab.open();
  await tab.sees("No queues in us-east-1 yet");
  await tab.press("Create queue");
  await tab.fill("Name", "MainQueue");
  await tab.fill("Dead-letter queue", "DeadLetterQueue");
  await tab.fill("Receives before a message goes there", "2");
  await tab.press("Create");
  await tab.fill("Body", "Hello");
  await tab.press("Send");
  await tab.sees(/^Sent /);
  for (const [index, result] of ["Receive count 1", "Receive count 2", "No messages"].entries()) {
    await tab.press("Poll");
    await tab.sees(result, tab.page.getByLabel(`Poll ${index + 1}`));
  }
  await tab.sees(/^Waiting0$/);
  await tab.follow("DeadLetterQueue 1");
  await tab.listsBodies(["Hello"]);

  await tab.press("Redrive all");
  await tab.page.getByLabel("Run it as a move task").check();
  await tab.press("Redrive 1 message and any that have arrived since");
  await tab.sees("Move task completed: 1 message moved.");
  await tab.follow("MainQueue");
  await tab.follow("Send and poll");
  await tab.press("Poll");
  await tab.sees("Receive count 1");
  await tab.press("Delete");
  await tab.sees("Deleted");
  await named(server, "MainQueue").assertDepth({});
  assert.equal((await named(server, "DeadLetterQueue").attributes()).MessageRetentionPeriod, "1209600");
});

consoleTest("a FIFO pair is created, and its policies are set, refused and removed", async (tab, server) => {
  const queue = named(server, "jobs.fifo");
  await tab.open();
  await tab.press("Create queue");
  await tab.fill("Name", " jobs.fifo ");
  await tab.press("Create");
  for (const depth of [1, 2]) {
    await tab.press("Send");
    await tab.sees(new RegExp(`^Waiting${depth}$`));
  }

  await tab.follow("Policies");
  const [redrive, retry, replay] = ["Redrive", "Retry", "Replay"].map((name) => tab.region(name));
  async function submit(button, policy, result = "Saved.") {
    await tab.press(button, policy);
    await tab.sees(result, policy);
  }
  await tab.fill("Receives", "7");
  await submit("Save", redrive);
  assert.deepEqual(JSON.parse((await queue.attributes()).RedrivePolicy), {
    deadLetterTargetArn: arnOf("jobs-dlq.fifo"),
    maxReceiveCount: 7,
  });
  await tab.fill("Dead-letter queue", "nowhere.fifo");
  await submit("Save", redrive, /does not exist/);
  await tab.fill("Longest wait", "soon", retry);
  await submit("Turn on", retry, /base=1s cap=5m/);
  await tab.fill("Longest wait", "2 m", retry);
  await submit("Turn on", retry);
  await submit("Turn on", replay);
  assert.deepEqual(await queue.tags(), {
    "nixie:retry": "base=1s cap=2m",
    "nixie:replay": "base=30s cap=15m attempts=3",
  });

  await tab.page.reload();
  assert.equal(await retry.getByLabel("Longest wait").inputValue(), "2m");
  for (const policy of [redrive, retry]) await submit("Turn off", policy, /^Off$/);
  assert.deepEqual(Object.keys(await queue.tags()), ["nixie:replay"]);
  assert.equal((await queue.attributes()).RedrivePolicy, undefined);
});
