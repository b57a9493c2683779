// Puts rows into docs/benchmarks.md. The page is the only record of them, so the chart is drawn from its table.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { chartOf } from "./chart.mjs";
import { root } from "./processes.mjs";
import { fieldsOf, header } from "./table.mjs";

const page = join(root, "docs/benchmarks.md");
const chart = "![The ratios against the fastest peer, as bars](benchmarks.svg)";
const results = /(?<=<!-- results -->\n)[^]*(?=<!-- end of results -->)/;

// Replaces the rows of `cell`. Those of the other `cells` stay, in that order.
export function writeRows(cells, cell, rows, machine) {
  const text = readFileSync(page, "utf8");
  const old = text.match(results)[0].match(/^\| `.*/gm) ?? [];
  const all = cells.flatMap((name) => (name === cell ? rows : old.filter((row) => fieldsOf(row).Cell === name)));
  writeFileSync(
    page,
    text.replace(results, () => `${chart}\n\nOn ${machine}.\n\n${header}\n${all.join("\n")}\n\n`),
  );
  writeFileSync(join(root, "docs/benchmarks.svg"), chartOf(all.map(fieldsOf)));
}
