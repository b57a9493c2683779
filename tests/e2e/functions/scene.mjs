// Functions on a test server, and what their handlers have seen.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { Lambda } from "@aws-sdk/client-lambda";
import { settings } from "../support/clients.mjs";
import { request } from "../support/http.mjs";
import { ACCOUNT, REGION, scratchFolder } from "../support/processes.mjs";
import { serverTest } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";
import { zipOf } from "./zip.mjs";

export const ROLE = `arn:aws:iam::${ACCOUNT}:role/worker`;
export const functionArn = (name) => `arn:aws:lambda:${REGION}:${ACCOUNT}:function:${name}`;

/** A `serverTest` whose server runs functions. */
export function functionTest(name, ...rest) {
  const [body, options] = rest.reverse();
  serverTest(name, { ...options, args: ["--functions"] }, body);
}

/** It keeps no connection, so it stays usable through restarts. */
export function lambdaOf(server, overrides) {
  const requestHandler = { httpAgent: { keepAlive: false } };
  return new Lambda({ ...settings(server.url), requestHandler, ...overrides });
}

/** Asserts that an SDK call fails with this exception. */
export function fails(call, name, message = /./) {
  return assert.rejects(call, (error) => {
    assert.equal(error.name, name, error.message);
    assert.match(error.message, message);
    return true;
  });
}

export const invalid = (call, message) => fails(call, "InvalidParameterValueException", message);
export const notFound = (call, message) => fails(call, "ResourceNotFoundException", message);

/**
 * A zip whose `index.handler` is the given function. That may use `note(value)`, which the test reads back with
 * `notes()`, and `await gate()`, which lasts until the test calls `open()`.
 */
export function nodeCode(handler) {
  return zipOf({
    "index.js": `
      const fs = require("node:fs");
      const note = (value) => fs.appendFileSync(process.env.NOTES, JSON.stringify(value) + "\\n");
      const gate = async () => {
        while (!fs.existsSync(process.env.NOTES + ".open")) await new Promise((done) => setTimeout(done, 10));
      };
      exports.handler = ${handler};`,
  });
}

export class TestFunction {
  notesFile = path.join(scratchFolder(), "notes");

  constructor(server, name) {
    Object.assign(this, { server, name, arn: functionArn(name), lambda: lambdaOf(server) });
    writeFileSync(this.notesFile, "");
  }

  call(method, input) {
    return this.lambda[method]({ FunctionName: this.name, ...input });
  }

  /** The SDK's reply, with the parsed payload as `result` and the log tail as `log`. */
  async invoke(event = {}, input = {}) {
    const reply = await this.call("invoke", { Payload: JSON.stringify(event), ...input });
    const text = reply.Payload?.transformToString();
    return { ...reply, result: text && JSON.parse(text), log: Buffer.from(reply.LogResult ?? "", "base64").toString() };
  }

  /** What an invocation that must succeed returns. */
  async result(event, input) {
    const { FunctionError, result } = await this.invoke(event, input);
    assert.equal(FunctionError, undefined, JSON.stringify(result));
    return result;
  }

  /** The error document of an invocation that must fail. */
  async error(event, input) {
    const { StatusCode, FunctionError, result } = await this.invoke(event, input);
    assert.deepEqual([StatusCode, FunctionError], [200, "Unhandled"], JSON.stringify(result));
    return result;
  }

  /** Invokes asynchronously, and returns the request id. */
  async submit(event, input) {
    const { StatusCode, $metadata } = await this.invoke(event, { InvocationType: "Event", ...input });
    assert.equal(StatusCode, 202);
    return $metadata.requestId;
  }

  onEvents(input) {
    return this.call("putFunctionEventInvokeConfig", input);
  }

  reserve(ReservedConcurrentExecutions) {
    return this.call("putFunctionConcurrency", { ReservedConcurrentExecutions });
  }

  trigger(queue, input) {
    return this.call("createEventSourceMapping", { EventSourceArn: queue.arn, ...input });
  }

  notes() {
    return readFileSync(this.notesFile, "utf8")
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  }

  /** The notes, once there are exactly so many. */
  noted(count) {
    return eventually(() => {
      const notes = this.notes();
      assert.equal(notes.length, count, `${this.name} noted ${JSON.stringify(notes).slice(0, 2000)}`);
      return notes;
    });
  }

  /** Waits until the server knows of so many failures. A handler's note comes sooner, before any retry is timed. */
  failed(count) {
    return eventually(async () => {
      const pages = await Promise.all(this.server.urls.map((url) => request(`${url}/metrics`)));
      const line = `nixie_function_errors_total{function="${this.name}",region="${REGION}"} ${count}\n`;
      assert.ok(
        pages.some(({ text }) => text.includes(line)),
        `no page has ${line}`,
      );
    });
  }

  open() {
    writeFileSync(`${this.notesFile}.open`, "");
  }
}

/** `code` is a handler for `nodeCode`, a zip, or a zip's entries. The reply is kept as `created`. */
export async function createFunction(server, code, { name = "worker", variables, ...input } = {}) {
  const made = new TestFunction(server, name);
  const ZipFile = typeof code === "function" ? nodeCode(code) : Buffer.isBuffer(code) ? code : zipOf(code);
  const Environment = { Variables: { NOTES: made.notesFile, ...variables } };
  const usual = { Runtime: "nodejs20.x", Handler: "index.handler", Role: ROLE, Timeout: 30, Environment };
  made.created = await made.call("createFunction", { ...usual, Code: { ZipFile }, ...input });
  return made;
}

export const PYTHON = { Runtime: "python3.11", Handler: "app.handler" };

/** Waits until a process has ended. One that nobody has reaped counts as ended. */
export function ends(pid) {
  const state = () => {
    try {
      return readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1][0];
    } catch {
      return "Z";
    }
  };
  return eventually(() => assert.equal(state(), "Z", `process ${pid} lives`));
}
