import assert from "node:assert/strict";
import { programPath, run } from "../support/processes.mjs";
import { binary, createPair, createQueue, inGroups, numbered, range, text } from "../support/queue.mjs";
import { eventually } from "../support/wait.mjs";
import { consoleTest } from "./tab.mjs";

const tick = (tab, row) => tab.rows.nth(row).getByRole("checkbox").check();

consoleTest("a selection over two pages is redriven, and a search's matches are discarded", async (tab, server) => {
  const { source, dlq } = await createPair(server, { dead: numbered(120) });
  await tab.open("queues/jobs-dlq");
  await tick(tab, 3);
  await tab.press("Next");
  await tab.listsBodies(numbered(100).slice(50));
  await tick(tab, 0);
  await tab.press("Redrive selected");
  await tab.confirm("Redrive 2 messages", "Redrove 2 messages.");
  assert.deepEqual(await source.listBodies(), ["m3", "m50"]);

  await tab.fill("Search messages", "M11");
  await tab.listsBodies(numbered(120).filter((body) => body.startsWith("m11")));
  await tab.press("Discard");
  await tab.sees("Discard 11 messages");
  await dlq.send("m11, which came after the count");
  await tab.confirm("Discard 11 messages", "Discarded 11 messages.");
  await dlq.assertDepth({ visible: 108 });
  assert.deepEqual(await dlq.listBodies({ Search: "m11" }), ["m11, which came after the count"]);
});

consoleTest("a slow redrive is cancelled, survives a lost reply, and moves each message once", async (tab, server) => {
  const { source, dlq } = await createPair(server, { dead: numbered(60) });
  await tab.open("queues/jobs-dlq");
  await tab.press("Redrive all");
  await tab.fill("Messages a second", "1");
  await tab.press("Redrive 60 messages");
  await tab.sees(/^Redrove [1-9]\d* of 60 messages…$/);
  await tab.press("Cancel");
  await tab.sees("Cancelled.");
  const moved = (await source.depth()).visible;
  await tab.sees(`Redrove ${moved} of 60 messages.`);
  await tab.sees(`The other ${60 - moved} are untouched.`);
  await tab.press("Done");

  await tab.press("Redrive all");
  await tab.fill("Messages a second", "100");
  let lost = false;
  await tab.page.route(`${server.url}/`, async (route) => {
    if (lost || route.request().headers()["x-amz-target"] !== "Nixie.RedriveMessages") return route.continue();
    lost = true;
    await server.action("RedriveMessages", route.request().postDataJSON());
    await route.abort();
  });
  await tab.press(`Redrive ${60 - moved} messages`);
  await tab.sees("The server cannot be reached.", tab.dialog);
  await tab.confirm("Continue", "10 had already left the queue.");
  await dlq.assertDepth({});
  assert.deepEqual(await source.listBodies(), numbered(60));
});

consoleTest("a move task shows its progress, and is cancelled", async (tab, server) => {
  const { dlq } = await createPair(server, { dead: numbered(200) });
  await dlq.startMove({ MaxNumberOfMessagesPerSecond: 1 });
  await tab.open("queues/jobs-dlq");
  await tab.sees(/A move task has redriven \d+ of 200/);
  await tab.press("Cancel");
  await tab.sees("Move task cancelled");
  await dlq.moveReaches("CANCELLED");
});

consoleTest("FIFO messages keep their order, however ticked, and stop behind one that fails", async (tab, server) => {
  const { source, dlq } = await createPair(server, { suffix: ".fifo", dead: inGroups("a0", "a1", "a2") });
  await tab.open("queues/jobs-dlq.fifo");
  for (const row of [2, 0, 1]) await tick(tab, row);
  await tab.press("Redrive selected");
  await tab.confirm("Redrive 3 messages", "Redrove 3 messages.");
  assert.deepEqual(await source.drain().then((all) => all.map(({ Body }) => Body)), ["a0", "a1", "a2"]);

  await source.sendAll(['{"n":0}', "not JSON", '{"n":2}']);
  await source.exhaust();
  await tab.listsBodies(['{"n":0}', "not JSON", '{"n":2}']);
  await tab.press("Fix and redrive");
  await tab.fill("Field", "ok");
  await tab.fill("New value", "true");
  await tab.press("Fix and redrive 3 messages");
  await tab.sees("1 stayed. The payload is not JSON.");
  await tab.sees("Stopped, so that no message overtakes one that failed.");
  assert.deepEqual(await source.listBodies(), ['{"n":0,"ok": true}']);
  assert.deepEqual(await dlq.listBodies(), ["not JSON", '{"n":2}']);
});

consoleTest("messages with no source stay with the server's reason, until a queue is named", async (tab, server) => {
  const { dlq } = await createPair(server, { dead: ["dead"] });
  const other = await createQueue(server, "other");
  await dlq.send("stray");
  await tab.open("queues/jobs-dlq");
  await tab.press("Redrive all");
  await tab.confirm("Redrive 2 messages", /^1 stayed\. /);
  await tab.listsBodies(["stray"]);
  await tab.press("Redrive all");
  await tab.fill("Send to", "other");
  await tab.confirm("Redrive 1 message", "Redrove 1 message.");
  assert.deepEqual(await other.listBodies(), ["stray"]);
});

consoleTest("a download is what dlq shows, and dlq redrives it", async (tab, server) => {
  const MessageAttributes = { raw: binary(0, 255, 10), note: text("é\n") };
  const dead = range(3).map((n) => ({ MessageBody: `{"id":900719925474099${n},\n"é":"😀"}`, MessageAttributes }));
  const { source, dlq } = await createPair(server, { dead });
  await tab.open("queues/jobs-dlq");
  await tab.press("Download");
  const shown = await tab.pasteCommand();
  const file = await tab.download("Download 3 messages");
  const records = (lines) =>
    lines
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line));
  assert.deepEqual(records(file), records(shown));

  const args = ["redrive", "jobs-dlq", "--from-file", "-", "--endpoint-url", server.url];
  assert.equal((await run(programPath("dlq"), args, { input: file })).code, 0);
  const content = (messages) => messages.map(({ Body, MessageAttributes }) => [Body, MessageAttributes]).sort();
  assert.deepEqual(content(await source.list()), content(await dlq.list()));
  await dlq.assertDepth({ visible: 3 });
});

consoleTest("the dlq commands on show do the same when pasted into a shell", async (tab, server) => {
  const { source, dlq } = await createPair(server);
  const awkward = `it's $(exit 1) \`x\` "q" \\`;
  await source.sendAll(range(6).map((n) => JSON.stringify({ n, "a b": n === 5 ? "it's Here" : "" })));
  const received = await source.receive();
  await source.fail(received.slice(0, 2), { error: awkward, deadLetter: true });
  await source.fail(received.slice(2), { error: "other", deadLetter: true });
  async function paste(left) {
    await tab.pasteCommand();
    await tab.press("Cancel");
    await eventually(async () =>
      assert.deepEqual(
        (await dlq.listBodies()).map((body) => JSON.parse(body).n),
        left,
      ),
    );
  }

  await tab.open("queues/jobs-dlq");
  await tab.pickCause(/^it's/);
  await tab.press("Fix and redrive");
  await tab.press('["a b"] ""');
  await tab.fill("New value", awkward);
  await paste([2, 3, 4, 5]);
  assert.deepEqual(
    await source.listBodies(),
    [0, 1].map((n) => JSON.stringify({ n, "a b": awkward })),
  );

  await tab.pickCause("other");
  await tab.fill("Search messages", "IT'S here");
  await tab.listsBodies([`{"n":5,"a b":"it's Here"}`]);
  await tab.press("Discard");
  await paste([2, 3, 4]);

  await tab.fill("Search messages", "");
  await tab.sees("1–3, oldest first");
  for (const row of [0, 2]) await tick(tab, row);
  await tab.press("Redrive selected");
  await paste([3]);
  await source.assertDepth({ visible: 4 });
});

consoleTest("a fix with no cause picked leaves the messages whose field has another value", async (tab, server) => {
  const bodies = ["exprss", "pickup", "exprss"].map((mode) => JSON.stringify({ mode }));
  const { source, dlq } = await createPair(server, { dead: bodies });
  await tab.open("queues/jobs-dlq");
  await tab.press("Fix and redrive");
  await tab.fill("Field", "mode");
  await tab.fill("New value", "express");
  await tab.confirm("Fix and redrive 2 messages", "Fixed and redrove 2 messages.");
  assert.deepEqual(await source.listBodies(), Array(2).fill('{"mode":"express"}'));
  assert.deepEqual(await dlq.listBodies(), [bodies[1]]);
});
