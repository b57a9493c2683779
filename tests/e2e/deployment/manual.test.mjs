import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { programPath, run } from "../support/processes.mjs";

const ROOT = new URL("../../../", import.meta.url);
const DOCS = readdirSync(new URL("docs", ROOT)).filter((name) => name.endsWith(".md"));
const PAGES = ["README.md", "CONTRIBUTING.md", "examples/README.md", ...DOCS.map((name) => `docs/${name}`)];

const proseOf = (url) => readFileSync(url, "utf8").replace(/^```.*?^```/gms, "");
const anchorOf = (heading) =>
  `#${heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-")}`;

test("every link in the manual leads to a file and a heading", () => {
  const broken = [];
  for (const page of PAGES) {
    const from = new URL(page, ROOT);
    for (const [, link] of proseOf(from).matchAll(/\]\((?!https?:)([^)]+)\)/g)) {
      const to = new URL(link, from);
      const anchors = () =>
        proseOf(to)
          .match(/(?<=^#+ ).*/gm)
          .map(anchorOf);
      if (!existsSync(to) || (to.hash && !anchors().includes(to.hash))) broken.push(`${page}: ${link}`);
    }
  }
  assert.deepEqual(broken, []);
});

for (const [page, ...command] of [
  ["server.md", "nixie"],
  ["dlq-reference.md", "dlq", "redrive"],
  ["dlq-reference.md", "dlq", "replay"],
  ["dlq-reference.md", "dlq", "setup"],
]) {
  test(`${page} has every flag of ${command.join(" ")}`, async () => {
    const { stdout } = await run(programPath(command[0]), [...command.slice(1), "--help"]);
    const flags = stdout.match(/(?<=^ {2}(-\S+,)?)--(?!help)[a-z-]+(?= )/gm);
    const text = proseOf(new URL(`docs/${page}`, ROOT));
    assert.deepEqual(
      flags.filter((flag) => !text.includes(`\`${flag}`)),
      [],
    );
  });
}
