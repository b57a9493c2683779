import { setTimeout as sleep } from "node:timers/promises";

/** Repeats `check` until it stops throwing, and returns its result. After `timeoutMs` its error is passed on. */
export async function eventually(check, { timeoutMs = 60_000, intervalMs = 20 } = {}) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(intervalMs);
  }
}
