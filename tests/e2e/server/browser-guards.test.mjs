// Every host in this file is only text in a header: all requests go to the test server.
import assert from "node:assert/strict";
import { jsonCall, queryCall, request } from "../support/http.mjs";
import { createQueue } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";

const statusWith = async (server, headers) =>
  (await jsonCall(server.url, "AmazonSQS.ListQueues", {}, { headers })).status;

serverTest("a web page of another site cannot drive the server", async (server) => {
  const queue = await createQueue(server);
  await queue.send("a");
  for (const headers of [
    { origin: "https://page.invalid" },
    { origin: "null" },
    { origin: "http://127.0.0.1:1" },
    { "sec-fetch-site": "cross-site" },
    { "sec-fetch-site": "same-site" },
  ]) {
    for (const reply of [
      await queryCall(queue.url, "PurgeQueue", {}, { headers }),
      await request(`${queue.url}?Action=PurgeQueue`, { headers }),
      await jsonCall(server.url, "Nixie.ListMessages", { QueueUrl: "jobs" }, { headers }),
      await request(`${server.url}/_nixie/reset`, { method: "POST", headers }),
      await request(server.url, {
        method: "OPTIONS",
        headers: { ...headers, "access-control-request-method": "POST" },
      }),
    ]) {
      assert.deepEqual(
        [reply.status, reply.headers["access-control-allow-origin"]],
        [403, undefined],
        JSON.stringify(headers),
      );
    }
  }
  await queue.assertDepth({ visible: 1 });
});

serverTest("the server's own pages and the address bar can", async (server) => {
  assert.equal(await statusWith(server, { origin: server.url, "sec-fetch-site": "same-origin" }), 200);
  assert.equal(await statusWith(server, { "sec-fetch-site": "none" }), 200);
});

serverTest("addresses and localhost names are accepted as Host", async (server) => {
  for (const host of [
    "localhost",
    "LOCALHOST:4566",
    "sqs.localhost:4566",
    "localhost.localstack.cloud:4566",
    "sqs.eu-west-1.localhost.localstack.cloud:4566",
    "192.0.2.7:4566",
    "[::1]:4566",
  ]) {
    assert.equal(await statusWith(server, { host }), 200, host);
  }
});

serverTest(
  "other names are refused, with the flag that would allow them",
  { args: ["--allow-host", "one", "--allow-host", "two", "--public-url", "https://queues.invalid:8443"] },
  async (server) => {
    for (const host of ["one", "Two:80", "queues.invalid:8443"])
      assert.equal(await statusWith(server, { host }), 200, host);
    for (const host of [
      "page.invalid",
      "localhost.page.invalid",
      "notlocalhost",
      "127.0.0.1.page.invalid",
      "xone",
      "x.queues.invalid",
    ]) {
      const reply = await jsonCall(
        server.url,
        "AmazonSQS.ListQueues",
        {},
        { headers: { host, origin: `http://${host}` } },
      );
      assert.equal(reply.status, 403, host);
      assert.match(reply.text, /--allow-host/);
    }
  },
);
