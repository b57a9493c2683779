import { once } from "node:events";
import { connect, createServer } from "node:net";

// Forwards loopback connections to `port`, and holds back each piece of every reply for at least `millis`.
export async function startDelayProxy(port, millis) {
  const proxy = createServer({ noDelay: true }, (client) => {
    const server = connect({ host: "127.0.0.1", port, noDelay: true });
    // A timer can fire up to a millisecond early.
    const later = (action) => setTimeout(action, millis + 1);
    client.pipe(server);
    server.on("data", (piece) => later(() => client.write(piece)));
    server.on("end", () => later(() => client.end()));
    server.on("error", () => client.destroy());
    client.on("error", () => server.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  return proxy.address().port;
}
