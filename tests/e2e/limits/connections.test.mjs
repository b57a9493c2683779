import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import { describe } from "node:test";
import { callBytes, callHead } from "../support/connection.mjs";
import { eventually } from "../support/wait.mjs";
import { cappedTest, HEAVY } from "./caps.mjs";

/** One address has too few ports for them all, so the nth comes from another of this machine's loopback addresses. */
function connect(server, n = 0) {
  return net.connect({ host: "127.0.0.1", port: server.port, localAddress: `127.0.0.${2 + (n % 8)}` });
}

async function statusOn(socket, bytes) {
  socket.write(bytes);
  return Number(`${await once(socket, "data")}`.split(" ")[1]);
}

cappedTest(
  "50,000 connections, or as many as the file limit allows",
  { ...HEAVY, mib: 1000, seconds: 120 },
  async (server, t) => {
    const [, files] = /open files +(\d+)/.exec(readFileSync(`/proc/${server.child.pid}/limits`, "utf8"));
    const most = Math.min(50_000, files - 700);
    t.diagnostic(`${most} connections`);
    const sockets = [];
    t.after(() => sockets.forEach((socket) => socket.destroy()));
    const list = callBytes("ListQueues");
    const another = () => statusOn(sockets[sockets.push(connect(server, sockets.length)) - 1], list);
    while (sockets.length < most) assert.equal(await another(), 200);
    assert.equal(await another(), 503);
    assert.equal(await statusOn(sockets[0], list), 200);
    sockets[1].destroy();
    await eventually(async () => assert.equal(await another(), 200), { intervalMs: 500 });
  },
);

describe("time on a connection", { ...HEAVY, concurrency: true }, () => {
  cappedTest("a request that trickles gets 408 after 120 s", { mib: 100, seconds: 30 }, async (server, t) => {
    const [socket, began] = [connect(server), Date.now()];
    const drip = setInterval(() => socket.write(" "), 5000);
    t.after(() => clearInterval(drip));
    assert.equal(await statusOn(socket, callHead("ListQueues", 100)), 408);
    assert.ok(Date.now() - began > 119_000);
    socket.destroy();
  });

  cappedTest("an idle connection is closed after ten minutes", { mib: 100, seconds: 30 }, async (server) => {
    const socket = connect(server);
    assert.equal(await statusOn(socket, callBytes("ListQueues")), 200);
    const began = Date.now();
    await once(socket, "close");
    assert.ok(Date.now() - began > 599_000 && Date.now() - began < 900_000);
  });
});
