import assert from "node:assert/strict";
import { describe } from "node:test";
import { Connection, callBytes, callHead, exchange } from "../support/connection.mjs";
import { jsonCall, queryCall, request } from "../support/http.mjs";
import { MIB, createQueue, range } from "../support/queue.mjs";
import { Random } from "../support/random.mjs";
import { serverTest } from "../support/server.mjs";

const listQueues = (server, body) => jsonCall(server.url, "AmazonSQS.ListQueues", body);

async function assertServes(server) {
  const queue = await createQueue(server, "bystander");
  await queue.send("a");
  assert.equal((await queue.drain()).length, 1);
}

// Together, because one waits in real time.
describe("requests", { concurrency: 2 }, () => {
  serverTest("that stall get 408, while other clients are served", async (server) => {
    const beginnings = ["POST / HT", callHead("ListQueues", 100), `${callHead("ListQueues", 8 * MIB)}{`];
    const stalled = await Promise.all(range(90).map(() => Connection.open(server)));
    await Promise.all(stalled.map((connection, n) => connection.write(beginnings[n % 3])));
    await assertServes(server);
    for (const connection of stalled) {
      assert.equal((await connection.reply()).status, 408);
      await connection.closed;
    }
  });

  serverTest("that are not HTTP get 400", async (server) => {
    for (const bytes of [
      "hello\r\n\r\n",
      "GET / HTTP/1.1\r\nno colon\r\n\r\n",
      callHead("ListQueues", "-1"),
      callHead("ListQueues", "two"),
      `${callHead("ListQueues", 2, { "Content-Length": 3 })}{} `,
      `${callHead("ListQueues", 7, { "transfer-encoding": "chunked" })}2\r\n{}\r\n0\r\n\r\n`,
      `${callHead("ListQueues", undefined, { "transfer-encoding": "chunked" })}zz\r\n`,
    ]) {
      assert.equal((await exchange(server, bytes)).status, 400, bytes);
    }
    await assertServes(server);
  });

  serverTest("that are not a JSON object get 400", async (server) => {
    for (const body of [
      "{",
      "[]",
      '"a"',
      "null",
      "{}{}",
      '{"a":}',
      Buffer.from('{"QueueNamePrefix":"\xff"}', "latin1"),
    ]) {
      const reply = await listQueues(server, body);
      assert.equal(reply.status, 400, `${body}`);
      assert.ok(reply.json.__type && reply.json.message, reply.text);
    }
  });

  serverTest("may nest 32 deep and no deeper", async (server) => {
    const nested = (depth) => `{"Future":${"[".repeat(depth - 1)}0${"]".repeat(depth - 1)}}`;
    assert.equal((await listQueues(server, nested(32))).status, 200);
    for (const depth of [33, 1_000_000]) assert.equal((await listQueues(server, nested(depth))).status, 400);
    const deepForm = await queryCall(server.url, "GetQueueUrl", { [`QueueName${".a".repeat(200_000)}`]: "x" });
    assert.equal(deepForm.status, 400);
    await assertServes(server);
  });

  serverTest("may have a body of 8 MiB, and a larger one is refused before it is sent", async (server) => {
    assert.equal((await listQueues(server, "{}".padEnd(8 * MIB))).status, 200);
    for (const length of [8 * MIB + 1, 2 ** 53])
      assert.equal((await exchange(server, callHead("ListQueues", length))).status, 413);
    const chunk = `100000\r\n${" ".repeat(MIB)}\r\n`;
    const chunked = callHead("ListQueues", undefined, { "transfer-encoding": "chunked" }) + chunk.repeat(9);
    assert.equal((await exchange(server, chunked)).status, 413);
  });

  serverTest("may have a head of 64 KiB", async (server) => {
    const padded = (kib) =>
      callBytes("ListQueues", {}, Object.fromEntries(range(kib).map((n) => [`x-pad-${n}`, "a".repeat(1012)])));
    assert.equal((await exchange(server, padded(63))).status, 200);
    assert.equal((await exchange(server, padded(65))).status, 431);
  });

  serverTest("with a huge list index or a great many fields are refused", async (server) => {
    const queue = await createQueue(server);
    const huge = await queryCall(queue.url, "SendMessageBatch", {
      "SendMessageBatchRequestEntry.4000000000.MessageBody": "a",
    });
    const many = Object.fromEntries(range(100_000).map((n) => [`DeleteMessageBatchRequestEntry.${n + 1}.Id`, `${n}`]));
    assert.deepEqual([huge.status, (await queryCall(queue.url, "DeleteMessageBatch", many)).status], [400, 400]);
    await assertServes(server);
  });

  serverTest("for unknown paths and methods change nothing", async (server) => {
    const queue = await createQueue(server);
    assert.equal((await request(`${server.url}/favicon.ico`)).status, 404);
    for (const method of ["HEAD", "PUT", "DELETE"]) {
      assert.ok(
        [400, 404, 405].includes((await request(`${queue.url}?Action=DeleteQueue`, { method })).status),
        method,
      );
    }
    await queue.assertDepth({});
  });

  serverTest("may be pipelined, split anywhere, chunked, or wait for 100 Continue", async (server) => {
    const queue = await createQueue(server);
    const input = (MessageBody) => JSON.stringify({ QueueUrl: "jobs", MessageBody });
    const send = (body) => callBytes("SendMessage", { QueueUrl: "jobs", MessageBody: body });
    const connection = await Connection.open(server);
    const expectStatus = async (status) => assert.equal((await connection.reply()).status, status);

    await connection.write(send("a") + callBytes("GetQueueUrl") + send("b"));
    for (const status of [200, 400, 200]) await expectStatus(status);
    for (const character of send("c")) await connection.write(character);
    await expectStatus(200);
    const chunks = [...input("d")].map((character) => `1\r\n${character}\r\n`).join("");
    await connection.write(
      `${callHead("SendMessage", undefined, { "transfer-encoding": "chunked" })}${chunks}0\r\n\r\n`,
    );
    await expectStatus(200);
    await connection.write(callHead("SendMessage", input("e").length, { expect: "100-continue", connection: "close" }));
    await expectStatus(100);
    await connection.write(input("e"));
    await expectStatus(200);
    await connection.closed;
    assert.deepEqual(await queue.receiveBodies(), ["a", "b", "c", "d", "e"]);
  });

  serverTest("that are cut short store nothing", async (server) => {
    const queue = await createQueue(server);
    const connection = await Connection.open(server);
    const form = { "content-type": "application/x-www-form-urlencoded", "x-amz-target": undefined };
    await connection.write(`${callHead("", 100, form)}Action=SendMessage&QueueUrl=jobs&MessageBody=half`);
    await connection.close();
    await queue.assertNothingToReceive({ WaitTimeSeconds: 1 });
  });

  serverTest("with randomly damaged bodies never cause a server error", async (server) => {
    const random = new Random("damage");
    await createQueue(server, "jobs.fifo");
    const entry = { Id: "a", MessageBody: "é", MessageGroupId: "g", MessageDeduplicationId: "k", DelaySeconds: 0 };
    const json = JSON.stringify({
      QueueUrl: "jobs.fifo",
      Entries: [{ ...entry, MessageAttributes: { n: { DataType: "Number", StringValue: "1e5" } } }],
    });
    const fields = Object.entries(entry).map(([name, value]) => [`SendMessageBatchRequestEntry.1.${name}`, value]);
    const form = `Action=SendMessageBatch&QueueUrl=jobs.fifo&${new URLSearchParams(fields)}`;
    for (let round = 0; round < 600; round++) {
      const body = Buffer.from(round % 2 ? json : form);
      for (let n = random.between(1, 3); n > 0; n--) {
        body[random.between(0, body.length - 1)] = random.pick([...Buffer.from('\0"%&-.09=[\\{\xff', "latin1")]);
      }
      const reply = await (round % 2
        ? jsonCall(server.url, "AmazonSQS.SendMessageBatch", body)
        : request(server.url, {
            method: "POST",
            headers: { "content-type": "application/x-www-form-urlencoded" },
            body,
          }));
      assert.ok(reply.status < 500, `${body}: ${reply.text}`);
    }
    await assertServes(server);
  });
});
