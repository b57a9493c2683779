// Usage: node write.mjs PROGRAM FOLDER DATE
// Writes the program's man page and completions into FOLDER, laid out as under /usr/share.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { bashCompletion, fishCompletion, zshCompletion } from "./completions.mjs";
import { describeProgram, outputOf } from "./help.mjs";
import { manPage } from "./man-page.mjs";

const [file, folder, date] = process.argv.slice(2);
const program = describeProgram(file);
const { name } = program;
const ending = readFileSync(new URL(`${name}.roff`, import.meta.url), "utf8");

// dlq prints scripts of its own. Its script for zsh is for sourcing, and cannot be loaded from the function path.
const hasOwn = program.commands.some((command) => command.name === "completion");

const files = {
  [`man/man1/${name}.1.gz`]: gzipSync(manPage(program, date, ending), { level: 9 }),
  [`bash-completion/completions/${name}`]: hasOwn ? outputOf(file, "completion", "bash") : bashCompletion(program),
  [`fish/vendor_completions.d/${name}.fish`]: hasOwn ? outputOf(file, "completion", "fish") : fishCompletion(program),
  [`zsh/vendor-completions/_${name}`]: zshCompletion(program),
};
for (const [relative, content] of Object.entries(files)) {
  mkdirSync(path.join(folder, path.dirname(relative)), { recursive: true });
  writeFileSync(path.join(folder, relative), content);
}
