import assert from "node:assert/strict";
import { request } from "../support/http.mjs";
import { createQueue } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";
import { consoleTest } from "./tab.mjs";

serverTest("the console's files are served, also to a link from another site, and nothing else is", async (server) => {
  const get = (path, headers) => request(server.url + path, { method: "GET", headers });
  const browser = { accept: "text/html", "sec-fetch-site": "cross-site" };
  for (const path of ["/", "/console"]) {
    const { status, headers } = await get(path, browser);
    assert.deepEqual([status, new URL(headers.location, server.url + path).pathname], [302, "/console/"]);
  }
  const page = await get("/console/", browser);
  assert.match(page.headers["content-security-policy"], /^default-src 'none'; .*frame-ancestors 'none'/);
  assert.doesNotMatch(page.headers["content-security-policy"], /unsafe|\*|data:|https?:/);
  assert.equal((await get("/console/", { "if-none-match": page.headers.etag })).status, 304);
  assert.equal((await get("/console/main.js", { "if-none-match": page.headers.etag })).status, 200);
  assert.match((await get("/console/licenses.txt")).text, /SIL OPEN FONT LICENSE.*Jason Miller/s);
  assert.equal((await get("/console/main.tsx")).status, 404);

  assert.equal((await get("/?Action=ListQueues", browser)).status, 403);
  await createQueue(server);
  assert.match((await get("/?Action=ListQueues", { accept: "text/html" })).text, /<QueueUrl>/);
});

consoleTest("the browser refuses markup from text, inline scripts and other addresses", async ({ page }, server) => {
  // A tab of its own, because here the policy is meant to be broken.
  const other = await page.context().browser().newPage();
  await other.goto(`${server.url}/console/`);
  await assert.rejects(
    other.evaluate(() => (document.body.innerHTML = "<b>text</b>")),
    /TrustedHTML/,
  );
  await assert.rejects(other.addScriptTag({ content: "window.ran = true" }), /TrustedScript|Content Security Policy/);
  const blocked = await other.evaluate((url) => {
    fetch(url).catch(() => {});
    return new Promise((resolve) => {
      addEventListener(
        "securitypolicyviolation",
        (event) => event.blockedURI === url && resolve(event.violatedDirective),
      );
    });
  }, `http://localhost:${server.port}/health`);
  assert.equal(blocked, "connect-src");
});
