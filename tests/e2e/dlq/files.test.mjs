// Saved messages, and the flags of @cumulusds/dlq.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { runAwsCli } from "../support/clients.mjs";
import { arnOf, balance, FAST, jsonLines, numbered, range, startScene, text } from "./scene.mjs";

const RECORDS = [
  { MessageId: "a", Body: 'caf\u00e9 "}" \u{1f600}\r\n' },
  { MessageId: "b", Body: "two", MessageAttributes: { raw: { BinaryValue: "AP8=", DataType: "Binary" } } },
];
const compact = RECORDS.map((one) => JSON.stringify(one)).join("\n");
const withBytes = (BinaryValue) => compact.replace('"AP8="', JSON.stringify(BinaryValue));

test("every form of a file gives the same messages", async (t) => {
  const scene = await startScene(t);
  const forms = {
    compact,
    indented: RECORDS.map((one) => JSON.stringify(one, null, 2)).join("\n"),
    array: JSON.stringify(RECORDS),
    indentedArray: JSON.stringify(RECORDS, null, "\t"),
    reply: JSON.stringify({ $metadata: {}, Messages: RECORDS }, null, 4),
    replies: RECORDS.map((one) => JSON.stringify({ Messages: [one] })).join(""),
    windows: `\ufeff\r\n${compact.replace("\n", "\r\n\r\n")}\r\n`,
    utf16: Buffer.from(`\ufeff${compact}`, "utf16le"),
    buffer: withBytes(Buffer.from([0, 255])),
    typedArray: withBytes(new Uint8Array([0, 255])),
  };
  for (const [name, form] of Object.entries(forms)) {
    for (const [file, input] of [[scene.write(name, form)], ["-", form]]) {
      const shown = jsonLines((await scene.dlq(["show", "--from-file", file], { input })).stdout);
      const parts = ({ MessageId, Body, MessageAttributes }) => [MessageId, Body, MessageAttributes];
      assert.deepEqual(shown.map(parts), RECORDS.map(parts), name);
    }
  }
  assert.deepEqual(scene.proxy.calls(), []);
});

test("a bad record is reported with its line before anything is sent", async (t) => {
  const scene = await startScene(t);
  await scene.incident([]);
  const bad = {
    '{"Body": 5}': /"Body" that is a string/,
    '{"Body": ""}': /body is empty/,
    '{"Body": "\\u0000"}': /characters that SQS does not allow/,
    '{"Body": "x",}': /not valid JSON/,
    '{"Body": "cut': /does not end/,
    "plain text": /expected a message/,
    '{"Body": "x", "MessageAttributes": {"a": {"DataType": "Binary", "BinaryValue": "!"}}}': /base64/,
    '{"Body": "x", "MessageAttributes": {"AWS.a": {"DataType": "String", "StringValue": "v"}}}': /reserved/,
    [JSON.stringify({ Body: "x".repeat(1024 * 1024 + 1) })]: /larger than/,
    [`{"Body": "x", "deep": ${"[".repeat(5000)}${"]".repeat(5000)}}`]: /nested/,
  };
  for (const [record, reason] of Object.entries(bad)) {
    const { stderr } = await scene.dlq(["redrive", "orders", "-i", scene.write("f", `${compact}\n\n${record}\n`)], {
      code: 2,
    });
    assert.match(stderr, /f, line 4: /);
    assert.match(stderr, reason);
  }
  const input = JSON.stringify({ Messages: [{ Body: "x" }, { body: "y" }] }, null, 2);
  assert.match(
    (await scene.dlq(["restore", "orders-dlq", "-i", "-"], { input, code: 2 })).stderr,
    /standard input, line 6: /,
  );
  assert.deepEqual(scene.proxy.calls("SendMessageBatch"), []);
});

test("drain, edit with a text tool and redrive keep attributes, groups and the trace header", async (t) => {
  const scene = await startScene(t);
  const MessageAttributes = {
    count: { DataType: "Number.int", StringValue: "7" },
    raw: { DataType: "Binary.gzip", BinaryValue: Buffer.from([0, 200]) },
  };
  const MessageSystemAttributes = { AWSTraceHeader: text("Root=1-5759e988-bd862e3fe1be46a994272793") };
  await scene.queues("orders-dlq", "orders");
  await scene.kill("orders", [
    { MessageBody: "bad", MessageGroupId: "tenant", MessageAttributes, MessageSystemAttributes },
  ]);
  const [before] = await scene.peek("orders-dlq");
  scene.write("f", (await scene.dlq(["drain", "orders", "--space", "2"])).stdout.replace('"bad"', '"good"'));
  await scene.dlq(["redrive", "orders-dlq", "--from-file", "f"]);
  await scene.dlq(["restore", "orders", "--from-file", "f"]);
  for (const queue of ["orders", "orders-dlq"]) {
    const parts = ({ MessageAttributes, Attributes }) => [
      MessageAttributes,
      Attributes.MessageGroupId,
      Attributes.AWSTraceHeader,
    ];
    assert.deepEqual(
      (await scene.peek(queue)).map((one) => [one.Body, ...parts(one)]),
      [["good", ...parts(before)]],
    );
  }
});

test("the output of aws sqs receive-message is taken as it is", async (t) => {
  const scene = await startScene(t);
  await scene.incident(numbered(3));
  const queue = ["--queue-url", `${scene.server.url}/000000000000/orders-dlq`];
  const { stdout } = await runAwsCli(scene.server.url, [
    "sqs",
    "receive-message",
    ...queue,
    "--max-number-of-messages",
    "10",
  ]);
  await scene.dlq(["redrive", "--from-file", "-", "--to", "orders", ...FAST], { input: stdout });
  assert.deepEqual(await scene.numbers("orders"), range(3));
});

test("a file cannot send to a queue that does not use the named DLQ", async (t) => {
  const scene = await startScene(t);
  await scene.incident([]);
  await scene.queue("production");
  const input = JSON.stringify({ Body: "x", Attributes: { DeadLetterQueueSourceArn: arnOf("production") } });
  assert.match(
    (await scene.dlq(["redrive", "orders-dlq", "-i", "-"], { input, code: 3 })).stderr,
    /does not use orders-dlq/,
  );
  assert.deepEqual(await scene.peek("production"), []);
});

for (const nixie of [false, true]) {
  test(`with no subcommand, the flags of @cumulusds/dlq work ${nixie ? "on Nixie" : "on plain SQS"}`, async (t) => {
    const scene = await startScene(t, { nixie });
    await scene.incident(numbered(6));
    await scene.queue("billing", "orders-dlq");
    await scene.kill("billing", numbered(2));
    const queue = ["-r", "us-east-1", "-q", `${scene.server.url}/000000000000/orders`];

    const shown = jsonLines((await scene.dlq([...queue, "--invertedMatch", '"n":5'])).stdout);
    assert.deepEqual(shown.map((one) => one.skipped).sort(), [false, false, false, false, false, true]);
    assert.deepEqual(Object.keys(shown[0]).slice(0, 4), ["MessageId", "ReceiptHandle", "MD5OfBody", "Body"]);
    assert.match((await scene.dlq([...queue, "-S", "3", "--limit", "1"])).stdout, /^{\n {3}"MessageId": /);

    await scene.dlq([...queue, "-R", "--dry-run"]);
    assert.deepEqual(await scene.peek("orders"), []);
    const run = await scene.dlq([...queue, "-d", "-R", "-w", "500", "-t", "60", "-v", '"n":5', "-l", "logs/new/m-"]);
    const sent = jsonLines(run.stdout).filter((one) => !one.skipped);
    const home = await scene.peek("orders");
    assert.deepEqual(await scene.numbers("orders"), range(5));
    for (const { MessageId, Body } of sent) {
      assert.equal(
        scene.read(`logs/new/m-${MessageId}.log`),
        `Redrive\n${home.find((one) => one.Body === Body).MessageId}`,
      );
    }

    const drained = await scene.dlq(["--queue", "orders", "--drain"]);
    assert.equal(balance(drained).drained, 1);
    assert.equal((await scene.peek("orders-dlq")).length, 2, "billing's stay");
    await scene.dlq([...queue, "--fromFile", scene.write("f", drained.stdout), "--redrive"]);
    assert.deepEqual(await scene.numbers("orders"), range(6));
  });
}

test("the time limit ends a run as incomplete, with nothing left hidden", async (t) => {
  const scene = await startScene(t);
  await scene.incident(numbered(50));
  const run = await scene.dlq(["-q", "orders", "-R", "-w", "1", "-t", "0.5"], { code: 3 });
  assert.deepEqual(await scene.depth("orders-dlq"), { visible: 50 - balance(run).redriven, hidden: 0 });
});

test("an id from a file cannot put a log in another folder", async (t) => {
  const scene = await startScene(t);
  await scene.incident([]);
  await scene.dlq(["redrive", "orders", "-i", "-", "--log", "logs/"], { input: '{"MessageId":"../out","Body":"x"}' });
  assert.deepEqual(readdirSync(`${scene.home}/logs`), ["..%2Fout.log"]);
});
