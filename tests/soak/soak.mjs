// soak.mjs [MINUTES]: a checked, mixed load at a steady pace, while resources and connections come and go. It fails
// unless the server's memory, disk, descriptors and threads level off.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { everyFlow } from "../e2e/support/flows.mjs";
import { keepRunning } from "../e2e/support/loads.mjs";
import { Server } from "../e2e/support/server.mjs";
import { startWebhook } from "../e2e/topics/peers.mjs";
import { churn } from "./churn.mjs";
import { GAUGES, riseOf, troughOf } from "./footprint.mjs";

const PAUSE_MS = 200;
const READINGS_PER_ROW = 300;

const minutes = Number(process.argv[2] ?? 30);
if (!(Number.isInteger(minutes) && minutes >= 1 && minutes <= 1440) || process.argv.length > 3) {
  console.error("Usage: ./dev soak [MINUTES], from 1 to 1440. The server needs about 10 to fill its caches.");
  process.exit(2);
}

const printRow = (cells) => console.log(cells.map((cell) => `${cell}`.padStart(16)).join(""));

const lifeMs = (minutes + 10) * 60_000;
const server = await new Server({ durable: true, protocol: "bulk", args: ["--functions"], lifeMs }).start();
const cleanUps = [];
const hook = await startWebhook({ after: (cleanUp) => cleanUps.push(cleanUp) });
const loads = await everyFlow(server);
const runs = [
  ...loads.map(({ workers }) => keepRunning(workers, PAUSE_MS)),
  ...(await churn(server, hook)).map(([worker, pauseMs]) => keepRunning([worker], pauseMs)),
];
const assertNoFailure = () => {
  for (const { failures } of runs) assert.ifError(failures[0]);
};

console.log("Each cell has the trough and the peak since the row before.");
printRow(["minute", "steps", ...GAUGES.map(({ name }) => name)]);
const series = GAUGES.map(() => []);
for (let second = 1, start = Date.now(); second <= minutes * 60; ++second) {
  await sleep(Math.max(0, start + second * 1000 - Date.now()));
  assertNoFailure();
  GAUGES.forEach(({ read }, index) => series[index].push(read(server)));
  if (second % READINGS_PER_ROW !== 0 && second < minutes * 60) continue;
  const latest = series.map((readings) => readings.slice(-(second % READINGS_PER_ROW || READINGS_PER_ROW)));
  const spans = latest.map((readings) => `${Math.round(troughOf(readings))}-${Math.round(Math.max(...readings))}`);
  printRow([second / 60, runs.reduce((sum, { steps }) => sum + steps, 0), ...spans]);
}

await Promise.all(runs.map((run) => run.stop()));
assertNoFailure();
await Promise.all(loads.map((load) => load.verify()));
await server.stop();
for (const cleanUp of cleanUps) cleanUp();

console.log("Every acknowledged message arrived once. From the middle third of the run to the last:");
GAUGES.forEach(({ name, slack }, index) => {
  const rise = riseOf(series[index]);
  console.log(
    `  ${name} changed by ${rise.toFixed(1)}, ${rise <= slack ? "within" : "MORE THAN"} the ${slack} allowed`,
  );
  if (rise > slack) process.exitCode = 1;
});
