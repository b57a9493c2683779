// Load that is cut off by kill -9.

const CONNECTION_LOST = new Set(["ECONNREFUSED", "ECONNRESET", "EPIPE"]);

/**
 * Repeats each of `workers` concurrently. When they have finished `steps` steps between them, the server is killed under
 * the rest and started again.
 */
export async function crashDuring(server, steps, workers) {
  let finished = 0;
  let killed;
  const repeat = async (worker) => {
    try {
      while (!killed) {
        await worker();
        if (++finished === steps) killed = server.child.signal("SIGKILL");
      }
    } catch (error) {
      if (!killed || !CONNECTION_LOST.has(error.code)) throw error;
    }
  };
  await Promise.all(workers.map(repeat));
  await server.restart();
}
