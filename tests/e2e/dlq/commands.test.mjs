// The commands as a person meets them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createTopic } from "../topics/topic.mjs";
import { refusal } from "./proxy.mjs";
import { arnOf, FAST, jsonLines, numbered, range, startScene, text } from "./scene.mjs";

const ESCAPE = "\u001b";

test("ls lists each DLQ with its depth and sources, over several pages", async (t) => {
  const scene = await startScene(t);
  await scene.incident(numbered(12));
  await scene.queue("billing", "orders-dlq");
  await scene.queue("lonely");
  scene.proxy.on("ListQueues", (call) => call.forward({ ...call.input, MaxResults: 1 }));
  const { stdout, stderr } = await scene.dlq(["ls"]);
  assert.deepEqual(stdout.split("\n"), [
    "DLQ         MESSAGES  IN FLIGHT  RETENTION  SOURCES",
    "orders-dlq        12          0  4d         billing, orders",
    "",
  ]);
  assert.equal(stderr, "");
  assert.deepEqual(
    (await scene.json(["ls"])).map((one) => [one.arn, one.messages]),
    [[arnOf("orders-dlq"), 12]],
  );
  scene.proxy.on("GetQueueAttributes", ({ input }) =>
    input.QueueUrl.endsWith("lonely") ? refusal(403, "AccessDenied") : undefined,
  );
  assert.match((await scene.dlq(["ls"], { code: 3 })).stderr, /sqs:GetQueueAttributes on \S+lonely/);
});

for (const nixie of [false, true]) {
  test(`doctor finds each mistake, and setup mends them, ${nixie ? "on Nixie" : "on plain SQS"}`, async (t) => {
    const scene = await startScene(t, { nixie });
    await scene.incident(numbered(2));
    await scene.queues("gone", "dangling");
    await scene.server.sqs.deleteQueue({ QueueUrl: "gone" });
    await scene.queue("with.dot");
    const findings = async () => (await scene.json(["doctor"])).map((one) => `${one.subject} ${one.check}`).sort();
    assert.deepEqual(await findings(), [
      "dangling dangling-target",
      "dangling max-receives",
      "orders max-receives",
      "orders retention",
      "orders-dlq no-alarm",
      "with.dot name",
      "with.dot no-dlq",
    ]);
    await scene.server.sqs.setQueueAttributes({ QueueUrl: "orders-dlq", Attributes: { MessageRetentionPeriod: "60" } });
    const early = Date.now();
    scene.proxy.on("GetQueueAttributes", async (call) => {
      const reply = await call.forward();
      return { ...reply, headers: { ...reply.headers, date: new Date(early + 40_000).toUTCString() } };
    });
    assert.ok((await findings()).includes("orders-dlq expiring"));
    assert.deepEqual(await scene.depth("orders-dlq"), { visible: 2, hidden: 0 });

    await scene.server.sqs.deleteQueue({ QueueUrl: "with.dot" });
    const topic = await createTopic(scene.server);
    for (const queue of ["orders", "dangling"]) {
      await scene.dlq(["setup", queue, "--max-receives", "4", "--notify", topic.arn]);
    }
    assert.equal((await scene.dlq(["doctor"])).stdout, "0 problems in us-east-1\n");
  });
}

test("setup creates both queues and the policy, once", async (t) => {
  const scene = await startScene(t);
  assert.match((await scene.dlq(["setup", "jobs.fifo", "--dry-run"])).stdout, /would create jobs-dlq.fifo/);
  assert.deepEqual(scene.proxy.calls("CreateQueue"), []);
  assert.equal((await scene.json(["setup", "jobs.fifo"])).changes.length, 2);
  const { Attributes } = await scene.server.sqs.getQueueAttributes({ QueueUrl: "jobs.fifo", AttributeNames: ["All"] });
  assert.deepEqual(JSON.parse(Attributes.RedrivePolicy), {
    deadLetterTargetArn: arnOf("jobs-dlq.fifo"),
    maxReceiveCount: 5,
  });
  assert.deepEqual((await scene.json(["setup", "jobs.fifo"])).changes, []);
  await scene.dlq(["setup", "plain", "--dlq", "jobs-dlq.fifo"], { code: 1 });
});

test("a target is a DLQ or a source, by name, URL or ARN, and is refused if it is both or neither", async (t) => {
  const scene = await startScene(t, { nixie: true });
  await scene.queues("last", "middle");
  await scene.queue("first", "middle");
  await scene.queue("lonely");
  await scene.kill("first", numbered(2));
  for (const target of [["first"], [arnOf("first")], [`${scene.server.url}/000000000000/first`], ["--dlq", "middle"]]) {
    assert.equal(jsonLines((await scene.dlq(["show", ...target])).stdout).length, 2);
  }
  assert.equal((await scene.dlq(["show", "--queue-url", "middle"])).stdout, "");
  for (const queue of ["middle", "lonely"]) {
    assert.match((await scene.dlq(["show", queue], { code: 1 })).stderr, new RegExp(`--dlq ${queue}.*--queue-url`));
  }
  assert.match((await scene.dlq(["why", "midle"], { code: 2 })).stderr, /did you mean middle\?/);
});

test("mistakes on the command line are refused before any message is touched", async (t) => {
  const scene = await startScene(t);
  await scene.incident(numbered(1));
  const mistakes = [
    [["-q", "orders", "-R", "--dryrun"], /no flag --dryrun; did you mean --dry-run/],
    [["redirve", "orders"], /no command redirve; did you mean redrive/],
    [["show", "orders", "--edit", "."], /--edit does not apply to `dlq show`/],
    [["-q", "orders", "--to", "orders"], /--to needs --redrive/],
    [["drain", "orders", "--where", ""], /--where is empty/],
    [["drain", "orders", "--where", ".a ==="], /--where is not valid jq: syntax error/],
    [["drain", "orders", "--where", '.body.mode = "bad"'], /would select every message; compare with ==/],
    [["drain", "orders", "--where", '.mode != "good"'], /reads .mode, .*did you mean .body.mode/],
    [["drain", "orders", "--where", ".Body.n == null"], /did you mean .body\?/],
    [["drain", "orders", "--where", ".body.mode == bad"], /a text needs double quotes/],
    [["drain", "orders", "--where", ".body.mode == \u201cbad\u201d"], /curly quote/],
    [["drain", "orders", "--where", "true", "--where", "false"], /--where/],
    [["redrive", "orders", "--rate", "0"], /--rate needs a number/],
    [["redrive", "orders", "--limit", "ten"], /--limit needs a whole number/],
    [["redrive", "orders", "billing"], /one argument too many/],
    [["redrive", "orders", "--to", "orders-dlq"], /the DLQ itself/],
    [["redrive"], /name a dead-letter queue/],
    [["restore", "orders"], /needs --from-file/],
    [["-f", "mailer", "--dlq", "orders-dlq", "-R"], /only one of/],
    [["-f", "../mailer"], /not the name or ARN of a function/],
    [["redrive", "orders", "--to", "arn:aws:s3:::bucket"], /not a queue, a topic or a function/],
    [["setup", "new", "--notify", "a@example.com, b@example.com"], /one e-mail address/],
  ];
  for (const [args, message] of mistakes) assert.match((await scene.dlq(args, { code: 1 })).stderr, message);
  assert.deepEqual(scene.proxy.calls("ReceiveMessage"), []);
});

test("a dry run shows counts and differences, and sends nothing", async (t) => {
  const scene = await startScene(t);
  await scene.incident(
    range(9, (n) => ({ MessageBody: `{"n":${n},"mode":"bad"}`, MessageAttributes: { a: text("1") } })),
  );
  const command = ["redrive", "orders", "--where", ".body.n < 4", "--edit", '.body.mode = "good" | del(.attributes.a)'];
  const { stdout } = await scene.dlq([...command, "--dry-run"]);
  assert.match(stdout, /^Dry run: would redrive 4 of 9\n {2}4 to orders\n/);
  assert.match(stdout, /\n- \.body\.mode: "bad"\n\+ \.body\.mode: "good"\n- \.attributes\.a: "1"\n/);
  await scene.dlq(["drain", "orders", "--dry-run"]);
  assert.deepEqual(await scene.depth("orders-dlq"), { visible: 9, hidden: 0 });
  assert.deepEqual(await scene.peek("orders"), []);
});

test("an edit that fails keeps its message, and a 64-bit id selects only itself", async (t) => {
  const scene = await startScene(t);
  const bodies = [...range(3, (i) => `{"id": 900719925474099${2 + i}, "price": 1.50}`), "not JSON"];
  await scene.incident(bodies.map((MessageBody) => ({ MessageBody })));
  await scene.dlq([
    "redrive",
    "orders",
    "--where",
    ".body.id == 9007199254740993",
    "--edit",
    '.body.ref = "r\\(.body.id)"',
  ]);
  assert.deepEqual(
    (await scene.peek("orders")).map((one) => one.Body),
    ['{"id": 9007199254740993, "price": 1.50,"ref":"r9007199254740993"}'],
  );
  const { stderr } = await scene.dlq(["redrive", "orders", "--edit", ".body.id += 1", ...FAST], { code: 3 });
  assert.match(stderr, /failed 2 .*would round/);
  assert.deepEqual(await scene.depth("orders-dlq"), { visible: 3, hidden: 0 });
});

test("control characters in messages and errors do not reach the terminal", async (t) => {
  const scene = await startScene(t);
  await scene.incident([]);
  const nasty = "\u009b2J\u202e\u007f";
  const record = {
    MessageId: `${ESCAPE}]0;x`,
    Body: JSON.stringify({ [nasty]: ESCAPE }),
    MessageAttributes: { ErrorMessage: text(nasty) },
  };
  const input = JSON.stringify(record);
  const redrive = ["redrive", "orders", "--edit"];
  for (const args of [
    ["show"],
    ["why"],
    ["why", "--json"],
    [...redrive, ".body = 1", "--dry-run"],
    [...redrive, "error(.error)"],
  ]) {
    const { stdout, stderr } = await scene.start([...args, "-i", "-"], { input }).exited;
    assert.match(stdout + stderr, /2J/, args.join(" "));
    assert.doesNotMatch((stdout + stderr).replaceAll("\n", ""), /\p{Cc}|\u202e/u, args.join(" "));
  }
  assert.equal(JSON.parse((await scene.dlq(["show", "-i", "-"], { input })).stdout).Body, record.Body);
});

test("a terminal gets a progress bar, and colour unless NO_COLOR is set", async (t) => {
  const scene = await startScene(t);
  await scene.incident(numbered(20));
  const onTerminal = async (args, env) =>
    (
      await scene.dlq(["-qec", `"$DLQ" ${args}`, "/dev/null"], {
        program: "script",
        env: { DLQ: scene.program, TERM: "xterm", ...env },
      })
    ).stdout;
  assert.ok((await onTerminal("why orders")).includes(`${ESCAPE}[1m`));
  assert.ok(!(await onTerminal("why orders", { NO_COLOR: "1" })).includes(`${ESCAPE}[1m`));
  assert.match(await onTerminal("redrive orders"), /\[#+\.+\] \d+ of 20 +\d+\/s +\d+s left/);
});

test("help has examples, and bash completes commands and their own flags", async (t) => {
  const scene = await startScene(t);
  const { stdout } = await scene.dlq(["drain", "--help"]);
  assert.match(stdout, /--out FILE[^]*Examples:\n {2}dlq drain/);
  assert.doesNotMatch(stdout, /--edit/);
  assert.match((await scene.dlq(["help", "why"])).stdout, /Usage: dlq why/);
  const script = 'source <("$0" completion bash); COMP_WORDS=(dlq "$@"); COMP_CWORD=$#; _dlq; echo "${COMPREPLY[@]}"';
  const complete = async (...words) =>
    (await scene.dlq(["-c", script, scene.program, ...words], { program: "bash" })).stdout;
  assert.equal(await complete("re"), "redrive restore replay\n");
  assert.equal(await complete("replay", "q", "--at"), "--attempts\n");
  assert.equal(await complete("show", "q", "--at"), "\n");
});

test("a found dlq.yaml may name a target and rates, and only a named one anything else", async (t) => {
  const scene = await startScene(t);
  await scene.incident(numbered(3));
  scene.write("dlq.yaml", "\ufeff# ours\r\ntarget: orders\r\nRate: 500\r\n");
  assert.equal(jsonLines((await scene.dlq(["show"])).stdout).length, 3);
  await scene.dlq(["ls"]);
  const endpoint = `endpoint-url: ${scene.server.url}`;
  for (const line of [
    endpoint,
    "redrive: true",
    "to: orders",
    "profile: p",
    `dlq: ${scene.server.url}/0/q`,
    "rat: 1",
  ]) {
    scene.write("dlq.yaml", `rate: 5\n${line}\n`);
    assert.match((await scene.dlq(["-q", "orders"], { code: 1 })).stderr, /dlq.yaml, line 2: /);
  }
  const calls = scene.proxy.calls().length;
  scene.write("mine.yaml", `queue-url: orders\nredrive: yes\nlimit: 1\n${endpoint}\n`);
  await scene.dlq(["--config", "mine.yaml", "--limit", "2"]);
  assert.deepEqual(await scene.numbers("orders"), [0, 1]);
  assert.equal(scene.proxy.calls().length, calls);
});
