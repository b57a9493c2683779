import { mkdirSync, mkdtempSync, rmSync, statfsSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

import { alarmCells } from "./alarm-cells.mjs";
import { consoleCells } from "./console-cells.mjs";
import { deploymentCells } from "./deployment-cells.mjs";
import { dlqCells } from "./dlq-cells.mjs";
import { functionCells } from "./function-cells.mjs";
import { cores, killAll, root } from "./processes.mjs";
import { serverCells } from "./server-cells.mjs";
import { topicCells } from "./topic-cells.mjs";

const cells = {
  ...serverCells,
  ...topicCells,
  ...dlqCells,
  ...consoleCells,
  ...functionCells,
  ...deploymentCells,
  ...alarmCells,
};
const usage = `usage: ./dev bench [--quick] [--data DIR] [CELL...]\ncells: ${Object.keys(cells).join(" ")}`;
const tmpfsMagic = 0x01021994;

function readArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      quick: { type: "boolean" },
      data: { type: "string", default: join(root, "build") },
      help: { type: "boolean", short: "h" },
    },
  });
  const unknown = positionals.find((name) => !Object.hasOwn(cells, name));
  if (unknown !== undefined) throw new Error(`there is no cell named ${unknown}`);
  return { ...values, names: positionals.length > 0 ? positionals : Object.keys(cells) };
}

const format = (number) => number.toLocaleString("en-US", { maximumSignificantDigits: 3 });

function row({ name, value, unit, atLeast, atMost }, quick) {
  const bound = atLeast ?? atMost;
  const judged = bound !== undefined && !quick;
  const met = atLeast === undefined ? value <= atMost : value >= atLeast;
  const target = bound === undefined ? "" : `${atLeast === undefined ? "at most" : "at least"} ${format(bound)}`;
  return `| ${name} | ${format(value)} ${unit} | ${target} | ${judged ? (met ? "yes" : "**no**") : ""} |`;
}

async function run({ quick, data, names }) {
  if (cores.server === cores.client) throw new Error("the benchmarks need two cores");
  mkdirSync(data, { recursive: true });
  if (statfsSync(data).type === tmpfsMagic) throw new Error(`${data} is in memory: give --data a folder on a disk`);
  const scratch = mkdtempSync(resolve(data, "bench-"));
  const clear = () => killAll().then(() => rmSync(scratch, { recursive: true, force: true }));
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => clear().then(() => process.exit(130)));

  const machine = `${cpus()[0].model}, ${cpus().length} cores, ${format(totalmem() / 2 ** 30)} GiB`;
  console.log(`${machine}.${quick ? " A quick run, at a fiftieth of the sizes: targets do not apply." : ""}\n`);
  console.log("| Figure | Measured | Target | Met |\n|---|---|---|---|");
  const sized = (count) => (quick ? count / 50 : count);
  for (const name of names) {
    mkdirSync(scratch, { recursive: true });
    try {
      for await (const figure of cells[name]({ folder: scratch, sized, quick })) console.log(row(figure, quick));
    } catch (error) {
      console.log(`| ${name} | failed | | **no** |`);
      console.error(`${name}: ${error.message}`);
      process.exitCode = 1;
    }
    await clear();
  }
}

try {
  const options = readArguments();
  if (options.help) console.log(usage);
  else await run(options);
} catch (error) {
  console.error(`${error.message}\n${usage}`);
  process.exitCode = 2;
}
