import { mkdirSync, mkdtempSync, rmSync, statfsSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

import { alarmCells } from "./alarm-cells.mjs";
import { consoleCells } from "./console-cells.mjs";
import { deploymentCells } from "./deployment-cells.mjs";
import { dlqCells } from "./dlq-cells.mjs";
import { functionCells } from "./function-cells.mjs";
import { writeRows } from "./page.mjs";
import { peerNames, Peers } from "./peers.mjs";
import { cores, killAll, root } from "./processes.mjs";
import { queueCells } from "./queue-cells.mjs";
import { serverCells } from "./server-cells.mjs";
import { failedRow, format, header, rowOf } from "./table.mjs";
import { topicCells } from "./topic-cells.mjs";

// A cell gets an empty `folder`, the `peers`, `quick`, and `sized`, which scales a count. It yields its figures.
const cells = {
  ...queueCells,
  ...topicCells,
  ...serverCells,
  ...dlqCells,
  ...consoleCells,
  ...functionCells,
  ...alarmCells,
  ...deploymentCells,
};
const onlyByName = ["steady"];

const usage = `usage: ./dev bench [--write | --quick | --scale N] [--peers LIST] [--data DIR] [CELL...]
peers: ${peerNames.join(",")}, or none
cells: ${Object.keys(cells).join(" ")}`;
const tmpfsMagic = 0x01021994;

function readArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      write: { type: "boolean" },
      quick: { type: "boolean" },
      scale: { type: "string" },
      peers: { type: "string" },
      data: { type: "string", default: join(root, "build") },
      help: { type: "boolean", short: "h" },
    },
  });
  const known = (names, all, kind) => {
    const unknown = names.find((name) => !all.includes(name));
    if (unknown !== undefined) throw new Error(`there is no ${kind} named ${unknown}`);
    return names;
  };
  const scale = Number(values.scale ?? (values.quick ? 1 / 50 : 1));
  if (!(scale > 0)) throw new Error("--scale takes a number above zero");
  if (values.write && (values.quick || values.scale || values.peers)) {
    throw new Error("--write records only runs at full size and with every peer");
  }
  const usual = Object.keys(cells).filter((name) => !onlyByName.includes(name));
  return {
    ...values,
    scale,
    peers: values.peers === "none" ? [] : known(values.peers?.split(",") ?? peerNames, peerNames, "peer"),
    names: positionals.length > 0 ? known(positionals, Object.keys(cells), "cell") : usual,
  };
}

// Prints a cell's rows as they come, and returns them.
async function rowsOf(name, context, judged) {
  const rows = [];
  const add = (row) => (console.log(row), rows.push(row));
  const start = performance.now();
  try {
    for await (const figure of cells[name](context)) add(rowOf(name, figure, judged));
  } catch (error) {
    add(failedRow(name));
    console.error(`${name}: ${error.message}`);
    process.exitCode = 1;
  }
  console.error(`${name} took ${Math.round((performance.now() - start) / 1000)} s`);
  return rows;
}

async function run({ write, quick, scale, data, names, ...options }) {
  if (cores.server === cores.client) throw new Error("the benchmarks need two cores");
  mkdirSync(data, { recursive: true });
  if (statfsSync(data).type === tmpfsMagic) throw new Error(`${data} is in memory: give --data a folder on a disk`);
  const scratch = mkdtempSync(resolve(data, "bench-"));
  const clear = (folder, spared) => killAll(spared).then(() => rmSync(folder, { recursive: true, force: true }));
  const stopping = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => (stopping.abort(), clear(scratch).then(() => process.exit(130))));
  }

  const machine = `${cpus()[0].model.trim()}, ${cpus().length} cores, ${format(totalmem() / 2 ** 30)} GiB`;
  const judged = scale === 1 && !quick;
  console.log(`${machine}.${judged ? "" : ` At ${scale} times the sizes: targets do not apply.`}\n\n${header}`);
  const peers = new Peers({ names: options.peers, folder: scratch, quick });
  // Whole batches.
  const sized = (count) => (scale === 1 ? count : 10 * Math.ceil((count * scale) / 10));
  try {
    for (const name of names) {
      const folder = join(scratch, "cell");
      mkdirSync(folder);
      const rows = await rowsOf(name, { folder, peers, quick, sized }, judged);
      if (stopping.signal.aborted) break;
      if (write) writeRows(Object.keys(cells), name, rows, machine);
      await clear(folder, peers.children);
    }
  } finally {
    await clear(scratch);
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
