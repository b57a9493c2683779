/* global note */
import { alarmOn, ofQueue, VISIBLE, Watcher } from "../alarms/cloudwatch.mjs";
import { createFunction } from "../functions/scene.mjs";
import { createPair, createQueue } from "../support/queue.mjs";
import { createTopic, deadLettersTo } from "../topics/topic.mjs";
import { consoleTest } from "./tab.mjs";

const cells = (tab) => tab.page.getByRole("cell");

consoleTest("a firing alarm is on top and leads to its queue, whose trend goes back in time", async (tab, server) => {
  const { source, dlq } = await createPair(server);
  const watcher = new Watcher(server);
  for (const [AlarmName, { name }] of Object.entries({ "a calm one": source, "<b>dead letters</b>": dlq })) {
    await watcher.putMetricAlarm(alarmOn(ofQueue(name, VISIBLE), { AlarmName, Statistic: "Maximum" }));
  }
  await server.advance(180);
  await source.sendAll(["x", "y"]);
  await source.exhaust();
  await server.advance(120);

  await tab.open("alarms");
  await tab.reads(tab.page.locator("td:nth-child(-n+2)"), ["<b>dead letters</b>", "Firing", "a calm one", "OK"]);
  await tab.follow("Queues");
  await tab.page.getByRole("img", { name: /^From 0 to 2 in [4-6] min/ }).waitFor();
  const firing = tab.page.getByLabel("Firing alarms");
  await tab.reads(firing.getByRole("link"), ["<b>dead letters</b>"]);
  await tab.follow("<b>dead letters</b>", firing);
  await tab.listsBodies(["x", "y"]);
});

consoleTest(
  "topics and functions are listed, and shown to feed their DLQs",
  { args: ["--functions"] },
  async (tab, server) => {
    const [dlq, failures] = [await createQueue(server, "shared-dlq"), await createQueue(server, "failures")];
    const inbox = await (await createTopic(server, "news")).queue("inbox", deadLettersTo(dlq));
    const handler = async (event) => {
      if (event.mode !== "good") throw new Error("bad mode");
      note(event);
    };
    const worker = await createFunction(server, handler, { DeadLetterConfig: { TargetArn: dlq.arn } });
    await worker.onEvents({ MaximumRetryAttempts: 0, DestinationConfig: { OnFailure: { Destination: failures.arn } } });
    await worker.trigger(inbox);
    await worker.submit({ mode: "bad" });

    await tab.open("topics");
    await tab.reads(cells(tab), ["news", "sqsinboxdead letters go toshared-dlq"]);
    await tab.follow("Queues");
    await tab.sees(/^Fed bytopicnewsfunctionworker$/);
    await tab.follow("function worker");
    await tab.reads(cells(tab), ["worker", "nodejs20.x", "inbox", "shared-dlqfailures"]);

    await tab.follow("shared-dlq");
    await tab.pickCause(/bad mode/);
    await tab.press("Fix and redrive");
    await tab.press('mode "bad"');
    await tab.fill("New value", "good");
    await tab.confirm("Fix and redrive 1 message", "Fixed and redrove 1 message.");
    await worker.noted(1);
  },
);

consoleTest("a cluster's nodes are listed, with the shards that none serves", async (tab, server) => {
  const node = (Id, LeaseExpiresAt, Shards) => ({ Id, Url: `http://${Id}:4566`, Version: "1", LeaseExpiresAt, Shards });
  const json = { Clustered: true, Now: 5000, Shards: 3, Nodes: [node("a", 6000, [0, 2]), node("b", 4000, [1])] };
  await tab.page.route(`${server.url}/`, (route) =>
    route.request().headers()["x-amz-target"] === "Nixie.DescribeCluster" ? route.fulfill({ json }) : route.continue(),
  );
  await tab.open();
  await tab.follow("Nodes");
  await tab.sees("Only 2 of 3 shards have a live node.");
  await tab.reads(tab.page.locator("td:nth-child(-n+3)"), [
    "http://a:4566",
    "Serving",
    "0, 2",
    "http://b:4566",
    "Lease expired",
    "1",
  ]);
});
