import assert from "node:assert/strict";
import { sqsClient } from "../support/clients.mjs";
import { chunks, createPair, createQueue, createSource, numbered } from "../support/queue.mjs";
import { eventually } from "../support/wait.mjs";
import { consoleTest } from "./tab.mjs";

consoleTest("among 10,000 queues trouble comes first, and any is found", { protocol: "bulk" }, async (tab, server) => {
  for (const names of chunks(numbered(9996, "q"), 32))
    await Promise.all(names.map((name) => createQueue(server, name)));
  await createSource(await createQueue(server, "a-quiet-dlq"), "quiet");
  const { source } = await createPair(server, { dead: ["x", "y"] });
  await (await createQueue(server, "zebra")).send("waiting");
  const names = (section) => tab.region(section).locator(".row-link");

  await tab.open();
  await tab.sees("2 dead letters in 1 of 10,001 queues");
  await tab.reads(names("Dead-letter queues"), ["jobs-dlq", "a-quiet-dlq"]);
  await tab.reads(names("Work queues").first(), ["zebra"]);
  await tab.press("Next");
  await tab.sees("41–80 of 9,999");
  await tab.fill("Search queues", "Q9995");
  await tab.reads(names("Work queues"), ["q9995"]);
  await tab.fill("Search queues", "jobs");
  await source.send("z");
  await source.exhaust();
  await tab.sees(/^Dead letters3$/);
  await tab.sees(/^Fed byjobs$/);
  await tab.page.getByRole("img", { name: /^From \d to 3 in/ }).waitFor();
});

consoleTest("regions, the server's clock, a missing queue and an outage are told", async (tab, server) => {
  const { QueueUrl } = await sqsClient(server.url, { region: "eu-west-1" }).createQueue({ QueueName: "far" });
  await sqsClient(server.url, { region: "eu-west-1" }).sendMessage({ QueueUrl, MessageBody: "old" });
  await server.advance(3 * 3600);
  await tab.open("queues/far");
  await tab.sees("There is no queue far in us-east-1");
  await tab.follow("See all queues");
  await tab.follow("See the queues in eu-west-1");
  await tab.follow("far");
  await tab.listsBodies(["old"]);
  await tab.sees("3 h ago");

  await server.kill();
  await tab.sees("The server cannot be reached. What you see may be out of date.");
  await tab.follow("Policies");
  await tab.sees("Could not load the policies");
  await server.start();
  await tab.page.getByText("What you see may be out of date.").waitFor({ state: "detached" });
});

consoleTest("messages show while the causes are still being counted", async (tab, server) => {
  await createPair(server, { dead: ["one", "two"] });
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await tab.page.route(`${server.url}/`, async (route) => {
    if (route.request().headers()["x-amz-target"] === "Nixie.SummarizeMessages") await released;
    await route.continue();
  });
  await tab.open("queues/jobs-dlq");
  await tab.listsBodies(["one", "two"]);
  await tab.sees("Loading the causes of 2 dead letters");
  release();
  await tab.sees("Unexplained · from jobs");
});

consoleTest("the keyboard alone redrives a message, and Back retraces the way", async (tab, server) => {
  const { source } = await createPair(server, { dead: ["one", "two", "three"] });
  const { page } = tab;
  async function type(...keys) {
    for (const key of keys) await page.keyboard.press(key);
  }
  async function tabTo(button) {
    await eventually(async () => {
      await type("Tab");
      assert.equal(await page.evaluate(() => document.activeElement.textContent.trim()), button);
    });
    await type("Enter");
  }
  await tab.open();
  await tab.sees("Fed by");
  await type("?");
  await tab.sees("Next row or message");
  await type("Escape", "j", "Enter");
  await tab.sees("Unexplained");
  await tab.listsBodies(["one", "two", "three"]);
  await type("j", "j", "x");
  await tab.sees("Redrive selected");
  await type("Enter");
  await tab.sees("one", tab.dialog);
  await type("j");
  await tab.sees("two", tab.dialog);
  await tabTo("Redrive");
  await tabTo("Redrive 1 message");
  await tab.sees("Redrove 1 message.");
  await type("Enter");
  await tab.listsBodies(["one", "three"]);
  assert.deepEqual(await source.listBodies(), ["two"]);
  await type("/", "t", "h", "r");
  await tab.listsBodies(["three"]);
  await page.goBack();
  await tab.listsBodies(["one", "three"]);
});

consoleTest("it follows the system's theme until told otherwise, and fits a phone", async (tab, server) => {
  const { page } = tab;
  const dlq = await createQueue(server, "d".repeat(80));
  const source = await createSource(dlq, "s".repeat(80));
  await source.send("b".repeat(5000));
  await source.fail(await source.receive(), { error: "e".repeat(1000), deadLetter: true });
  const isDark = (expected) =>
    eventually(async () => {
      const colour = await page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
      assert.equal(Number(colour.match(/\d+/)[0]) < 128, expected, colour);
    });

  await page.setViewportSize({ width: 360, height: 700 });
  await tab.open();
  await isDark(false);
  await page.emulateMedia({ colorScheme: "dark" });
  await isDark(true);
  await tab.press("Switch between light and dark");
  await page.reload();
  await isDark(false);

  async function fitsOnceItShows(text) {
    await tab.sees(text);
    const spill = () =>
      [document.documentElement, ...document.querySelectorAll("dialog")].map(
        (box) => box.scrollWidth - box.clientWidth,
      );
    assert.equal(Math.max(...(await page.evaluate(spill))), 0, `the page with "${text}" is too wide`);
  }
  await fitsOnceItShows("Fed by");
  await tab.follow(dlq.name);
  await fitsOnceItShows("Retention deletes");
  await tab.openRow(0);
  await fitsOnceItShows("Timeline");
  await tab.press("Edit and redrive");
  await fitsOnceItShows("from a terminal");
  await tab.press("Cancel");
  await tab.open(`queues/${source.name}?tab=settings`);
  await fitsOnceItShows("Replay");
});
