// `cmake --install`, into a folder outside the checkout.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { parseHelp } from "../../../packaging/manuals/help.mjs";
import { runAwsCli } from "../support/clients.mjs";
import { request } from "../support/http.mjs";
import { Child, programPath, run, scratchFolder } from "../support/processes.mjs";
import { LISTENING } from "../support/server.mjs";
import { makeDeadLetter, outputOf, redriveDeadLetter } from "./main-job.mjs";

const prefix = path.join(scratchFolder(), "my prefix");
await outputOf(run("cmake", ["--install", path.resolve(programPath("nixie"), "../.."), "--prefix", prefix]));
const installed = (name, args) => run(`${prefix}/bin/${name}`, args, { cwd: "/" });
const flagsIn = (text) => new Set(text.match(/(?<=^ {2}(-\S+,)?)--[a-z-]+(?= )/gm));

test("the installed programs redrive a dead letter, and the server has its console", async (t) => {
  const server = new Child(`${prefix}/bin/nixie`, ["--listen", "127.0.0.1:0"], { cwd: "/" });
  t.after(() => server.signal("SIGKILL"));
  const url = (await server.waitForOutput(LISTENING))[2];
  const clients = {
    aws: (args) => runAwsCli(url, args),
    dlq: (args) => installed("dlq", [...args, "--endpoint-url", url]),
  };
  await makeDeadLetter(clients);
  await redriveDeadLetter(clients);
  assert.equal((await request(`${url}/console/`)).status, 200);
});

for (const [name, ...command] of [["nixie"], ["nixie", "restore"], ["dlq"], ["dlq", "replay"]]) {
  test(`the man page and the completions have every flag of ${[name, ...command].join(" ")}`, async () => {
    const flags = flagsIn(await outputOf(installed(name, [...command, "--help"])));
    assert.ok(flags.size > 3);
    flags.delete("--version");
    const read = (file) => readFileSync(`${prefix}/share/${file}`);
    const page = gunzipSync(read(`man/man1/${name}.1.gz`))
      .toString()
      .replaceAll("\\-", "-");
    for (const flag of flags) {
      assert.ok(page.includes(`\\fB${flag}\\fR`), flag);
      assert.ok(read(`zsh/vendor-completions/_${name}`).includes(`'${flag}[`), flag);
    }

    const script = `source "$1"; COMP_WORDS=($2 $3 --); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
                    _$2 $2 -- "\${COMP_WORDS[-2]}"; echo "\${COMPREPLY[@]}"`;
    const file = `${prefix}/share/bash-completion/completions/${name}`;
    const offered = await outputOf(run("bash", ["-c", script, "bash", file, name, ...command]));
    assert.deepEqual(new Set(offered.match(/--(?!version)\S+/g)), flags);
  });
}

test("the service's settings name only variables that the server reads", async () => {
  const flags = flagsIn(await outputOf(installed("nixie", ["--help"])));
  const settings = readFileSync(new URL("../../../packaging/systemd/nixie.env", import.meta.url), "utf8");
  for (const name of settings.match(/(?<=NIXIE_)\w+/g)) {
    assert.ok(flags.has(`--${name.toLowerCase().replaceAll("_", "-")}`), name);
  }
});

test("help that cannot be read stops the build, and gives no page with a gap", () => {
  const help = (rows) => `Does it.\nUsage: it [OPTIONS]\n\n${rows}\n`;
  const { flags } = parseHelp("it", help(`Options:\n  -w,--wide FILE\n${" ".repeat(36)}AWS region`));
  assert.deepEqual(flags, [{ names: ["-w", "--wide"], value: "FILE", help: "AWS region" }]);
  assert.throws(() => parseHelp("it", help("Options:\n  --unexplained")), /cannot read/);
  assert.throws(() => parseHelp("it", help("Options:\n  --one  One\n\nCluster:\n  --two  Two")), /unknown layout/);
});
