// What a server holds of the machine, and whether that has stopped growing.
import { readFileSync, readdirSync, statSync } from "node:fs";
import path from "node:path";

const MIB = 1024 * 1024;

// Files come and go meanwhile. The audit log has its own limit, which a soak is too short to reach.
function bytesIn(folder) {
  const sizeOf = (entry) => {
    const file = path.join(folder, entry.name);
    try {
      return entry.isDirectory() ? bytesIn(file) : statSync(file).blocks * 512;
    } catch (error) {
      if (error.code === "ENOENT") return 0;
      throw error;
    }
  };
  const entries = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !name.startsWith("audit.log"));
  return entries.reduce((sum, entry) => sum + sizeOf(entry), 0);
}

const statusOf = ({ child }, field) =>
  Number(new RegExp(`^${field}:\\s*(\\d+)`, "m").exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))[1]);

/** Each is read from a server, and may rise by `slack` from the middle third of a run to the last. */
export const GAUGES = [
  { name: "memory (MiB)", slack: 4, read: (server) => statusOf(server, "VmRSS") / 1024 },
  { name: "disk (MiB)", slack: 4, read: (server) => bytesIn(server.dataDir) / MIB },
  { name: "descriptors", slack: 4, read: ({ child }) => readdirSync(`/proc/${child.pid}/fd`).length },
  { name: "threads", slack: 1, read: (server) => statusOf(server, "Threads") },
];

/** Buffers fill and empty, and files pile up until they are compacted. A leak lifts the troughs. */
export const troughOf = (readings) => [...readings].sort((a, b) => a - b)[Math.floor(readings.length / 10)];

/** The first third is for caches to fill. */
export function riseOf(readings) {
  const third = Math.floor(readings.length / 3);
  return troughOf(readings.slice(-third)) - troughOf(readings.slice(-2 * third, -third));
}
