// /metrics, and the example rules.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { request } from "../support/http.mjs";
import { createPair, createQueue } from "../support/queue.mjs";
import { alarmOn, CUSTOM, watchTest } from "./cloudwatch.mjs";
import { fromRoot, promtool, scrape } from "./prometheus.mjs";

const of = (queue, more = "") => `{queue="${queue.name}",region="us-east-1"${more}}`;

watchTest("the page has live depths, ages, deaths and latencies", async (_, server) => {
  const { source, dlq } = await createPair(server);
  const deaths = (reason) => `nixie_deaths_total{source="${source.arn}",reason="${reason}"}`;
  const fresh = await scrape(server);
  assert.equal(fresh.get(deaths("max-receives")), 0);
  assert.equal(fresh.get(`nixie_queue_dead_letter_arrivals_total${of(dlq)}`), 0);

  await source.sendAll(["a", "b"]);
  await source.exhaust();
  await source.send("c");
  await source.fail(await source.receiveOne(), { deadLetter: true });
  await source.send("wakes", { DelaySeconds: 100 });
  await source.send("sleeps", { DelaySeconds: 900 });
  await assert.rejects(source.send(""));
  await server.advance(500);
  await dlq.receiveOne({ MaxNumberOfMessages: 1 });

  const page = await scrape(server);
  const expected = {
    [`nixie_queue_messages${of(dlq, ',state="visible"')}`]: 2,
    [`nixie_queue_messages${of(dlq, ',state="in_flight"')}`]: 1,
    [`nixie_queue_messages${of(source, ',state="visible"')}`]: 1,
    [`nixie_queue_messages${of(source, ',state="delayed"')}`]: 1,
    [`nixie_queue_sent_total${of(source)}`]: 5,
    [`nixie_queue_dead_letter_arrivals_total${of(dlq)}`]: 3,
    [`nixie_queue_redrive_policy_info${of(dlq, ',source="jobs"')}`]: 1,
    [deaths("max-receives")]: 2,
    [deaths("rejected")]: 1,
    'nixie_request_duration_seconds_count{service="sqs",action="SendMessage"}': 4,
    'nixie_request_duration_seconds_bucket{service="sqs",action="SendMessage",le="+Inf"}': 4,
    'nixie_request_errors_total{service="sqs",action="SendMessage",fault="client"}': 1,
  };
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((series) => [series, page.get(series)])), expected);
  const age = page.get(`nixie_queue_oldest_message_age_seconds${of(dlq)}`);
  assert.ok(age >= 500 && age < 600, `${age}`);
  assert.ok(page.get("nixie_commit_duration_seconds_count") > fresh.get("nixie_commit_duration_seconds_count"));

  await source.call("deleteQueue");
  assert.deepEqual(
    [...(await scrape(server)).keys()].filter((series) => /jobs"/.test(series)),
    [],
  );
});

watchTest("a name stays inside its label", async (watcher, server) => {
  await watcher.putMetricAlarm(alarmOn(CUSTOM, { AlarmName: 'a\\"} 1 # é:' }));
  const series = 'nixie_alarm_state{alarm="a\\\\\\"} 1 # é:",region="us-east-1",state="INSUFFICIENT_DATA"}';
  assert.equal((await scrape(server)).get(series), 1);
});

watchTest("a queue named metrics can still be called at its path", async (_, server) => {
  const queue = await createQueue(server, "metrics");
  assert.equal((await request(`${server.url}/metrics?Action=SendMessage&MessageBody=a`)).status, 200);
  await queue.assertDepth({ visible: 1 });
});

watchTest("the example rules and the manual name the metrics that the server has", async (_, server) => {
  const { text } = await request(`${server.url}/metrics`);
  const served = [...text.matchAll(/^# TYPE (\w+)/gm)].map(([, name]) => name);
  for (const file of ["examples/prometheus/alerts.yml", "docs/monitoring.md"]) {
    const named = readFileSync(fromRoot(file), "utf8").match(/\bnixie_\w+/g);
    assert.deepEqual(
      named.filter((name) => !served.includes(name.replace(/_bucket$/, ""))),
      [],
    );
  }
});

test("promtool accepts the examples, and their rules fire when they should", async () => {
  await promtool(["check", "config", fromRoot("examples/prometheus/prometheus.yml")]);
  await promtool(["test", "rules", fromRoot("tests/e2e/alarms/alert-rules.yml")]);
});
