// The tags nixie:on-expiry and nixie:max-length.
import assert from "node:assert/strict";
import { TYPES, assertSameItems, createPair, createQueue, numbered, redrivePolicy } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";

const ON_EXPIRY = { "nixie:on-expiry": "dead-letter" };
const SHORT = { MessageRetentionPeriod: 100 };
const deaths = async (dlq) => (await dlq.list()).map(({ Body, Death }) => [Body, Death.Reason]);

for (const { type, suffix } of TYPES) {
  serverTest(`${type}: an expired message moves by itself, and gets a fresh retention clock`, async (server) => {
    const { source, dlq } = await createPair(server, { suffix, attributes: SHORT, dlqAttributes: SHORT });
    await source.tag(ON_EXPIRY);
    await source.sendAll(["tried", "waiting"]);
    await source.receiveOne();
    await server.advance(80);
    await dlq.assertDepth({});
    await server.advance(21);
    await dlq.reachesDepth({ visible: 2 });
    await source.assertDepth({});
    await server.advance(70);
    assert.deepEqual(await deaths(dlq), [
      ["tried", "expired"],
      ["waiting", "expired"],
    ]);
    await server.advance(31);
    await dlq.assertDepth({});
  });

  serverTest(`${type}: the oldest waiting messages overflow`, async (server) => {
    const { source, dlq } = await createPair(server, { suffix });
    await source.tag({ "nixie:max-length": "3" });
    await source.sendAll(numbered(3));
    await dlq.assertDepth({});
    await source.sendAll(["a", "b"]);
    await dlq.reachesDepth({ visible: 2 });
    assert.deepEqual(await deaths(dlq), [
      ["m0", "overflow"],
      ["m1", "overflow"],
    ]);
    assert.deepEqual(await source.receiveBodies(), ["m2", "a", "b"]);
  });

  serverTest(`${type}: a message in flight neither overflows nor counts as waiting`, async (server) => {
    const { source, dlq } = await createPair(server, { suffix });
    await source.tag({ "nixie:max-length": "1" });
    await source.send("held");
    await source.receiveOne();
    await source.sendAll(["a", "b"]);
    await dlq.reachesDepth({ visible: 1 });
    assert.deepEqual(await source.listBodies(), ["held", "b"]);
  });

  serverTest(`${type}: expiry and overflow keep their messages while the dead-letter queue is gone`, async (server) => {
    const { source, dlq } = await createPair(server, { suffix, attributes: SHORT });
    await source.tag({ ...ON_EXPIRY, "nixie:max-length": "2" });
    await dlq.call("deleteQueue");
    await source.sendAll(numbered(5));
    await source.reachesDepth({ visible: 5 });
    await server.advance(1000);
    await source.reachesDepth({ visible: 5 });
    await createQueue(server, dlq.name);
    await server.advance(1000);
    await dlq.reachesDepth({ visible: 5 });
    assert.deepEqual(await dlq.listBodies(), numbered(5));
  });
}

serverTest("a new maximum length trims a backlog that is already there", async (server) => {
  const { source, dlq } = await createPair(server);
  await source.sendAll(numbered(2000));
  await source.tag({ "nixie:max-length": "10" });
  await dlq.reachesDepth({ visible: 1990 });
  assert.deepEqual(await source.listBodies(), numbered(2000).slice(1990));
});

serverTest("removing the redrive policy under an expiry tag loses nothing", async (server) => {
  const { source, dlq } = await createPair(server, { attributes: SHORT });
  await source.tag(ON_EXPIRY);
  await source.send("a");
  // Refusing the change is as safe as keeping the message.
  await Promise.allSettled([source.set({ RedrivePolicy: "" })]);
  await server.advance(101);
  assertSameItems([...(await source.listBodies()), ...(await dlq.listBodies())], ["a"]);
});

serverTest("FIFO: expiry goes on behind a head in flight, which follows when its lease ends", async (server) => {
  const { source, dlq } = await createPair(server, { suffix: ".fifo", attributes: SHORT });
  await source.tag(ON_EXPIRY);
  await source.sendAll(["held", "a", "b"]);
  await source.receiveOne({ VisibilityTimeout: 500 });
  await server.advance(101);
  await dlq.reachesDepth({ visible: 2 });
  await source.assertDepth({ inFlight: 1 });
  await server.advance(400);
  await dlq.reachesDepth({ visible: 3 });
  assert.deepEqual(await dlq.listBodies(), ["a", "b", "held"]);
});

serverTest("overflow between two full queues that name each other comes to rest", async (server) => {
  const { source, dlq } = await createPair(server);
  await dlq.set({ RedrivePolicy: redrivePolicy(source.arn, 1) });
  for (const queue of [source, dlq]) await queue.tag({ "nixie:max-length": "1" });
  await source.sendAll(numbered(5));
  const everything = async () => [...(await source.list()), ...(await dlq.list())];
  await eventually(async () => {
    const messages = await everything();
    assert.deepEqual(await everything(), messages);
    assertSameItems(
      messages.map((message) => message.Body),
      numbered(5),
    );
  });
});
