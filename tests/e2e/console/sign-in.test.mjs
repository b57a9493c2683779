import assert from "node:assert/strict";
import { credentialsOf, keyFileText, scratchFile } from "../deployment/keys.mjs";
import { createPair } from "../support/queue.mjs";
import { createTopic } from "../topics/topic.mjs";
import { PLAIN_HOST } from "./chromium.mjs";
import { consoleTest } from "./tab.mjs";

const keys = ["--keys", scratchFile(keyFileText())];

async function signIn(tab, { accessKeyId, secretAccessKey }) {
  await tab.fill("Access key id", accessKeyId);
  await tab.fill("Secret access key", secretAccessKey);
  await tab.press("Sign in");
}

consoleTest(
  "keys are asked for, sign every protocol, and stay in the tab",
  { args: [...keys, "--functions"] },
  async (tab, server) => {
    const { source } = await createPair(server, { dead: ['{"é":"😀"}'] });
    await createTopic(server, "news");
    const operator = credentialsOf("operator");
    const sent = [];
    tab.page.on("request", (request) =>
      sent.push(JSON.stringify([request.url(), request.headers(), request.postData()])),
    );

    await tab.open("queues/jobs-dlq");
    await signIn(tab, { ...operator, secretAccessKey: "wrong" });
    await tab.sees(/signature/i, tab.page.getByRole("alert"));
    await signIn(tab, { accessKeyId: " operator ", secretAccessKey: `${operator.secretAccessKey} ` });
    await tab.listsBodies(['{"é":"😀"}']);
    await tab.page.reload();
    await tab.press("Fix and redrive");
    await tab.fill("Field", "é");
    await tab.fill("New value", "ü");
    await tab.confirm("Fix and redrive 1 message", "Fixed and redrove 1 message.");
    assert.deepEqual(await source.receiveBodies(), ['{"é":"ü"}']);
    for (const [section, text] of Object.entries({ Topics: "news", Functions: "No functions", Alarms: "No alarms" })) {
      await tab.follow(section);
      await tab.sees(text);
    }

    const stored = (name) => tab.page.evaluate((name) => JSON.stringify(window[name]), name);
    assert.ok(![...sent, await stored("localStorage")].join().includes(operator.secretAccessKey));
    await tab.press("Sign out");
    await tab.sees("Sign in to Nixie");
    assert.ok(!(await stored("sessionStorage")).includes(operator.secretAccessKey));
  },
);

consoleTest("a key that lacks a right is told so, and stays signed in", { args: keys }, async (tab, server) => {
  await createPair(server, { dead: ["kept"] });
  await tab.open();
  await signIn(tab, credentialsOf("viewer"));
  await tab.follow("jobs-dlq");
  await tab.press("Discard");
  await tab.confirm("Discard 1 message", /not authorized/);
  await tab.follow("Queues");
  await tab.sees("1 dead letter in 1 of 2 queues");
});

const overPlainHttp = (tab) => tab.page.goto(`http://${PLAIN_HOST}:${tab.server.port}/console/`);

consoleTest("a page that cannot sign says why", { args: [...keys, "--allow-host", PLAIN_HOST] }, async (tab) => {
  await overPlainHttp(tab);
  await tab.sees("the page is not a secure context");
  assert.equal(await tab.page.getByLabel("Secret access key").count(), 0);
});

consoleTest("without keys it needs no secure context", { args: ["--allow-host", PLAIN_HOST] }, async (tab, server) => {
  await createPair(server, { suffix: ".fifo", dead: ["dead"] });
  await overPlainHttp(tab);
  await tab.follow("jobs-dlq.fifo");
  await tab.press("Redrive all");
  await tab.confirm("Redrive 1 message", "Redrove 1 message.");
});
