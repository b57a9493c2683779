import assert from "node:assert/strict";
import { createQueue, MIB } from "../support/queue.mjs";
import { createFunction, ends, fails, functionTest, invalid, PYTHON } from "./scene.mjs";

const ECHOES = {
  Node: [{ "index.js": "exports.handler = async (event) => { console.log('said', event.say); return event; };" }, {}],
  Python: [
    { "app.py": "def handler(event, context):\n    print('said', event.get('say'))\n    return event\n" },
    PYTHON,
  ],
};

for (const [language, [code, settings]] of Object.entries(ECHOES)) {
  functionTest(`${language}: events go in and out unchanged, up to the limit, with a log tail`, async (server) => {
    const fn = await createFunction(server, code, settings);
    for (const event of [{}, { text: "naïve 🙂 \ud800 \0", n: [1.5, null] }, { big: "x".repeat(6 * MIB - 20) }]) {
      assert.deepEqual(await fn.result(event), event);
    }
    const { log, $metadata, ExecutedVersion } = await fn.invoke({ say: "hello" }, { LogType: "Tail" });
    const id = $metadata.requestId;
    assert.equal(ExecutedVersion, "$LATEST");
    assert.ok(log.startsWith(`START RequestId: ${id} Version: $LATEST\nsaid hello\nEND RequestId: ${id}\n`), log);
    assert.match(
      log,
      /\tDuration: [\d.]+ ms\tBilled Duration: \d+ ms\tMemory Size: 128 MB\tMax Memory Used: [1-9]\d* MB/,
    );
    const long = await fn.invoke({ say: `${"x".repeat(200_000)}\x1b[2Jend` }, { LogType: "Tail" });
    assert.equal(long.log.length, 4096);
    assert.ok(long.log.includes("x\x1b[2Jend\nEND RequestId"));

    await fn.result({ say: "\x1b[2J" });
    await server.logs(/function worker: said \\x1b\[2J/);
  });
}

functionTest("Invoke checks its payload and its headers", async (server) => {
  const fn = await createFunction(server, async (event, context) => context.clientContext ?? event);
  assert.deepEqual(await fn.result({}, { Payload: undefined }), {});
  assert.deepEqual(await fn.result({}, { Payload: '\ufeff{\r\n  "saved": "on Windows"\r\n}\r\n' }), {
    saved: "on Windows",
  });
  const ClientContext = Buffer.from('{\r\n"custom": {"é": 1}}').toString("base64");
  assert.deepEqual(await fn.result({}, { ClientContext }), { custom: { é: 1 } });
  assert.equal((await fn.invoke({}, { InvocationType: "DryRun" })).StatusCode, 204);

  for (const input of [{ Payload: "not json" }, { Payload: "[".repeat(100_000) }, { ClientContext: "WzFd" }]) {
    await fails(fn.invoke({}, input), "InvalidRequestContentException");
  }
  await fails(fn.invoke("x".repeat(6 * MIB)), "RequestTooLargeException");
  await fails(fn.submit("x".repeat(MIB)), "RequestTooLargeException");
  await invalid(fn.invoke({}, { InvocationType: "Later" }));
});

functionTest("Node: CommonJS, ES modules and callbacks", async (server) => {
  const shapes = [
    [{ "index.mjs": "const word = await Promise.resolve('esm'); export const handler = async () => word;" }, "esm"],
    [{ "package.json": '{"type":"module"}', "index.js": "export const handler = async () => 'typed';" }, "typed"],
    [{ "index.cjs": "module.exports = Object.assign({}, { handler: async () => 'assigned' });" }, "assigned"],
    [
      { "index.js": "exports.handler = (event, context, done) => setTimeout(done, 5, null, 'called back');" },
      "called back",
    ],
    [{ "index.js": "exports.handler = async () => {};" }, null],
    [{ "index.js": "\ufeff// Saved on Windows.\r\nexports.handler = async () => 'crlf';\r\n" }, "crlf"],
    [{ "index.js": "exports.handler = () => 'plain';" }, "plain"],
    [{ "index.js": "exports.handler = (...all) => setTimeout(all[2], 5, null, 'wrapped');" }, "wrapped"],
    [{ "index.js": "exports.handler = () => require('lib/u');", "lib/u.js": "module.exports = 'root';" }, "root"],
    [{ "lib\\main.js": "exports.api = { run: async () => 'nested' };" }, "nested", "lib/main.api.run"],
  ];
  const check = async ([code, expected, Handler = "index.handler"], index) => {
    const fn = await createFunction(server, code, { name: `shape${index}`, Handler });
    assert.equal(await fn.result(), expected);
  };
  await Promise.all(shapes.map(check));
});

functionTest("Node: a failure after a plain value was returned fails the event", async (server) => {
  const handlers = [
    (event, context) => (setTimeout(() => context.fail(new Error("declined")), 50), "sent"),
    (...all) => (setTimeout(all[2], 50, new Error("declined")), "sent"),
    () => (setTimeout(() => Promise.reject(new Error("declined")), 50), "sent"),
  ];
  for (const [index, handler] of handlers.entries()) {
    const fn = await createFunction(server, handler, { name: `late${index}` });
    assert.match((await fn.error()).errorMessage, /declined/);
  }
});

for (const [kind, fault] of Object.entries({ rejection: "Promise.reject(error)", exception: "throw error" })) {
  functionTest(
    `Node: an uncaught ${kind} of a finished event fails no other, and replaces the worker`,
    async (server) => {
      const source = `
      let spring = () => {};
      process.on("SIGUSR2", () => spring());
      exports.handler = async ({ act }) => {
        const error = new Error("left behind");
        if (act === "leave") new Promise((done) => (spring = done)).then(() => setImmediate(() => { ${fault}; }));
        if (act === "meet") await new Promise((done) => (spring(), setTimeout(done, 50)));
        return process.pid;
      };`;
      const fn = await createFunction(server, { "index.js": source });
      await fn.reserve(1);
      const first = await fn.result({ act: "leave" });
      assert.equal(await fn.result({ act: "meet" }), first);
      await server.logs(/no running event started.*\n.*left behind/);
      await ends(first);

      const second = await fn.result({ act: "leave" });
      process.kill(second, "SIGUSR2");
      await ends(second);
      // Now the error races with the next event.
      for (let round = 0; round < 4; ++round) {
        const worker = await fn.result({ act: "leave" });
        try {
          process.kill(worker, "SIGUSR2");
        } catch (error) {
          // The last round's error may have ended it already.
          assert.equal(error.code, "ESRCH");
        }
        await fn.result();
      }
    },
  );
}

functionTest("code that cannot start is a function error that says why", async (server) => {
  const provided = { Runtime: "provided.al2023" };
  const faults = [
    [{ "app/index.js": "" }, {}, "Runtime.ImportModuleError", /index/],
    [{ "index.js": "exports.other = 1;" }, {}, "Runtime.HandlerNotFound", /index.handler/],
    [{ "index.js": "exports.handler = (" }, {}, "Runtime.UserCodeSyntaxError", /SyntaxError/],
    [{ "index.js": "throw new RangeError('at load');" }, {}, "RangeError", /^at load$/],
    [{ "index.js": "Promise.reject(42); exports.handler = Date;" }, {}, "Runtime.UnhandledPromiseRejection", /42/],
    [{ "app.py": "import absent" }, PYTHON, "Runtime.ImportModuleError", /absent/],
    [{ "app.py": "def handler(:" }, PYTHON, "Runtime.UserCodeSyntaxError", /app/],
    [{ "app.py": "other = 1" }, PYTHON, "Runtime.HandlerNotFound", /handler/],
    [{ readme: "" }, provided, "Runtime.InvalidEntrypoint", /zip's root/],
    [{ bootstrap: "#!/bin/sh\r\nexit 0\r\n" }, provided, "Runtime.InvalidEntrypoint", /Unix line ends/],
    [{ bootstrap: "#!/bin/sh\nexit 7\n" }, provided, "Runtime.ExitError", /exit status 7/],
  ];
  const check = async ([code, settings, type, message], index) => {
    const error = await (await createFunction(server, code, { name: `fault${index}`, ...settings })).error();
    assert.equal(error.errorType, type);
    assert.match(error.errorMessage, message);
  };
  // ThreadSanitizer makes a vfork a fork, whose child cannot tell the server why it failed to execute.
  const shows = ([, , type]) => type !== "Runtime.InvalidEntrypoint" || process.env.NIXIE_TEST_PRESET !== "tsan";
  await Promise.all(faults.filter(shows).map(check));
});

functionTest("Node: a throw keeps the worker, and a crash replaces it", async (server) => {
  const fn = await createFunction(server, async ({ act }) => {
    if (act === "throw") throw new TypeError("no amount");
    if (act === "exit") process.exit(3);
    if (act === "later") await new Promise(() => setImmediate(() => JSON.parse("{")));
    return act === "large" ? "x".repeat(7 << 20) : process.pid;
  });
  const pid = await fn.result();
  const thrown = await fn.error({ act: "throw" });
  assert.deepEqual([thrown.errorType, thrown.errorMessage], ["TypeError", "no amount"]);
  assert.match(thrown.trace[1], /index\.js/);
  assert.equal((await fn.error({ act: "large" })).errorType, "Function.ResponseSizeTooLarge");
  assert.equal(await fn.result(), pid);

  const exited = await fn.error({ act: "exit" });
  assert.equal(exited.errorType, "Runtime.ExitError");
  assert.match(exited.errorMessage, /^RequestId: [-0-9a-f]{36} Error: Runtime exited with error: exit status 3$/);
  assert.equal((await fn.error({ act: "later" })).errorType, "SyntaxError");
  assert.notEqual(await fn.result(), pid);
});

functionTest("Python: the context, exceptions, and boto3 pointed at this server", async (server) => {
  const source = `
import os, boto3
def handler(event, context):
    sqs = boto3.client("sqs")
    if not sqs.meta.endpoint_url.startswith("http://127.0.0.1:"):
        return sqs.meta.endpoint_url
    sqs.send_message(QueueUrl=event["queue"], MessageBody=context.aws_request_id)
    return [context.function_name, context.invoked_function_arn, 0 < context.get_remaining_time_in_millis() <= 30000]
`;
  const queue = await createQueue(server);
  const fn = await createFunction(server, { "app.py": source }, PYTHON);
  const { result, $metadata } = await fn.invoke({ queue: queue.url });
  assert.deepEqual(result, ["worker", fn.arn, true]);
  assert.deepEqual(await queue.receiveBodies(), [$metadata.requestId]);
  const error = await fn.error({});
  assert.deepEqual([error.errorType, error.errorMessage], ["KeyError", "'queue'"]);
  assert.match(error.stackTrace[0], /app\.py", line 7/);
});

functionTest("Python: an error that cannot be printed as it is still arrives", async (server) => {
  const fn = await createFunction(server, { "app.py": "def handler(event, context): raise ValueError(event)" }, PYTHON);
  assert.equal((await fn.error("half \ud800")).errorMessage, "half \ud800");
});

functionTest("a custom runtime speaks the Runtime API with an ordinary HTTP client", async (server) => {
  const bootstrap = `#!/usr/bin/python3
import os, urllib.request, urllib.error
api = "http://%s/2018-06-01/runtime/invocation/" % os.environ["AWS_LAMBDA_RUNTIME_API"]
def status(path, **headers):
    try:
        return urllib.request.urlopen(urllib.request.Request(api + path, b"{}", headers)).status
    except urllib.error.HTTPError as error:
        return error.code
while True:
    event = urllib.request.urlopen(api + "next")
    path = event.headers["Lambda-Runtime-Aws-Request-Id"] + "/response"
    refused = status("another/response"), status(path, Origin="http://localhost")
    urllib.request.urlopen(api + path, b'["%s",%s,%d,%d]' % (os.environb[b"_HANDLER"], event.read(), *refused))
`;
  const fn = await createFunction(server, { bootstrap }, { Runtime: "provided.al2023", Handler: "mine" });
  for (const n of [1, 2]) assert.deepEqual(await fn.result(n), ["mine", n, 400, 403]);
});
