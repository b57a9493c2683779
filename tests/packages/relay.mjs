// node relay.mjs ADDRESS PORT: passes bytes from that port on loopback to the same port of ADDRESS.
import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";

const [address, port] = process.argv.slice(2);
createServer((client) => pipeline(client, connect(Number(port), address), client, () => {})).listen(
  Number(port),
  "127.0.0.1",
  () => console.log("relaying"),
);
