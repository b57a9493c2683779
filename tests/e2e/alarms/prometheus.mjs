import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { request } from "../support/http.mjs";
import { run } from "../support/processes.mjs";

export const fromRoot = (path) => fileURLToPath(new URL(`../../../${path}`, import.meta.url));

/** Runs promtool, which `./dev test` unpacks into the build folder, and asserts that it succeeds. */
export async function promtool(args, input) {
  const env = { PATH: `${process.env.PATH}:${fromRoot("build/prometheus/usr/bin")}` };
  const { code, stdout, stderr } = await run("promtool", args, { input, env });
  assert.equal(code, 0, stdout + stderr);
}

/** The values of a page that promtool accepts, by name and labels. */
export async function scrape(server) {
  const { status, headers, text } = await request(`${server.url}/metrics`);
  assert.equal(status, 200);
  assert.match(headers["content-type"], /^text\/plain; version=0\.0\.4/);
  await promtool(["check", "metrics"], text);
  const samples = [...text.matchAll(/^([^#].*) (\S+)$/gm)].map(([, series, value]) => [series, Number(value)]);
  const values = new Map(samples);
  assert.equal(values.size, samples.length, "a series appears twice");
  return values;
}
