// Runs a Node.js handler, CommonJS or ES module, against the Lambda Runtime API. The server embeds this file.
"use strict";
const { AsyncLocalStorage } = require("node:async_hooks");
const fs = require("node:fs");
const net = require("node:net");
const path = require("node:path");
const { setImmediate: nextTurn, setTimeout: sleep } = require("node:timers/promises");
const { pathToFileURL } = require("node:url");

/** @typedef {(error?: unknown, result?: unknown) => void} Callback */
/** @typedef {(event: unknown, context: object, callback: Callback) => unknown} Handler */
/** @typedef {{header: (name: string) => string | undefined, body: string}} Reply */

const env = process.env;
const ADDRESS = env.AWS_LAMBDA_RUNTIME_API ?? "";
// One byte more than the server takes, so that it is the server that words the refusal.
const MAX_BODY_BYTES = 6 * 1024 * 1024 + 1;
// The server closes a connection that has been silent for ten minutes.
const RECONNECT_AFTER_MS = 60_000;
const NEXT = `GET /2018-06-01/runtime/invocation/next HTTP/1.1\r\nHost: ${ADDRESS}\r\n\r\n`;
const FUNCTION = {
  functionName: env.AWS_LAMBDA_FUNCTION_NAME,
  functionVersion: env.AWS_LAMBDA_FUNCTION_VERSION,
  memoryLimitInMB: env.AWS_LAMBDA_FUNCTION_MEMORY_SIZE,
  logGroupName: env.AWS_LAMBDA_LOG_GROUP_NAME,
  logStreamName: env.AWS_LAMBDA_LOG_STREAM_NAME,
};

/** Sends a result and asks for the next event in one write, which node:http cannot do. */
class Connection {
  heardAt = Date.now();
  #socket = net.connect({ host: ADDRESS.split(":")[0], port: Number(ADDRESS.split(":")[1]), noDelay: true });
  /** @type {Buffer[]} */
  #chunks = [];
  #bytes = 0;
  #bytesWanted = 1;
  #repliesDue = 0;
  /** @type {(reply: Reply) => void} */
  #resolve = () => {};

  constructor() {
    this.#socket.on("data", (chunk) => this.#read(chunk));
    this.#socket.on("error", () => {}); // "close" follows.
    this.#socket.on("close", () => this.#repliesDue > 0 && process.exit(1));
  }

  /**
   * @param {string[]} requests
   * @returns {Promise<Reply>} the reply to the last
   */
  exchange(requests) {
    this.#repliesDue = requests.length;
    this.#socket.ref().write(requests.join(""));
    return new Promise((resolve) => (this.#resolve = resolve));
  }

  close() {
    this.#socket.destroy();
  }

  /** @param {Buffer} chunk */
  #read(chunk) {
    this.#chunks.push(chunk);
    this.#bytes += chunk.length;
    while (this.#bytes >= this.#bytesWanted) {
      const bytes = this.#chunks.length === 1 ? this.#chunks[0] : Buffer.concat(this.#chunks);
      const bodyAt = bytes.indexOf("\r\n\r\n") + 4;
      if (bodyAt < 4) return;
      const head = bytes.toString("latin1", 0, bodyAt);
      const header = (/** @type {string} */ name) => {
        const at = head.indexOf(`\n${name}: `);
        return at < 0 ? undefined : head.slice(at + name.length + 3, head.indexOf("\r", at));
      };
      const end = bodyAt + Number(header("Content-Length"));
      this.#bytesWanted = end;
      if (bytes.length < end) return;
      this.#bytes -= end;
      this.#chunks = this.#bytes > 0 ? [bytes.subarray(end)] : [];
      this.#bytesWanted = 1;
      if (--this.#repliesDue > 0) continue;
      // While the handler runs, only its own work keeps the event loop alive.
      this.#socket.unref();
      this.heardAt = Date.now();
      this.#resolve({ header, body: bytes.toString("utf8", bodyAt, end) });
    }
  }
}

let connection = new Connection();
/** Where the outcome of what is running now is reported; empty between events. */
let reportTo = "init";
/** Called when the handler has left the event loop with nothing to do. */
let onDrained = () => {};
let dying = false;
/** The `reportTo` of the event whose handler started the code that is running. */
const startedBy = new AsyncLocalStorage();
/**
 * An uncaught error that was no fault of the running event's. The worker ends as soon as that costs no event its result.
 * @type {{error: unknown} | undefined}
 */
let stray;

/** @param {string[]} requests */
function exchange(requests) {
  if (Date.now() - connection.heardAt > RECONNECT_AFTER_MS) {
    connection.close();
    connection = new Connection();
  }
  reportTo = "";
  return connection.exchange(requests);
}

/**
 * @param {"response" | "error"} kind
 * @param {string} json
 */
function report(kind, json, to = reportTo) {
  const size = Math.min(Buffer.byteLength(json), MAX_BODY_BYTES);
  const head = `POST /2018-06-01/runtime/${to}/${kind} HTTP/1.1\r\nHost: ${ADDRESS}\r\nContent-Length: ${size}`;
  return `${head}\r\n\r\n${size < MAX_BODY_BYTES ? json : " ".repeat(size)}`;
}

/** @param {unknown} error anything that can be thrown */
function errorReport(error, to = reportTo) {
  const document =
    error instanceof Error
      ? { errorType: error.name, errorMessage: error.message, trace: String(error.stack).split("\n") }
      : { errorType: typeof error, errorMessage: String(error), trace: [] };
  console.error(error);
  return report("error", JSON.stringify(document), to);
}

/**
 * @param {string} name
 * @param {unknown} cause
 */
function runtimeError(name, cause) {
  return Object.assign(new Error(String(cause), cause instanceof Error ? { cause } : {}), { name: `Runtime.${name}` });
}

/** @param {unknown} error */
async function die(error) {
  if (dying) return console.error(error);
  dying = true;
  await exchange([errorReport(error)]);
  process.exit(1);
}

/** @param {unknown} error that nothing has caught */
async function onUncaught(error) {
  if (reportTo && reportTo === (startedBy.getStore() ?? reportTo)) return die(error);
  console.error("Nothing caught this error, from work that no running event started:");
  const farewell = errorReport(error, "init");
  if (stray) return;
  stray = { error };
  if (reportTo) return;
  // Exiting here would fail an event that is on its way. The server ends a worker that says this, unless it is busy.
  for (const line = new Connection(); !reportTo; await sleep(10)) await line.exchange([farewell]);
}

/** @param {string} stem */
async function importModule(stem) {
  const file = [".js", ".mjs", ".cjs"].map((extension) => path.resolve(stem + extension)).find(fs.existsSync);
  try {
    return await import(pathToFileURL(file ?? require.resolve(path.resolve(stem))).href);
  } catch (error) {
    if (error instanceof SyntaxError) throw runtimeError("UserCodeSyntaxError", error);
    if (/MODULE_NOT_FOUND$/.test(Object(error).code)) throw runtimeError("ImportModuleError", error);
    throw error;
  }
}

/**
 * @param {string} name like `folder/file.handler` or `file.object.handler`
 * @returns {Promise<Handler>}
 */
async function loadHandler(name) {
  const [stem, ...members] = path.basename(name).split(".");
  if (members.length === 0) throw runtimeError("MalformedHandlerName", `Bad handler ${name}: write it as FILE.EXPORT`);
  const module = await importModule(path.join(path.dirname(name), stem));
  // The exports of a CommonJS module are its default export.
  const handler = [module, module.default]
    .map((exported) => members.reduce((object, member) => object?.[member], exported))
    .find((found) => typeof found === "function");
  if (!handler) throw runtimeError("HandlerNotFound", `${name} is undefined or not exported`);
  return handler;
}

/**
 * @param {Handler} handler
 * @param {Reply} event
 * @returns {Promise<unknown>} what it returned, resolved to or gave to its callback
 */
function callHandler(handler, { header, body }) {
  return new Promise((resolve, reject) => {
    /** @type {Callback} */
    const done = (error, result) => (error === undefined || error === null ? resolve(result) : reject(error));
    const deadline = Number(header("Lambda-Runtime-Deadline-Ms"));
    const clientContext = header("Lambda-Runtime-Client-Context");
    const context = {
      awsRequestId: header("Lambda-Runtime-Aws-Request-Id"),
      invokedFunctionArn: header("Lambda-Runtime-Invoked-Function-Arn"),
      clientContext: clientContext && JSON.parse(Buffer.from(clientContext, "latin1").toString()),
      ...FUNCTION,
      callbackWaitsForEmptyEventLoop: true,
      getRemainingTimeInMillis: () => deadline - Date.now(),
      done,
      succeed: resolve,
      fail: reject,
    };
    /** @type {unknown} */
    let returned = null;
    // A plain value counts only once nothing is left that could still fail the event.
    // A stray error may have come from a shared connection, and have cut this event's work short.
    let conclude = () => (stray ? reject(stray.error) : resolve(handler.length < 3 ? returned : null));
    onDrained = () => conclude();
    returned = handler(JSON.parse(body), context, (error, result) => {
      if (context.callbackWaitsForEmptyEventLoop && !error) conclude = () => resolve(result);
      else done(error, result);
    });
    if (typeof Object(returned).then === "function") {
      conclude = () => reject(stray?.error ?? runtimeError("NodeJsExit", "The handler's promise can never settle"));
      Promise.resolve(returned).then(resolve, reject);
    }
  });
}

async function main() {
  const handler = await loadHandler(env._HANDLER ?? "");
  for (let /** @type {string[]} */ results = []; ;) {
    // Node tells of a rejection that nobody handles only after this turn, and it belongs to what has just run.
    await nextTurn();
    if (dying) return;
    if (stray) return exchange(results).then(() => process.exit(1));
    const event = await exchange([...results, NEXT]);
    reportTo = `invocation/${event.header("Lambda-Runtime-Aws-Request-Id")}`;
    try {
      const result = await startedBy.run(reportTo, callHandler, handler, event);
      results = [report("response", JSON.stringify(result) ?? "null")];
    } catch (error) {
      results = [errorReport(error)];
    }
  }
}

// Otherwise output that overfills the pipe would come after its invocation's result, or never.
for (const stream of [process.stdout, process.stderr]) Object(stream)._handle.setBlocking(true);
process.on("beforeExit", () => onDrained());
process.on("uncaughtException", onUncaught);
process.on("unhandledRejection", (reason) => onUncaught(runtimeError("UnhandledPromiseRejection", reason)));
main().catch(die);
