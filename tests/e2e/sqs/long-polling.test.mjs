import assert from "node:assert/strict";
import { describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { parkPoll } from "../support/connection.mjs";
import { invalidValue } from "../support/errors.mjs";
import { assertSameItems, bodiesOf, createPair, createQueue, numbered, receiveCount } from "../support/queue.mjs";
import { serverTest, sqsTest } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";

const wakesWith = async (poll, bodies) => assert.deepEqual(bodiesOf(await poll.messages()), bodies);

async function secondsToComeBackEmpty(queue, input) {
  const start = performance.now();
  await queue.assertNothingToReceive(input);
  return (performance.now() - start) / 1000;
}

// Together, because some wait in real time.
describe("long polls", { concurrency: 4 }, () => {
  serverTest("the longest wait ends in an empty reply", async (server) => {
    assert.ok((await secondsToComeBackEmpty(await createQueue(server), { WaitTimeSeconds: 20 })) > 19.9);
  });

  sqsTest("the queue's wait applies unless the request has its own, zero included", async (server) => {
    const queue = await createQueue(server, "jobs", { ReceiveMessageWaitTimeSeconds: 1 });
    assert.ok((await secondsToComeBackEmpty(queue)) > 0.9);
    await queue.set({ ReceiveMessageWaitTimeSeconds: 20 });
    assert.ok((await secondsToComeBackEmpty(queue, { WaitTimeSeconds: 0 })) < 19);
    for (const seconds of [-1, 21]) {
      await invalidValue(
        queue.receive({ WaitTimeSeconds: seconds }),
        "WaitTimeSeconds",
        seconds,
        "Must be >= 0 and <= 20, if provided.",
      );
    }
  });

  serverTest("a send wakes a poll, which does not wait to fill its batch", async (server) => {
    const queue = await createQueue(server);
    const poll = await parkPoll(queue);
    await queue.send("a");
    await wakesWith(poll, ["a"]);
  });

  serverTest("the end of a delay wakes a poll", async (server) => {
    const queue = await createQueue(server);
    const poll = await parkPoll(queue);
    await queue.send("a", { DelaySeconds: 1 });
    await wakesWith(poll, ["a"]);
  });

  serverTest("a lapsed timeout wakes a poll, and so does a release", async (server) => {
    const queue = await createQueue(server);
    await queue.send("a");
    await queue.receiveOne({ VisibilityTimeout: 1 });
    const [message] = await (await parkPoll(queue)).messages();
    const poll = await parkPoll(queue);
    await queue.hide(message, 0);
    await wakesWith(poll, ["a"]);
  });

  serverTest("an unlocked FIFO group wakes a poll", async (server) => {
    const queue = await createQueue(server, "jobs.fifo");
    await queue.sendAll(["a", "b"]);
    const head = await queue.receiveOne();
    const poll = await parkPoll(queue);
    await queue.delete(head);
    await wakesWith(poll, ["b"]);
  });

  serverTest("a dead letter wakes a poll on its new queue", async (server) => {
    const { source, dlq } = await createPair(server);
    const poll = await parkPoll(dlq);
    await source.send("a");
    await source.exhaust();
    await wakesWith(poll, ["a"]);
  });

  serverTest("a poll that dead-letters a message goes on waiting for another", async (server) => {
    const { source, dlq } = await createPair(server);
    await source.send("dies");
    await source.receiveOne({ VisibilityTimeout: 0 });
    const poll = await parkPoll(source);
    await dlq.reachesDepth({ visible: 1 });
    await source.send("next");
    await wakesWith(poll, ["next"]);
  });

  serverTest("one batch is shared among many polls, each message once", async (server) => {
    const queue = await createQueue(server);
    const bodies = numbered(10);
    const polls = await Promise.all(bodies.map(() => parkPoll(queue, { MaxNumberOfMessages: 1 })));
    await queue.sendAll(bodies);
    assertSameItems(bodiesOf((await Promise.all(polls.map((poll) => poll.messages()))).flat()), bodies);
  });

  serverTest("a poll whose client has gone takes no message", async (server) => {
    // Nothing reports that the news has reached the queue's node, so a try that may have been too quick is repeated.
    let tries = 0;
    await eventually(
      async () => {
        const queue = await createQueue(server, `jobs-${tries++}`);
        await (await parkPoll(queue)).close();
        await sleep(100 * tries);
        await queue.send("a");
        assert.equal(receiveCount(await queue.receiveOne()), 1);
      },
      { timeoutMs: 10_000 },
    );
  });

  serverTest("a poll with a timeout of zero uses one receive, not all of them", async (server) => {
    const { source, dlq } = await createPair(server, { maxReceiveCount: 3, attributes: { VisibilityTimeout: 0 } });
    const poll = await parkPoll(source);
    await source.send("a");
    assert.deepEqual((await poll.messages()).map(receiveCount), [1]);
    assert.equal(receiveCount(await source.receiveOne()), 2);
    await dlq.assertDepth({});
  });

  serverTest("deleting the queue ends its polls", async (server) => {
    const queue = await createQueue(server);
    const poll = await parkPoll(queue);
    await queue.call("deleteQueue");
    await poll.messages().then(
      (messages) => assert.deepEqual(messages, []),
      (error) => assert.match(error.message, /400 .*QueueDoesNotExist/),
    );
  });
});
