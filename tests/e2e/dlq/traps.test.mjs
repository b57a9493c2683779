// The ways in which real SQS misleads a tool.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../support/wait.mjs";
import { DROP, failEntries, ok, refusal } from "./proxy.mjs";
import { balance, byGroup, FAST, grouped, jsonLines, numbered, range, startScene, text } from "./scene.mjs";

const REDRIVE = ["redrive", "orders-dlq", ...FAST];
const EMPTY = { visible: 0, hidden: 0 };
const numberOf = (entry) => JSON.parse(entry.MessageBody).n;

async function incident(t, messages) {
  const scene = await startScene(t);
  await scene.incident(messages);
  return scene;
}

async function assertAllHomeOnce(scene, count) {
  assert.deepEqual(await scene.numbers("orders"), range(count));
  assert.deepEqual(await scene.depth("orders-dlq"), EMPTY);
}

describe("looking", { concurrency: 4 }, () => {
  test("show releases everything, so it can be run again at once", async (t) => {
    const scene = await incident(t, numbered(45));
    for (const limit of [45, 45, 7]) {
      const { stdout } = await scene.dlq(["show", "orders-dlq", "--limit", `${limit}`]);
      assert.equal(new Set(jsonLines(stdout).map((one) => one.MessageId)).size, limit);
      assert.deepEqual(await scene.depth("orders-dlq"), { visible: 45, hidden: 0 });
    }
  });

  test("Ctrl-C lets an open poll finish, and releases what it brings", async (t) => {
    const scene = await incident(t, numbered(50));
    scene.proxy.on("ReceiveMessage", async (call) => {
      if (call.number !== 2) return;
      const reply = await call.forward();
      child.signal("SIGINT");
      await sleep(300);
      return reply;
    });
    const child = scene.start(["show", "orders-dlq"]);
    const result = await child.exited;
    assert.equal(result.code, 3);
    assert.match(result.stderr, /interrupted/);
    assert.deepEqual(await scene.depth("orders-dlq"), { visible: 50, hidden: 0 });
  });

  test("a reader that leaves early gets the messages released", async (t) => {
    const scene = await incident(
      t,
      range(300, () => ({ MessageBody: "x".repeat(2000) })),
    );
    const { stdout } = await scene.dlq(["-c", '"$0" show orders-dlq | head -1', scene.program], { program: "sh" });
    assert.equal(jsonLines(stdout).length, 1);
    assert.deepEqual(await scene.depth("orders-dlq"), { visible: 300, hidden: 0 });
  });

  test("a look that could dead-letter onward needs --force", async (t) => {
    const scene = await startScene(t);
    await scene.queues("last-dlq", "orders-dlq");
    await scene.send("orders-dlq", numbered(3));
    for (const command of ["show", "why", "drain", "redrive"]) {
      assert.match((await scene.dlq([command, "--dlq", "orders-dlq"], { code: 2 })).stderr, /last-dlq.*--force/);
    }
    assert.deepEqual(scene.proxy.calls("ReceiveMessage"), []);
    assert.equal(balance(await scene.dlq(["show", "--dlq", "orders-dlq", "--force"])).seen, 3);
  });

  test("show says that it saw only the front of a FIFO group", async (t) => {
    const scene = await incident(t, grouped(25, 1));
    const { stdout, stderr } = await scene.dlq(["show", "orders-dlq.fifo"], { code: 3 });
    assert.deepEqual(byGroup(jsonLines(stdout)), { g0: range(10) });
    assert.match(stderr, /reached 10 of about 25; 15 could not be reached/);
  });
});

describe("knowing when it is done", { concurrency: 6 }, () => {
  test("false empty polls, in any spelling, do not end a run", async (t) => {
    const scene = await incident(t, numbered(60));
    const empties = [{}, { Messages: [] }, { Messages: null }];
    scene.proxy.on("ReceiveMessage", ({ number }) => (number % 8 !== 0 ? ok(empties[number % 3]) : undefined));
    await scene.dlq(REDRIVE);
    await assertAllHomeOnce(scene, 60);
  });

  test("polls that stay empty while the depth disagrees end as incomplete", async (t) => {
    const scene = await incident(t, numbered(50));
    scene.proxy.on("ReceiveMessage", ({ number }) => (number > 2 ? ok({}) : undefined));
    const summary = await scene.json(["redrive", "orders-dlq", "--where", "false"], { code: 3 });
    assert.deepEqual([summary.seen, summary.unreached], [20, 30]);
    assert.deepEqual(await scene.depth("orders-dlq"), { visible: 50, hidden: 0 });
  });

  test("the in-flight limit ends a look as incomplete", async (t) => {
    const scene = await incident(t, numbered(50));
    scene.proxy.on("ReceiveMessage", ({ number }) => (number > 2 ? refusal(403, "OverLimit") : undefined));
    assert.match((await scene.dlq(["show", "orders-dlq"], { code: 3 })).stderr, /30 could not be reached: .*in flight/);
  });

  test("a depth that is too low at the start does not cut the run short", async (t) => {
    const scene = await incident(t, numbered(80));
    scene.proxy.on("GetQueueAttributes", async (call) => {
      const reply = await call.forward();
      reply.json.Attributes.ApproximateNumberOfMessages = "0";
      return reply;
    });
    await scene.dlq(REDRIVE);
    await assertAllHomeOnce(scene, 80);
  });

  test("where the depths agree, no poll waits on an empty queue", async (t) => {
    const scene = await incident(t, numbered(95));
    const empty = [];
    scene.proxy.on("ReceiveMessage", async (call) => {
      const reply = await call.forward();
      if (!reply.json.Messages) empty.push(call.input.WaitTimeSeconds);
      return reply;
    });
    await scene.dlq(REDRIVE);
    assert.deepEqual(empty, [0, 0, 0]);
  });

  test("messages of a lost receive reply are waited for", async (t) => {
    const scene = await incident(t, numbered(40));
    scene.proxy.on("ReceiveMessage", (call) => (call.number === 2 ? call.forward().then(() => DROP) : undefined));
    await scene.dlq([...REDRIVE, "--lease", "2s"]);
    await assertAllHomeOnce(scene, 40);
  });
});

describe("batches and leases", { concurrency: 4 }, () => {
  test("large messages are packed by bytes", async (t) => {
    const scene = await incident(
      t,
      range(12, (n) => ({ MessageBody: JSON.stringify({ n, pad: "x".repeat(300_000) }) })),
    );
    await scene.dlq(REDRIVE);
    await assertAllHomeOnce(scene, 12);
    assert.equal(Math.max(...scene.proxy.calls("SendMessageBatch").map((call) => call.input.Entries.length)), 3);
    assert.equal(scene.proxy.entries("SendMessageBatch").length, 12);
  });

  test("only confirmed entries are deleted, and only the failed step is repeated", async (t) => {
    const scene = await incident(t, numbered(60));
    const tried = new Set();
    const once = (key) => !tried.has(key) && tried.add(key) && { Code: "InternalError", SenderFault: false };
    const refused = { Code: "InvalidParameterValue", SenderFault: true };
    const sendFailure = (n) => (n === 13 ? refused : n % 4 === 1 && once(n));
    scene.proxy.on("SendMessageBatch", (call) => failEntries(call, (entry) => sendFailure(numberOf(entry))));
    scene.proxy.on("DeleteMessageBatch", (call) => failEntries(call, (entry) => once(entry.ReceiptHandle)));
    const run = await scene.dlq(REDRIVE, { code: 3 });
    assert.deepEqual(balance(run), { seen: 60, redriven: 59, drained: 0, kept: 0, failed: 1 });
    assert.deepEqual(
      await scene.numbers("orders"),
      range(60).filter((n) => n !== 13),
    );
    assert.deepEqual(await scene.depth("orders-dlq"), { visible: 1, hidden: 0 });
  });

  test("a message that cannot be deleted does not stop the others, and is not sent again", async (t) => {
    const scene = await incident(t, numbered(30));
    let stubborn;
    const failure = ({ ReceiptHandle }) => (stubborn ??= ReceiptHandle) === ReceiptHandle && { Code: "InternalError" };
    scene.proxy.on("DeleteMessageBatch", (call) => failEntries(call, failure));
    const summary = await scene.json(REDRIVE, { code: 3 });
    assert.deepEqual(
      summary.undeleted,
      (await scene.peek("orders-dlq")).map((one) => one.MessageId),
    );
    assert.equal(summary.redriven, 29);
    scene.proxy.clear();
    await scene.dlq(REDRIVE);
    await assertAllHomeOnce(scene, 30);
  });

  test("one message that spoils a whole batch fails alone", async (t) => {
    const scene = await incident(t, numbered(30));
    const spoiled = ({ input }) => input.Entries.some((entry) => numberOf(entry) === 17);
    scene.proxy.on("SendMessageBatch", (call) => (spoiled(call) ? refusal(400, "BatchRequestTooLong") : undefined));
    assert.equal(balance(await scene.dlq(REDRIVE, { code: 3 })).redriven, 29);
    assert.deepEqual(await scene.numbers("orders-dlq"), [17]);
  });

  test("a body that is damaged on the way is not deleted", async (t) => {
    const scene = await incident(t, numbered(1));
    scene.proxy.on("SendMessageBatch", (call) =>
      call.forward({ ...call.input, Entries: [{ Id: "0", MessageBody: "?" }] }),
    );
    await scene.dlq(REDRIVE, { code: 3 });
    assert.deepEqual(await scene.numbers("orders-dlq"), [0]);
  });

  test("a slow run renews its leases, and receives no faster than it delivers", async (t) => {
    const scene = await incident(t, numbered(100));
    // dlq's sends are the clock, because they fall behind when it is starved: at 25 a second, 50 fill a lease.
    const sent = () => scene.proxy.entries("SendMessageBatch").length;
    let [lead, kept, leasedAt, longestLease] = [0, undefined, 0, 0];
    scene.proxy.on("ReceiveMessage", async ({ number, input, forward }) => {
      lead = Math.max(lead, Math.min(number * 10, 100) - sent());
      const reply = await forward({ ...input, VisibilityTimeout: 3600 });
      if (number === 1) kept = reply.json.Messages[0].ReceiptHandle;
      return reply;
    });
    scene.proxy.on("ChangeMessageVisibilityBatch", ({ input: { Entries } }) => {
      if (Entries.some(({ ReceiptHandle }) => ReceiptHandle === kept)) {
        longestLease = Math.max(longestLease, sent() - leasedAt);
        leasedAt = sent();
      }
      const renews = Entries.every(({ VisibilityTimeout }) => VisibilityTimeout === 2);
      return renews ? ok({ Successful: Entries.map(({ Id }) => ({ Id })) }) : undefined;
    });
    const slowly = ["--max-rate", "25", "--rate", "25", "--lease", "2s"];
    await scene.dlq(["redrive", "orders-dlq", ...slowly, "--where", ".body.n > 0"]);
    assert.ok(lead <= 40, `${lead} ahead`);
    assert.ok(leasedAt === 99 && longestLease < 50, `${longestLease} sends in one lease, of ${leasedAt}`);
    const [{ Attributes, State }] = await scene.peek("orders-dlq");
    assert.deepEqual([Attributes.ApproximateReceiveCount, State], ["2", "visible"], "once in the source, once by dlq");
  });

  test("a message received twice is sent once, and deleted by its newest handle", async (t) => {
    const scene = await incident(t, numbered(15));
    const newest = new Map();
    scene.proxy.on("ReceiveMessage", async (call) => {
      const reply = await call.forward({ ...call.input, ...(call.number === 1 && { VisibilityTimeout: 0 }) });
      for (const one of reply.json.Messages ?? []) newest.set(one.MessageId, one.ReceiptHandle);
      return reply;
    });
    scene.proxy.on("DeleteMessageBatch", async (call) => {
      const Entries = call.input.Entries.filter((entry) => [...newest.values()].includes(entry.ReceiptHandle));
      if (Entries.length > 0) await call.forward({ ...call.input, Entries });
      return ok({ Successful: call.input.Entries.map(({ Id }) => ({ Id })) });
    });
    assert.equal(balance(await scene.dlq(["redrive", "orders-dlq", "--rate", "40"])).seen, 15);
    await assertAllHomeOnce(scene, 15);
  });

  test("a delete that succeeds without deleting is made again, with no second send", async (t) => {
    const scene = await incident(t, numbered(30));
    const pretend = ({ input }) => ok({ Successful: input.Entries.map(({ Id }) => ({ Id })) });
    scene.proxy.on("DeleteMessageBatch", (call) => (call.number === 2 ? pretend(call) : undefined));
    assert.equal(balance(await scene.dlq([...REDRIVE, "--lease", "2s"])).redriven, 30);
    await assertAllHomeOnce(scene, 30);
  });

  test("round trips overlap", async (t) => {
    const scene = await incident(t, numbered(1000));
    let stuck;
    // Once the run is under way, a call is answered only when nine more of its kind have come.
    for (const action of ["ReceiveMessage", "SendMessageBatch", "DeleteMessageBatch"]) {
      scene.proxy.on(action, async ({ number }) => {
        const overlap = () => assert.ok(number <= 10 || scene.proxy.calls(action).length >= 20, `${action} waits`);
        await eventually(overlap, { timeoutMs: 15_000 }).catch((error) => (stuck ??= error));
      });
    }
    await scene.dlq(REDRIVE);
    assert.ifError(stuck);
    await assertAllHomeOnce(scene, 1000);
  });

  test("throttling halves the rate, and loses nothing", async (t) => {
    const scene = await incident(t, numbered(150));
    const tooMany = ({ input }) => input.Entries.length > 3;
    scene.proxy.on("SendMessageBatch", (call) => (tooMany(call) ? refusal(400, "RequestThrottled") : undefined));
    scene.proxy.on("DeleteMessageBatch", ({ number }) =>
      number === 5 ? refusal(400, "ThrottlingException") : undefined,
    );
    // At this rate a batch has eight entries; only a lower rate makes batches that get through.
    const summary = await scene.json(["redrive", "orders-dlq", "--rate", "80"]);
    assert.ok(scene.proxy.calls("SendMessageBatch").some(tooMany));
    assert.deepEqual(summary.in_doubt, []);
    await assertAllHomeOnce(scene, 150);
  });
});

describe("FIFO", { concurrency: 3 }, () => {
  test("order holds through failed entries, and a group stops at one that cannot be sent", async (t) => {
    const scene = await incident(t, grouped(90, 3));
    const tried = new Set();
    const failure = (n) => {
      if (n === 31) return { Code: "InvalidParameterValue", SenderFault: true };
      return n % 7 === 0 && !tried.has(n) && tried.add(n) && { Code: "InternalError", SenderFault: false };
    };
    scene.proxy.on("SendMessageBatch", (call) => failEntries(call, (entry) => failure(numberOf(entry))));
    await scene.dlq(["redrive", "orders-dlq.fifo", ...FAST], { code: 3 });
    const group = (index, count) => range(count, (i) => 3 * i + index);
    assert.deepEqual(byGroup(await scene.peek("orders.fifo")), {
      g0: group(0, 30),
      g1: group(1, 10),
      g2: group(2, 30),
    });
    assert.deepEqual(await scene.depth("orders-dlq.fifo"), { visible: 20, hidden: 0 });
  });

  test("a resend is discarded as a duplicate, but the producer's id does not discard a redrive", async (t) => {
    const scene = await incident(t, grouped(20, 2));
    const before = byGroup(await scene.peek("orders-dlq.fifo"));
    const dropSome = (call) => (call.number % 4 === 2 ? call.forward().then(() => DROP) : undefined);
    scene.proxy.on("SendMessageBatch", dropSome);
    await scene.dlq(["redrive", "orders-dlq.fifo", ...FAST]);
    assert.deepEqual(byGroup(await scene.peek("orders.fifo")), before);
  });

  test("equal records of a file all arrive, in each run, and one with no group is refused", async (t) => {
    const scene = await startScene(t);
    await scene.queues("orders-dlq.fifo", "orders.fifo");
    const record = JSON.stringify({ MessageId: "m", Body: "same", Attributes: { MessageGroupId: "g" } });
    const command = ["redrive", "orders.fifo", "--from-file", "-", ...FAST];
    for (const total of [2, 4]) {
      await scene.dlq(command, { input: `${record}\n${record}\n` });
      assert.equal((await scene.peek("orders.fifo")).length, total);
    }
    const { stderr } = await scene.dlq(command, { input: `${record}\n{"Body":"x"}\n`, code: 2 });
    assert.match(stderr, /line 2: .*MessageGroupId/);
    assert.equal((await scene.peek("orders.fifo")).length, 4);
  });
});

describe("loops, origins and permissions", { concurrency: 4 }, () => {
  test("messages that die again are not redriven again, and slow the run", async (t) => {
    const scene = await incident(t, numbered(400));
    let consumer = Promise.resolve();
    scene.proxy.on("SendMessageBatch", async (call) => {
      const reply = await call.forward();
      await (consumer = consumer.then(() => scene.failAll("orders")));
      return reply;
    });
    const child = scene.start(["redrive", "orders-dlq", "--rate", "40", "--max-rate", "40"]);
    await child.waitForOutput(/slowing down/, "stderr");
    await child.signal("SIGINT");
    assert.deepEqual(await scene.numbers("orders-dlq"), range(400));

    const earlier = scene.proxy.entries("SendMessageBatch").length;
    const { stdout } = await scene.start([...REDRIVE, "--json"]).exited;
    const sent = scene.proxy.entries("SendMessageBatch").slice(earlier).map(numberOf);
    assert.ok(JSON.parse(stdout).bounced > 0);
    assert.equal(new Set(sent).size, sent.length);
  });

  test("it stops when it meets most of what it has redriven again", async (t) => {
    const scene = await incident(t, numbered(200));
    const returned = [];
    scene.proxy.on("SendMessageBatch", async (call) => {
      const reply = await call.forward();
      returned.push(...reply.json.Successful.map(({ MessageId }) => ({ MessageId, ReceiptHandle: "gone", Body: "x" })));
      return reply;
    });
    // SQS delivers in any order, so it can put them first.
    scene.proxy.on("ReceiveMessage", () =>
      returned.length >= 5 ? ok({ Messages: returned.splice(0, 10) }) : undefined,
    );
    const summary = await scene.json(["redrive", "orders-dlq", "--rate", "40"], { code: 3 });
    assert.equal(summary.stopped, "bouncing");
    assert.ok(summary.redriven < 100, `${summary.redriven} redriven`);
  });

  test("messages that arrive during a run are left", async (t) => {
    const scene = await incident(t, numbered(30));
    scene.proxy.on("SendMessageBatch", async ({ number }) => {
      if (number === 1) await scene.send("orders-dlq", [{ MessageBody: '{"n":99}' }]);
    });
    assert.equal((await scene.json(REDRIVE)).newcomers, 1);
    assert.deepEqual(await scene.numbers("orders"), range(30));
    assert.deepEqual(await scene.depth("orders-dlq"), { visible: 1, hidden: 0 });
  });

  test("a message with no source goes to the only one, unless it may be another service's", async (t) => {
    const scene = await incident(t, []);
    const MessageAttributes = { RequestID: text("r"), ErrorMessage: text("boom") };
    await scene.send("orders-dlq", [{ MessageBody: '{"n":0}' }, { MessageBody: '{"n":1}', MessageAttributes }]);
    assert.match((await scene.dlq(REDRIVE, { code: 3 })).stderr, /nothing that uses the DLQ sends such.*--to/);
    assert.deepEqual(await scene.numbers("orders"), [0]);

    await scene.queue("billing", "orders-dlq");
    await scene.send("orders-dlq", [{ MessageBody: '{"n":2}' }]);
    assert.match((await scene.dlq(REDRIVE, { code: 3 })).stderr, /failed 1 .*serves billing, orders.*--to/);
    await scene.dlq([...REDRIVE, "--to", "billing"]);
    assert.deepEqual(await scene.numbers("billing"), [1, 2]);
  });

  test("a denied delete costs one message, which the next run deletes without sending", async (t) => {
    const scene = await incident(t, numbered(50));
    scene.proxy.on("DeleteMessageBatch", () => refusal(403, "AccessDenied"));
    const run = await scene.dlq(REDRIVE, { code: 2 });
    assert.match(run.stderr, /needs the permission sqs:DeleteMessage on arn:aws:sqs:us-east-1:\d+:orders-dlq/);
    assert.match(run.stderr, /1 delivered but not deleted/);
    assert.deepEqual(await scene.numbers("orders"), [0]);
    assert.deepEqual(await scene.depth("orders-dlq"), { visible: 50, hidden: 0 });
    scene.proxy.clear();
    await scene.dlq(REDRIVE);
    await assertAllHomeOnce(scene, 50);
  });

  test("a send that is denied, at first or midway, stops the run with all accounted for", async (t) => {
    const scene = await incident(t, numbered(200));
    scene.proxy.on("SendMessageBatch", () => refusal(403, "AccessDeniedException"));
    assert.match((await scene.dlq(REDRIVE, { code: 2 })).stderr, /permission sqs:SendMessage on arn:\S+:orders$/m);
    assert.equal(scene.proxy.entries("SendMessageBatch").length, 1);
    scene.proxy.on("SendMessageBatch", ({ number }) => (number > 6 ? refusal(403, "ExpiredToken") : undefined));
    assert.match((await scene.dlq(REDRIVE, { code: 2 })).stderr, /ExpiredToken.*credentials/);
    const all = [...(await scene.numbers("orders")), ...(await scene.numbers("orders-dlq"))];
    assert.deepEqual(
      all.sort((a, b) => a - b),
      range(200),
    );
    assert.equal((await scene.depth("orders-dlq")).hidden, 0);
  });

  test("a send whose reply is lost is journalled, and listed as in doubt", async (t) => {
    const scene = await incident(t, numbered(40));
    const ids = (await scene.peek("orders-dlq")).map((one) => one.MessageId);
    scene.proxy.on("SendMessageBatch", (call) => (call.number === 3 ? call.forward().then(() => DROP) : undefined));
    const summary = await scene.json(REDRIVE);
    const twice = (await scene.numbers("orders")).filter((n, i, all) => n === all[i - 1]);
    assert.ok(twice.length > 0);
    assert.deepEqual(summary.in_doubt, twice.map((n) => ids[n]).sort());
    const doubts = jsonLines(scene.read(summary.journal)).filter((line) => line.event === "doubt");
    assert.deepEqual(doubts.flatMap((line) => line.ids).sort(), summary.in_doubt);
  });

  test("a missing destination fails its messages and no others", async (t) => {
    const scene = await incident(t, numbered(15));
    await scene.queue("billing", "orders-dlq");
    await scene.kill("billing", numbered(12));
    await scene.server.sqs.deleteQueue({ QueueUrl: "orders" });
    assert.deepEqual(balance(await scene.dlq(REDRIVE, { code: 3 })), {
      seen: 27,
      redriven: 12,
      drained: 0,
      kept: 0,
      failed: 15,
    });
    assert.deepEqual(await scene.depth("orders-dlq"), { visible: 15, hidden: 0 });
  });
});
