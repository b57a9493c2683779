// /_nixie/reset and /_nixie/clock.
import assert from "node:assert/strict";
import { sqsClient } from "../support/clients.mjs";
import { parkPoll } from "../support/connection.mjs";
import { request } from "../support/http.mjs";
import { DAY, createPair, createQueue, numbered } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";

const control = (server, name, body, method = "POST") => request(`${server.url}/_nixie/${name}`, { method, body });

serverTest(
  "a reset forgets every region's queues, tasks and recently deleted names",
  { args: ["--strict"] },
  async (server) => {
    const ireland = { sqs: sqsClient(server.url, { region: "eu-west-1" }) };
    await createQueue(ireland);
    await (await createQueue(server, "deleted")).call("deleteQueue");
    await (await createPair(server, { dead: numbered(20) })).dlq.startMove({ MaxNumberOfMessagesPerSecond: 1 });

    assert.equal((await control(server, "reset")).status, 200);
    for (const { sqs } of [server, ireland]) assert.equal((await sqs.listQueues({})).QueueUrls, undefined);
    await createQueue(server, "deleted");
    const { source, dlq } = await createPair(server);
    await server.advance(100);
    assert.deepEqual(await dlq.moveTasks(), []);
    for (const queue of [source, dlq]) await queue.assertDepth({});
  },
);

serverTest("the clock takes a number of seconds forward, by POST, and nothing else", async (server) => {
  const queue = await createQueue(server);
  await queue.send("a", { DelaySeconds: 100 });
  const values = ["-1", '"soon"', "1e300", "null"];
  for (const body of ["", "{}", '{"seconds":200}', ...values.map((value) => `{"advance_seconds":${value}}`)]) {
    assert.equal((await control(server, "clock", body)).status, 400, body);
  }
  assert.notEqual((await control(server, "reset", undefined, "GET")).status, 200);
  await queue.assertDepth({ delayed: 1 });
  assert.equal((await control(server, "clock", '{"advance_seconds":100}')).status, 200);
  await queue.assertDepth({ visible: 1 });
});

serverTest("a durable server has neither, and says why", { durable: true }, async (server) => {
  const queue = await createQueue(server);
  await queue.send("a", { DelaySeconds: 100 });
  for (const reply of [await control(server, "reset"), await control(server, "clock", '{"advance_seconds":200}')]) {
    assert.ok([403, 404].includes(reply.status));
    assert.match(reply.text, /--ephemeral/);
  }
  await queue.assertDepth({ delayed: 1 });
});

serverTest("the clock ends long polls, replies after what fell due, and is put back by a reset", async (server) => {
  const { source, dlq } = await createPair(server, { dead: numbered(500) });
  const poll = await parkPoll(source);
  await server.advance(21);
  assert.deepEqual(await poll.messages(), []);

  await dlq.tag({ "nixie:replay": "base=1d cap=1d attempts=1" });
  await server.advance(DAY);
  await source.assertDepth({ visible: 500 });

  await control(server, "reset");
  const { CreatedTimestamp } = await (await createQueue(server)).attributes();
  assert.ok(Math.abs(CreatedTimestamp - Date.now() / 1000) < 60);
});
