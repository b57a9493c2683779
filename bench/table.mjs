// Figures as rows of a Markdown table.
import { peerColumns } from "./peers.mjs";

const columns = ["Cell", "Figure", "Nixie", ...peerColumns, "Ratio", "Target", "Met"];
const line = (fields) => `| ${fields.join(" | ")} |`;

export const header = `${line(columns)}\n|${"---|".repeat(columns.length)}`;

export const format = (number) => number.toLocaleString("en-US", { maximumSignificantDigits: 3 });

// A figure has a `name`, a `value` and a `unit`, and may have:
//   peers             each peer's value, or why it has none
//   ratio             how many times better it is than the best of those, or than what `than` names
//   times             the least ratio that meets the target
//   atLeast, atMost   the same for the value
//   busy              the share of its core that the generator took
export function rowOf(cell, figure, judged) {
  const { name, value, unit, peers = {}, ratio, than, times, atLeast, atMost, busy } = figure;
  const targets = [
    atLeast !== undefined && [`≥ ${format(atLeast)}`, value >= atLeast],
    atMost !== undefined && [`≤ ${format(atMost)}`, value <= atMost],
    times !== undefined && ratio !== undefined && [`≥ ${format(times)}×`, ratio >= times],
  ].filter(Boolean);
  const verdict = targets.every(([, met]) => met) ? "yes" : "**no**";
  return line([
    `\`${cell}\``,
    name,
    `${format(value)} ${unit}${busy > 0.9 ? " †" : ""}`,
    ...peerColumns.map((peer) => (typeof peers[peer] === "number" ? format(peers[peer]) : (peers[peer] ?? ""))),
    ratio === undefined ? "" : `${format(ratio)}×${than ? ` ${than}` : ""}`,
    targets.map(([text]) => text).join(", "),
    judged && targets.length > 0 ? verdict : "",
  ]);
}

export const failedRow = (cell) => line([`\`${cell}\``, "", "failed", ...peerColumns.map(() => ""), "", "", "**no**"]);

export function fieldsOf(row) {
  const fields = row.split("|").slice(1, -1);
  return Object.fromEntries(columns.map((column, index) => [column, fields[index].trim().replaceAll("`", "")]));
}
