import { once } from "node:events";
import net from "node:net";

/**
 * A loopback port on which nothing listens. A connection to it stays open for the life of this process, so the kernel
 * gives the port to no program that asks for any free one. One that names it, with SO_REUSEADDR, can listen on it.
 */
export async function reservePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  net.connect(port, "127.0.0.1").unref();
  const [accepted] = await once(server, "connection");
  accepted.unref();
  server.close();
  return port;
}
