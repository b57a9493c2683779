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

async function readPage(url) {
  const { status, headers, text } = await request(`${url}/metrics`);
  assert.equal(status, 200);
  assert.match(headers["content-type"], /^text\/plain; version=0\.0\.4/);
  await promtool(["check", "metrics"], text);
  const samples = [...text.matchAll(/^([^#].*) (\S+)$/gm)].map(([, series, value]) => [series, Number(value)]);
  assert.equal(new Map(samples).size, samples.length, "a series appears twice");
  return samples;
}

/** The values of a page that promtool accepts, by name and labels. Those of a cluster's nodes are added up. */
export async function scrape(server) {
  const values = new Map();
  for (const [series, value] of (await Promise.all(server.urls.map(readPage))).flat()) {
    values.set(series, (values.get(series) ?? 0) + value);
  }
  return values;
}
