// A bare TCP connection to a test server, for bytes and timing that no HTTP client would produce.
import { once } from "node:events";
import net from "node:net";

/** The head of a JSON call. A header given as `undefined` is left out. */
export function callHead(action, length, headers = {}) {
  const all = {
    host: "localhost",
    "content-type": "application/x-amz-json-1.0",
    "x-amz-target": `AmazonSQS.${action}`,
    "content-length": length,
    ...headers,
  };
  const lines = Object.entries(all).filter(([, value]) => value !== undefined);
  return `POST / HTTP/1.1\r\n${lines.map(([name, value]) => `${name}: ${value}\r\n`).join("")}\r\n`;
}

export function callBytes(action, input = {}, headers = {}) {
  const body = JSON.stringify(input);
  return callHead(action, Buffer.byteLength(body), headers) + body;
}

export class Connection {
  /** Resolves when either side has closed it. */
  closed;
  #socket;
  #unread = "";
  #onChange = () => {};

  static async open(server) {
    const connection = new Connection(net.connect({ host: "127.0.0.1", port: server.port, noDelay: true }));
    await once(connection.#socket, "connect");
    return connection;
  }

  constructor(socket) {
    this.#socket = socket.setEncoding("latin1").setTimeout(30_000, () => socket.destroy());
    socket.on("error", () => {}); // Seen as a close.
    socket.on("data", (bytes) => {
      this.#unread += bytes;
      this.#onChange();
    });
    this.closed = new Promise((resolve) => socket.on("close", resolve)).then(() => this.#onChange());
  }

  write(bytes) {
    return new Promise((resolve) => this.#socket.write(bytes, resolve));
  }

  close() {
    this.#socket.destroy();
    return this.closed;
  }

  /** The next reply, as `{status, head, text}`. */
  async reply() {
    for (;;) {
      const headEnd = this.#unread.indexOf("\r\n\r\n") + 4;
      const head = this.#unread.slice(0, headEnd);
      const end = headEnd + Number(/^content-length: *(\d+)/im.exec(head)?.[1] ?? 0);
      if (headEnd >= 4 && this.#unread.length >= end) {
        const text = Buffer.from(this.#unread.slice(headEnd, end), "latin1").toString();
        this.#unread = this.#unread.slice(end);
        return { status: Number(head.split(" ")[1]), head, text };
      }
      if (this.#socket.destroyed) throw new Error(`closed without a whole reply: ${JSON.stringify(this.#unread)}`);
      await new Promise((resolve) => (this.#onChange = resolve));
    }
  }
}

/** Sends bytes on a new connection and returns the first reply. */
export async function exchange(server, bytes) {
  const connection = await Connection.open(server);
  await connection.write(bytes);
  return connection.reply().finally(() => connection.close());
}

/**
 * Starts a 20-second long poll and returns once the server has it. `messages()` gives its result, and fails if the
 * poll was left to run out: the tests wake it.
 */
export async function parkPoll(queue, input) {
  const connection = await Connection.open(queue.server);
  const deadline = Date.now() + 19_000;
  const poll = { QueueUrl: queue.url, WaitTimeSeconds: 20, MaxNumberOfMessages: 10, AttributeNames: ["All"], ...input };
  await connection.write(callBytes("ReceiveMessage", poll));
  // Nothing reports a parked poll, but later calls on the same queue line up behind it.
  await queue.depth();
  await queue.depth();
  return {
    close: () => connection.close(),
    async messages() {
      const { status, text } = await connection.reply().finally(() => connection.close());
      if (status !== 200 || Date.now() > deadline) throw new Error(`the poll was not woken: ${status} ${text}`);
      return JSON.parse(text).Messages ?? [];
    },
  };
}
