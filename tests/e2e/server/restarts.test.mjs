import assert from "node:assert/strict";
import { readdir, stat } from "node:fs/promises";
import path from "node:path";
import { Connection, callHead, parkPoll } from "../support/connection.mjs";
import { refused } from "../support/errors.mjs";
import { binary, createPair, createQueue, inGroups, numbered, range, receiveCount } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";

const DURABLE = { durable: true };

// Node 18's recursive readdir takes the backup socket for a folder.
async function bytesIn(folder) {
  const sizes = (await readdir(folder)).map(async (name) => {
    const entry = await stat(path.join(folder, name));
    return entry.isDirectory() ? bytesIn(path.join(folder, name)) : entry.size;
  });
  return (await Promise.all(sizes)).reduce((sum, size) => sum + size, 0);
}

for (const signal of ["SIGTERM", "SIGINT"]) {
  serverTest(
    `${signal} answers parked polls and ends the server, whatever else is connected`,
    DURABLE,
    async (server) => {
      const queue = await createQueue(server);
      const [idle, halfSent] = [await Connection.open(server), await Connection.open(server)];
      await halfSent.write(callHead("ListQueues", 100));
      const polls = await Promise.all(range(5).map(() => parkPoll(queue)));
      const exited = server.child.signal(signal);
      for (const poll of polls) assert.deepEqual(await poll.messages(), []);
      const { code, stderr } = await exited;
      assert.equal(code, 0, stderr);
      await Promise.all([idle.closed, halfSent.closed]);
    },
  );
}

for (const [how, clean] of [
  ["SIGTERM", true],
  ["kill -9", false],
]) {
  serverTest(`after ${how}, queues have their attributes, tags and messages`, DURABLE, async (server) => {
    const { source, dlq } = await createPair(server, { attributes: { MessageRetentionPeriod: 5000 }, dead: ["dead"] });
    await source.tag({ team: "a" });
    await source.call("addPermission", { Label: "l", AWSAccountIds: ["111122223333"], Actions: ["SendMessage"] });
    await source.sendAll(["deleted", "held", { MessageBody: "delayed", DelaySeconds: 900 }]);
    await source.send("visible", { MessageAttributes: { raw: binary(0, 255) } });
    const [deleted, held] = await source.receive({ MaxNumberOfMessages: 2, VisibilityTimeout: 3600 });
    await source.delete(deleted);
    const state = () => Promise.all([source.attributes(), source.tags(), source.list(), dlq.attributes(), dlq.list()]);
    const before = await state();

    await server.restart({ clean });
    assert.deepEqual(await state(), before);
    assert.deepEqual((await dlq.call("listDeadLetterSourceQueues")).queueUrls, [source.url]);
    await source.hide(held, 0);
    assert.deepEqual(await source.receiveBodies(), ["visible"]);
    assert.deepEqual(await dlq.receiveBodies(), ["dead", "held"]);
  });

  serverTest(`after ${how}, a FIFO queue has its locks, handles, ids and numbering`, DURABLE, async (server) => {
    const queue = await createQueue(server, "jobs.fifo", { VisibilityTimeout: 3600 });
    const first = await queue.send("gone", { MessageDeduplicationId: "k" });
    await queue.drain();
    await queue.sendAll(inGroups("a1", "a2"));
    const attempt = { ReceiveRequestAttemptId: "try" };
    const head = await queue.receiveOne(attempt);

    await server.restart({ clean });
    const repeat = await queue.send("gone", { MessageDeduplicationId: "k" });
    assert.deepEqual([repeat.MessageId, repeat.SequenceNumber], [first.MessageId, first.SequenceNumber]);
    await queue.assertNothingToReceive();
    assert.deepEqual(await queue.receiveOne(attempt), head);
    await queue.delete(head);
    const [last] = await queue.drain();
    assert.deepEqual([last.Body, receiveCount(last)], ["a2", 1]);

    await server.restart({ clean });
    assert.ok(
      BigInt((await queue.send("a3", { MessageGroupId: "a" })).SequenceNumber) > BigInt(last.Attributes.SequenceNumber),
    );
  });
}

serverTest("purged messages and deleted queues do not come back", DURABLE, async (server) => {
  const [purged, deleted, remade] = await Promise.all(
    ["purged", "deleted", "remade"].map((name) => createQueue(server, name)),
  );
  for (const queue of [purged, deleted, remade]) await queue.sendAll(numbered(200));
  await purged.receive();
  await purged.call("purgeQueue");
  for (const queue of [deleted, remade]) await queue.call("deleteQueue");
  await createQueue(server, "remade");
  for (const queue of [purged, remade]) await queue.send("new");
  await server.restart();
  await refused(deleted.attributes(), "QueueDoesNotExist");
  await createQueue(server, "deleted");
  await deleted.assertDepth({});
  for (const queue of [purged, remade]) assert.deepEqual(await queue.listBodies(), ["new"]);
});

serverTest("delays and leases end on time after a restart", DURABLE, async (server) => {
  const queue = await createQueue(server);
  await queue.sendAll(["leased", { MessageBody: "delayed", DelaySeconds: 1 }]);
  await queue.receiveOne({ VisibilityTimeout: 1 });
  await server.restart();
  await queue.reachesDepth({ visible: 2 });
});

serverTest("empty polls write nothing", { ...DURABLE, protocol: "bulk" }, async (server) => {
  const queue = await createQueue(server, "jobs.fifo");
  await queue.assertNothingToReceive();
  const before = await bytesIn(server.dataDir);
  await Promise.all(
    range(10).map(async (poller) => {
      for (const n of range(300)) await queue.assertNothingToReceive({ ReceiveRequestAttemptId: `${poller}-${n}` });
    }),
  );
  // Less than a byte a poll: the metrics' history is saved every ten seconds.
  const grown = (await bytesIn(server.dataDir)) - before;
  assert.ok(grown < 3000, `${grown} bytes were written`);
});
