import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "..");
export const program = (name) => resolve(process.env.NIXIE_BIN_DIR ?? join(root, "build/bin"), name);

const running = new Set();
process.on("exit", () => running.forEach((child) => child.process.kill("SIGKILL")));

function status(pid, field) {
  return readFileSync(`/proc/${pid}/status`, "utf8").match(new RegExp(`^${field}:\\s*(\\S+)`, "m"))?.[1];
}

// Of a process and all that it has started, living or ended.
export function cpuSeconds(pid) {
  const read = (name) => (existsSync(`/proc/${pid}`) ? readFileSync(`/proc/${pid}/${name}`, "utf8").split(" ") : []);
  const own = read("stat")
    .slice(13, 17)
    .map((ticks) => ticks / 100);
  const children = read(`task/${pid}/children`).filter(Boolean).map(cpuSeconds);
  return [...own, ...children].reduce((sum, part) => sum + part, 0);
}

const allowedCores = status("self", "Cpus_allowed_list")
  .split(",")
  .flatMap((range) => {
    const [first, last = first] = range.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, i) => first + i);
  });
export const cores = { server: allowedCores[0], client: allowedCores.at(-1) };
cores.both = `${cores.server},${cores.client}`;

// A child on one core. It gets none of the user's environment, so that no real credentials or settings reach it.
export class Child {
  stdout = "";
  stderr = "";
  #peakMebibytes = 0;

  constructor(core, command, args, { env = {}, cwd, stdout = "pipe", limitSeconds = 3600 } = {}) {
    this.name = basename(command);
    this.startedAt = performance.now();
    this.process = spawn("taskset", ["-c", core, command, ...args], {
      env: { PATH: process.env.PATH, ...env },
      cwd,
      stdio: ["pipe", stdout, "pipe"],
      timeout: 1000 * limitSeconds,
      killSignal: "SIGKILL",
    });
    this.process.stdout?.setEncoding("utf8").on("data", (text) => (this.stdout += text));
    this.process.stderr.setEncoding("utf8").on("data", (text) => (this.stderr = (this.stderr + text).slice(-4000)));
    running.add(this);
    this.closed = once(this.process, "close").finally(() => running.delete(this));
  }

  seconds() {
    return (performance.now() - this.startedAt) / 1000;
  }

  // Its peak resident memory so far; once it has ended, as of the last call before that.
  peakMebibytes() {
    const alive = this.process.exitCode === null && this.process.signalCode === null;
    if (alive) this.#peakMebibytes = status(this.process.pid, "VmHWM") / 1024 || this.#peakMebibytes;
    return this.#peakMebibytes;
  }

  async failure() {
    const [code, signal] = await this.closed;
    return new Error(`${this.name} ended with ${signal ?? `status ${code}`}: ${this.stderr.trim()}`);
  }

  async succeeded() {
    const [code] = await this.closed;
    if (code !== 0) throw await this.failure();
  }

  moveTo(core) {
    execFileSync("taskset", ["--all-tasks", "--cpu-list", "--pid", core, this.process.pid], { stdio: "ignore" });
  }

  // A paused server's background work waits for its own next turn, instead of slowing another's.
  pause() {
    this.process.kill("SIGSTOP");
  }

  resume() {
    this.process.kill("SIGCONT");
  }

  async kill() {
    this.process.kill("SIGKILL");
    await this.closed;
  }
}

export async function killAll(spared = []) {
  await Promise.all([...running].filter((child) => !spared.includes(child)).map((child) => child.kill()));
}
