// Nixie alone: moving, depth, delays and starting.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { againstATenth, median, rate, repeat } from "./rounds.mjs";
import { startNixie, until } from "./server.mjs";

async function moveRate(folder, messages) {
  const server = await startNixie(folder);
  const { source, dlq } = await server.createDeadLetters(messages);
  const task = { SourceArn: (await dlq.attributes()).QueueArn };
  const start = performance.now();
  await server.call("StartMessageMoveTask", task);
  await until("the move task completes", async () => {
    const [{ Status }] = (await server.call("ListMessageMoveTasks", task)).Results;
    if (Status !== "RUNNING" && Status !== "COMPLETED") throw new Error(`the move task is ${Status}`);
    return Status === "COMPLETED";
  });
  const seconds = (performance.now() - start) / 1000;
  await source.consumeAll({ messages });
  await dlq.expectDepth(0);
  await server.child.kill();
  return messages / seconds;
}

async function* move({ folder, sized }) {
  const smaller = await moveRate(join(folder, "smaller"), sized(50_000));
  const value = await moveRate(join(folder, "larger"), sized(500_000));
  yield { name: "Move task of 500,000", unit: "messages/s", atLeast: 50_000, ...againstATenth(value, smaller) };
}

// The delays set how long this takes, so it is measured in the server's CPU time.
async function wakeDelayed(folder, messages, delay) {
  const server = await startNixie(folder);
  const queue = await server.createQueue("delayed");
  await queue.load("send", { messages, delay, bytes: 256 });
  await queue.consumeAll({ messages, bytes: 256 });
  const figures = { rate: messages / server.cpuSeconds(), memory: server.child.peakMebibytes() };
  await server.child.kill();
  return figures;
}

async function* delayed({ folder, sized, quick }) {
  const delay = quick ? "1,2" : "1,10";
  const smaller = await wakeDelayed(join(folder, "smaller"), sized(100_000), delay);
  const larger = await wakeDelayed(join(folder, "larger"), sized(1_000_000), delay);
  yield { name: "A million delayed messages", unit: "cycles/CPU s", ...againstATenth(larger.rate, smaller.rate) };
  yield { name: "Their peak memory", value: larger.memory, unit: "MiB", atMost: 256 };
}

async function* backlog({ folder, sized }) {
  const [messages, take, bytes] = [sized(5_000_000), sized(200_000), 256];

  const before = await startNixie(folder);
  await (await before.createQueue("deep")).load("send", { messages, bytes });
  before.child.peakMebibytes();
  await before.child.kill();

  const after = await startNixie(folder);
  const queue = await after.createQueue("deep");
  const { Messages } = await after.call("ReceiveMessage", { QueueUrl: queue.url, VisibilityTimeout: 0 });
  const restart = after.child.seconds();
  if (Messages?.length !== 1) throw new Error("the first receive after the restart was empty");
  await queue.expectDepth(messages);

  // A round lasts a second or so, so the two servers take turns.
  const other = await startNixie(join(folder, "shallow"));
  const small = await other.createQueue("shallow");
  const rounds = await repeat(3, async () => {
    await small.load("send", { messages: take, bytes });
    await Promise.all([other.settled(), after.settled()]);
    const shallow = rate(await small.consumeAll({ messages: take, bytes }));
    return { shallow, deep: rate(await queue.load("consume", { messages, bytes, take })) };
  });
  const { shallow, deep } = median(rounds, (round) => round.deep / round.shallow);
  const memory = Math.max(before.child.peakMebibytes(), after.child.peakMebibytes());

  yield { name: "Five million waiting: peak memory", value: memory, unit: "MiB", atMost: 256 };
  yield { name: "Five million waiting: first message after kill -9", value: restart, unit: "s", atMost: 2 };
  yield {
    name: "Five million waiting: consuming",
    value: deep,
    unit: "messages/s",
    ratio: deep / shallow,
    than: "a short queue's",
    times: 0.8,
  };
}

async function* start({ folder, quick }) {
  const runs = await repeat(quick ? 3 : 5, async (round) => {
    const server = await startNixie(join(folder, `${round}`));
    await server.call("ListQueues", {});
    const millis = 1000 * server.child.seconds();
    await sleep(quick ? 100 : 1000);
    const memory = server.child.peakMebibytes();
    await server.child.kill();
    return { millis, memory };
  });
  const typical = (name) => median(runs, (run) => run[name])[name];
  yield { name: "Start to first reply", value: typical("millis"), unit: "ms", atMost: 100 };
  yield { name: "Idle memory", value: typical("memory"), unit: "MiB", atMost: 30 };
}

export const serverCells = { move, delayed, backlog, start };
