import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { SQS_CLIENTS } from "../support/clients.mjs";
import { invalid } from "../support/errors.mjs";
import { Queue, binary, createQueue, numbered, range, text } from "../support/queue.mjs";
import { Random } from "../support/random.mjs";
import { sqsTest } from "../support/server.mjs";

const number = (value) => ({ DataType: "Number", StringValue: value });
const sendWith = (queue, MessageAttributes) => queue.send("a", { MessageAttributes });

// AWS's documented scheme.
function digestOf(attributes) {
  const hash = createHash("md5");
  const addSized = (value) => {
    const length = Buffer.alloc(4);
    length.writeUInt32BE(Buffer.byteLength(value));
    hash.update(length).update(value);
  };
  for (const name of Object.keys(attributes).sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)))) {
    const { DataType, StringValue, BinaryValue } = attributes[name];
    addSized(name);
    addSized(DataType);
    hash.update(Uint8Array.of(BinaryValue ? 2 : 1));
    addSized(BinaryValue ?? StringValue);
  }
  return hash.digest("hex");
}

sqsTest("attribute digests match those recorded from AWS", async (server) => {
  const queue = await createQueue(server);
  for (const [attributes, digest] of [
    [{ Foo: text("Bar") }, "ae7155c6026991b6d54b11589678bf9c"],
    [{ Hello: text("There"), General: text("Kenobi") }, "fca026605781cb4126a1e9044df24232"],
    [{ attr1: number("99.12") }, "d302007e9aa062660afc85fd0a482472"],
  ]) {
    assert.equal(digestOf(attributes), digest);
    assert.equal((await sendWith(queue, attributes)).MD5OfMessageAttributes, digest);
    assert.equal((await queue.receiveOne()).MD5OfMessageAttributes, digest);
  }
});

sqsTest("random messages cross from one protocol to the other unchanged", async (server) => {
  const random = new Random(server.protocol);
  const word = (alphabet) =>
    range(random.between(1, 12))
      .map(() => random.pick([...alphabet]))
      .join("");
  // The SDK's XML parser drops text that is only white space.
  const prose = () => [0, 1].map(() => word("ab \t\r\n<>&\"'\\%+=;é€😀")).join("-");
  const value = () =>
    random.pick([
      text(prose()),
      { DataType: `String.${word("abc")}`, StringValue: prose() },
      { DataType: "Number.int", StringValue: word("123456789") },
      binary(...range(random.between(1, 40)).map(() => random.between(0, 255))),
    ]);
  const queue = await createQueue(server, "jobs", { VisibilityTimeout: 3600 });
  const other = { sqs: SQS_CLIENTS[server.protocol === "json" ? "query" : "json"](server.url) };
  for (let round = 0; round < 60; round++) {
    const body = prose();
    const attributes = Object.fromEntries(range(random.between(1, 10)).map(() => [word("abAB19_-øß"), value()]));
    const sent = await queue.send(body, { MessageAttributes: attributes });
    const message = await new Queue(other, queue.name, queue.url).receiveOne();
    assert.deepEqual([message.Body, message.MessageAttributes], [body, attributes]);
    assert.deepEqual(
      [sent.MD5OfMessageAttributes, message.MD5OfMessageAttributes],
      [digestOf(attributes), digestOf(attributes)],
    );
  }
});

sqsTest("a receive returns the attributes asked for, with a digest of just those", async (server) => {
  const queue = await createQueue(server, "jobs", { VisibilityTimeout: 0 });
  const all = { General: text("Kenobi"), Hello: text("There"), "Help.Me": text("Now") };
  await sendWith(queue, all);
  for (const [asked, names] of [
    [undefined, []],
    [["All"], Object.keys(all)],
    [["*"], Object.keys(all)],
    [[".*"], Object.keys(all)],
    [["Hel.*"], ["Hello", "Help.Me"]],
    [["Hello", "Hello", "Unknown", "AWS.illegal", "..x"], ["Hello"]],
    [["hello"], []],
  ]) {
    const message = await queue.receiveOne({ MessageAttributeNames: asked });
    const expected = names.length > 0 ? Object.fromEntries(names.map((name) => [name, all[name]])) : undefined;
    assert.deepEqual(
      [message.MessageAttributes, message.MD5OfMessageAttributes],
      [expected, expected && digestOf(expected)],
    );
  }
});

sqsTest("a message has at most ten attributes", async (server) => {
  const queue = await createQueue(server);
  const attributes = (count) => Object.fromEntries(numbered(count).map((name) => [name, text("v")]));
  await sendWith(queue, attributes(10));
  await invalid(sendWith(queue, attributes(11)));
});

sqsTest("attribute names follow AWS's rules", async (server) => {
  const queue = await createQueue(server);
  for (const name of ["a.b-c_1", "øßä", "awsome", "n".repeat(256)]) await sendWith(queue, { [name]: text("v") });
  for (const name of [".a", "a.", "a..b", "aws.a", "AWS.a", "aMaZoN.a", "a b", "a!", "a§", "n".repeat(257)]) {
    await invalid(sendWith(queue, { [name]: text("v") }));
  }
});

sqsTest("an attribute has a known type and a value of that type", async (server) => {
  const queue = await createQueue(server);
  const typed = (DataType) => ({ note: { DataType, StringValue: "1" } });
  await sendWith(queue, typed(`String.${"t".repeat(249)}`));
  for (const type of ["Text", "string", "Stringy", "Binary", `String.${"t".repeat(250)}`])
    await invalid(sendWith(queue, typed(type)));
  for (const value of [text(""), { DataType: "String" }]) {
    await invalid(
      sendWith(queue, { note: value }),
      "Message (user) attribute 'note' must contain a non-empty value of type 'String'.",
    );
  }
  await invalid(sendWith(queue, { note: binary() }));
  await queue.assertDepth({ visible: 1 });
});

sqsTest("numbers have up to 38 digits and lie between 1e-128 and 1e126", async (server) => {
  const queue = await createQueue(server);
  for (const value of ["0", "-1.5", "9".repeat(38), "1e126", "1e-128"]) await sendWith(queue, { n: number(value) });
  for (const value of ["ten", "1.2.3", "NaN", "9".repeat(39), "1e127", "1e-129"])
    await invalid(sendWith(queue, { n: number(value) }));
});

sqsTest("surplus zeroes are trimmed from a number, and both digests still verify", async (server) => {
  const queue = await createQueue(server);
  const attributes = { a: number("007.50"), b: number("100") };
  assert.equal((await sendWith(queue, attributes)).MD5OfMessageAttributes, digestOf(attributes));
  const message = await queue.receiveOne();
  assert.deepEqual(message.MessageAttributes, { a: number("7.5"), b: number("100") });
  assert.equal(message.MD5OfMessageAttributes, digestOf(message.MessageAttributes));
});
