// Load that is cut off by kill -9.

const CONNECTION_LOST = new Set(["ECONNREFUSED", "ECONNRESET", "EPIPE"]);

/**
 * Repeats each of `workers` concurrently, and after each step asks `isTime`, with the count of steps so far. Then the
 * server is killed under the other workers, and started again.
 */
export async function crashWhen(server, isTime, workers) {
  let finished = 0;
  let killed;
  const repeat = async (worker) => {
    try {
      while (!killed) {
        await worker();
        if (isTime(++finished)) killed ??= server.child.signal("SIGKILL");
      }
    } catch (error) {
      if (!killed || !CONNECTION_LOST.has(error.code)) throw error;
    }
  };
  await Promise.all(workers.map(repeat));
  await server.restart();
}

export const crashDuring = (server, steps, workers) => crashWhen(server, (finished) => finished === steps, workers);
