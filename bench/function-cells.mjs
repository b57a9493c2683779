// The workers share the server's one core.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";

import { startNixie, until } from "./server.mjs";

const functions = "/2015-03-31/functions";
const trivial = { "index.js": "exports.handler = async () => 1;", "index.py": "def handler(event, context): return 1" };
const kibibyte = JSON.stringify({ text: "x".repeat(1013) });

async function call(server, method, path, input) {
  const reply = await fetch(`http://127.0.0.1:${server.port}${path}`, { method, body: JSON.stringify(input) });
  if (!reply.ok) throw new Error(`${method} ${path} failed: ${await reply.text()}`);
}

function deploy(server, folder, FunctionName, Runtime, files) {
  for (const [name, source] of Object.entries(files)) writeFileSync(join(folder, name), source);
  execFileSync("zip", ["-q", "code.zip", ...Object.keys(files)], { cwd: folder });
  const Code = { ZipFile: readFileSync(join(folder, "code.zip"), "base64") };
  return call(server, "POST", functions, { FunctionName, Runtime, Handler: "index.handler", Role: "bench", Code });
}

// Invokes one after another on a bare socket, since fetch takes longer than the server. Gives each one's milliseconds.
async function invokeInTurn(server, name, type, times) {
  const head = `POST ${functions}/${name}/invocations HTTP/1.1\r\nHost: localhost\r\nX-Amz-Invocation-Type: ${type}`;
  const request = `${head}\r\nContent-Length: ${kibibyte.length}\r\n\r\n${kibibyte}`;
  const expected = type === "Event" ? /^HTTP\/1.1 202 / : /^HTTP\/1.1 200 .*\r\n\r\n1$/s;
  const socket = connect({ host: "127.0.0.1", port: server.port, noDelay: true }).setEncoding("latin1");
  const millis = [];
  while (millis.length < times) {
    const start = performance.now();
    socket.write(request);
    const [reply] = await once(socket, "data");
    millis.push(performance.now() - start);
    if (!expected.test(reply)) throw new Error(`an invocation failed: ${reply}`);
  }
  socket.destroy();
  return millis;
}

async function* invoke({ folder, sized }) {
  const server = await startNixie(folder, ["--functions"]);
  for (const [name, runtime] of Object.entries({ Node: "nodejs20.x", Python: "python3.11" })) {
    await deploy(server, folder, name, runtime, trivial);
    const [cold, ...warm] = await invokeInTurn(server, name, "RequestResponse", sized(10_000));
    const share = (part) => warm.toSorted((a, b) => a - b)[Math.floor(warm.length * part)];
    yield { name: `Invoke, ${name}: cold`, value: cold, unit: "ms" };
    yield { name: `Invoke, ${name}: warm, median round trip`, value: share(0.5), unit: "ms", atMost: 1 };
    yield { name: `Invoke, ${name}: warm, p99`, value: share(0.99), unit: "ms" };
  }
}

async function* trigger({ folder, sized }) {
  const messages = sized(200_000);
  const server = await startNixie(folder, ["--functions"]);
  const queue = await server.createQueue("jobs");
  await deploy(server, folder, "worker", "nodejs20.x", trivial);
  await queue.load("send", { messages });
  await queue.expectDepth(messages);
  const mapping = { FunctionName: "worker", EventSourceArn: (await queue.attributes()).QueueArn, BatchSize: 10 };
  const start = performance.now();
  await call(server, "POST", "/2015-03-31/event-source-mappings", mapping);
  await until("the queue is empty", async () => (await queue.depth()) === 0);
  const rate = (1000 * messages) / (performance.now() - start);
  yield { name: "Trigger, Node, batches of ten", value: rate, unit: "messages/s", atLeast: 10_000 };
}

async function* events({ folder, sized }) {
  const [count, connections] = [sized(100_000), 50];
  const server = await startNixie(folder, ["--functions"]);
  const tally = join(folder, "tally");
  writeFileSync(tally, "");
  const source = `const fs = require("fs"), file = fs.openSync(${JSON.stringify(tally)}, "a");
    exports.handler = async () => fs.writeSync(file, ".");`;
  await deploy(server, folder, "worker", "nodejs20.x", { "index.js": source });
  const concurrency = "/2017-10-31/functions/worker/concurrency";
  await call(server, "PUT", concurrency, { ReservedConcurrentExecutions: 0 });
  const before = server.child.peakMebibytes();

  let start = performance.now();
  const rate = () => (1000 * count) / (performance.now() - start);
  await Promise.all(
    Array.from({ length: connections }, () => invokeInTurn(server, "worker", "Event", count / connections)),
  );
  yield { name: "Asynchronous events of 1 KiB: accepted", value: rate(), unit: "events/s" };
  const growth = server.child.peakMebibytes() - before;
  yield { name: "100,000 of them waiting: growth of peak memory", value: growth, unit: "MiB", atMost: 50 };

  start = performance.now();
  await call(server, "DELETE", concurrency);
  await until("every event has run", () => statSync(tally).size >= count);
  yield { name: "Asynchronous events of 1 KiB: run", value: rate(), unit: "events/s" };
  if (statSync(tally).size !== count) throw new Error(`${statSync(tally).size} events ran, not ${count}`);
}

export const functionCells = { invoke, trigger, events };
