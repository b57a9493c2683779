// Reads a program's commands and flags from its --help, so that nothing made from them can go stale.
import { execFileSync } from "node:child_process";
import path from "node:path";

/**
 * @typedef {{names: string[], value: string, help: string}} Flag `value` is empty for a switch.
 * @typedef {{name: string, summary: string, usage: string, operands: {name: string, help: string}[], flags: Flag[],
 *            examples: string[], notes: string[]}} Command
 * @typedef {Command & {version: string, commands: Command[]}} Program
 */

const FLAG = /^ {2}(-\S+)(?: ([A-Z][A-Z:_]*)(?=\s))?(?: \(Env:\w+\))?\s+(\S.*)$/;
const OPERAND = /^ {2}([A-Z]+)(?: [A-Z]+)*\s+(\S.*)$/;

/** @type {(pattern: RegExp, row: string) => string[]} */
function cells(pattern, row) {
  const match = pattern.exec(row);
  if (!match) throw new Error(`cannot read this row of --help: ${row}`);
  return match.slice(1);
}

/** @type {(name: string, text: string) => Command} */
export function parseHelp(name, text) {
  // A row whose first column is too wide goes on in the next line.
  const [summary, usage, ...lines] = text.replace(/\n {20,}/g, "  ").split("\n");
  /** @type {Record<string, string[]>} */
  const sections = { "Options:": [], "Positionals:": [], "Subcommands:": [], "Examples:": [] };
  const notes = [];
  let rows;
  for (const line of lines.filter((line) => line.trim())) {
    if (!line.startsWith(" ")) rows = sections[line];
    if (!rows) notes.push(line);
    else if (line.startsWith(" ")) rows.push(line);
  }
  if (sections["Options:"].length === 0 || notes.some((line) => line.startsWith(" "))) {
    throw new Error(`the --help of ${name} has an unknown layout:\n${text}`);
  }
  return {
    name,
    summary,
    usage: cells(/^Usage: (.*)$/, usage)[0],
    operands: sections["Positionals:"].map((row) => cells(OPERAND, row)).map(([name, help]) => ({ name, help })),
    flags: sections["Options:"]
      .map((row) => cells(FLAG, row))
      .map(([names, value = "", help]) => ({ names: names.split(","), value, help })),
    examples: sections["Examples:"].map((row) => row.trim()),
    notes,
  };
}

/** @type {(file: string, ...args: string[]) => string} */
export function outputOf(file, ...args) {
  return execFileSync(file, args, { encoding: "utf8", env: {} });
}

/** @type {(file: string) => Program} */
export function describeProgram(file) {
  const name = path.basename(file);
  const text = outputOf(file, "--help");
  // dlq lists its commands, and nixie refers to them.
  const listed = /^Subcommands:\n((?: .*\n)*)/m.exec(text)?.[1].match(/(?<=^ {2})\w\S*/gm);
  const commands = listed ?? text.match(new RegExp(`(?<=${name} )\\S+(?= --help)`, "g")) ?? [];
  return {
    ...parseHelp(name, text),
    version: outputOf(file, "--version").trim(),
    commands: commands.map((command) => parseHelp(command, outputOf(file, command, "--help"))),
  };
}
