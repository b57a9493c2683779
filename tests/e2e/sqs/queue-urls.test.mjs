// Every host in this file is only text in a header or a parameter: all requests go to the test server.
import assert from "node:assert/strict";
import { sqsClient } from "../support/clients.mjs";
import { assertErrorReply } from "../support/errors.mjs";
import { jsonCall, queryCall } from "../support/http.mjs";
import { ACCOUNT } from "../support/processes.mjs";
import { createQueue } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";

const send = (server, QueueUrl) => jsonCall(server.url, "AmazonSQS.SendMessage", { QueueUrl, MessageBody: "a" });

async function urlThrough(server, action, headers) {
  const { json } = await jsonCall(
    server.url,
    `AmazonSQS.${action}`,
    action === "ListQueues" ? {} : { QueueName: "jobs" },
    { headers },
  );
  return json.QueueUrl ?? json.QueueUrls[0];
}

serverTest("a queue is found by any shape of URL, whatever its host, or by its bare name", async (server) => {
  const queue = await createQueue(server);
  const paths = [`/${ACCOUNT}/jobs`, `/${ACCOUNT}/jobs/`, "/queue/jobs", `/queue/us-east-1/${ACCOUNT}/jobs`];
  for (const url of ["jobs", ...paths.map((path) => `https://elsewhere.invalid:9324${path}`)]) {
    assert.equal((await send(server, url)).status, 200, url);
  }
  for (const path of paths)
    assert.equal((await queryCall(server.url + path, "SendMessage", { MessageBody: "a" })).status, 200, path);
  await queue.assertDepth({ visible: 9 });
});

serverTest("a region in the URL chooses the queue", async (server) => {
  const here = await createQueue(server);
  const url = `${server.url}/queue/eu-west-1/${ACCOUNT}/jobs`;
  assertErrorReply(await send(server, url), "QueueDoesNotExist", /us-east-1/);
  const there = await createQueue({ sqs: sqsClient(server.url, { region: "eu-west-1" }) });
  assert.equal((await send(server, url)).status, 200);
  await there.assertDepth({ visible: 1 });
  await here.assertDepth({});
});

serverTest(
  "a URL is made for each request, from the host that it came through",
  { args: ["--allow-host", "broker"] },
  async (server) => {
    for (const [action, host] of [
      ["CreateQueue", "broker:7001"],
      ["GetQueueUrl", "127.0.0.1:7002"],
      ["ListQueues", "[::1]:7003"],
    ]) {
      assert.equal(await urlThrough(server, action, { host }), `http://${host}/${ACCOUNT}/jobs`);
    }
  },
);

serverTest(
  "behind a TLS proxy, URLs start with --public-url",
  { args: ["--public-url", "https://queues.invalid/"] },
  async (server) => {
    for (const action of ["CreateQueue", "GetQueueUrl", "ListQueues"]) {
      assert.equal(
        await urlThrough(server, action, { host: "queues.invalid" }),
        `https://queues.invalid/${ACCOUNT}/jobs`,
      );
    }
  },
);

serverTest("a proxy that sends X-Forwarded-Proto gets https URLs", async (server) => {
  const headers = { host: "localhost:8443", "x-forwarded-proto": "https" };
  assert.equal(await urlThrough(server, "CreateQueue", headers), `https://localhost:8443/${ACCOUNT}/jobs`);
});
