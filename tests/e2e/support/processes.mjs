// Child processes and scratch folders that cannot outlive the test process or reach a real AWS account.
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const REGION = "us-east-1";
export const ACCOUNT = "000000000000";
export const CREDENTIALS = Object.freeze({ accessKeyId: "test", secretAccessKey: "test" });

const scratchRoot = mkdtempSync(path.join(tmpdir(), "nixie-e2e-"));
process.on("exit", () => rmSync(scratchRoot, { recursive: true, force: true, maxRetries: 3 }));

/** A new empty folder, removed when the test process ends. */
export function scratchFolder() {
  return mkdtempSync(path.join(scratchRoot, "t-"));
}

/** The path of `nixie` or `dlq`: in $NIXIE_BIN_DIR, or else in build/bin. */
export function programPath(name) {
  return path.resolve(process.env.NIXIE_BIN_DIR ?? fileURLToPath(new URL("../../../build/bin", import.meta.url)), name);
}

/** Dummy keys, an empty home and none of the caller's AWS or proxy settings. An `undefined` override removes a name. */
function safeEnvironment(overrides = {}) {
  const { PATH, ASAN_OPTIONS, TSAN_OPTIONS, UBSAN_OPTIONS } = process.env;
  return {
    PATH,
    ASAN_OPTIONS,
    TSAN_OPTIONS,
    UBSAN_OPTIONS,
    HOME: scratchFolder(),
    LANG: "C.UTF-8",
    AWS_ACCESS_KEY_ID: CREDENTIALS.accessKeyId,
    AWS_SECRET_ACCESS_KEY: CREDENTIALS.secretAccessKey,
    AWS_DEFAULT_REGION: REGION,
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_PAGER: "",
    ...overrides,
  };
}

/** A running program, with its output so far in `stdout` and `stderr`. */
export class Child {
  stdout = "";
  stderr = "";
  /** Resolves to `{code, signal, stdout, stderr}`. */
  exited;
  #process;

  /** `env` holds overrides of the safe environment. The program is killed if it runs for `timeoutMs`. */
  constructor(program, args, { env, cwd, input = "", timeoutMs } = {}) {
    // setpriv becomes the program, which the kernel then kills with this process, however this process ends.
    this.#process = spawn("setpriv", ["--pdeathsig", "KILL", program, ...args], { env: safeEnvironment(env), cwd });
    const timer = timeoutMs && setTimeout(() => this.signal("SIGKILL"), timeoutMs);
    for (const stream of ["stdout", "stderr"]) {
      this.#process[stream].setEncoding("utf8").on("data", (text) => (this[stream] += text));
    }
    this.#process.stdin.on("error", () => {}); // A program need not read its input.
    this.#process.stdin.end(input);
    this.exited = new Promise((resolve, reject) => {
      this.#process.on("error", reject).on("close", (code, signal) => {
        clearTimeout(timer);
        resolve({ code, signal, stdout: this.stdout, stderr: this.stderr });
      });
    });
  }

  get pid() {
    return this.#process.pid;
  }

  /** Sends a signal, unless the program has ended, and returns `exited`. */
  signal(name) {
    this.#process.kill(name);
    return this.exited;
  }

  /** The first match of `pattern` in the stream's output. Rejects if the program ends without printing one. */
  waitForOutput(pattern, stream = "stdout") {
    return new Promise((resolve, reject) => {
      const look = () => {
        const match = pattern.exec(this[stream]);
        if (match) {
          this.#process[stream].off("data", look);
          resolve(match);
        }
      };
      this.#process[stream].on("data", look);
      look();
      this.exited.then(({ code, signal }) => {
        reject(new Error(`ended (${signal ?? code}) without printing ${pattern}:\n${this.stdout}${this.stderr}`));
      }, reject);
    });
  }
}

/** Runs a program to its end, for at most a minute by default, and resolves to `{code, signal, stdout, stderr}`. */
export function run(program, args, options = {}) {
  return new Child(program, args, { timeoutMs: 60_000, ...options }).exited;
}
