// What an installed server and dlq are for. `aws(args)` and `dlq(args)` run those programs against the server.
import assert from "node:assert/strict";

/** The standard output of a `run` that must succeed. */
export async function outputOf(running) {
  const { code, signal, stdout, stderr } = await running;
  assert.equal(signal ?? code, 0, stdout + stderr);
  return stdout;
}

async function receive(aws, queueUrl, ...args) {
  const printed = await outputOf(aws(["sqs", "receive-message", "--queue-url", queueUrl, ...args]));
  return JSON.parse(printed.trim() || "{}").Messages?.map(({ Body }) => Body) ?? [];
}

/** Leaves one dead letter in the DLQ of a new queue, `orders`. */
export async function makeDeadLetter({ aws, dlq }) {
  await outputOf(dlq(["setup", "orders", "--max-receives", "1"]));
  await outputOf(aws(["sqs", "send-message", "--queue-url", "orders", "--message-body", '{"mode":"bad"}']));
  assert.deepEqual(await receive(aws, "orders", "--visibility-timeout", "0"), ['{"mode":"bad"}']);
  assert.deepEqual(await receive(aws, "orders"), []);
}

/** Mends that dead letter, sends it back, and receives it. */
export async function redriveDeadLetter({ aws, dlq }) {
  await outputOf(dlq(["redrive", "orders-dlq", "--edit", '.body.mode = "good"']));
  assert.deepEqual(await receive(aws, "orders", "--wait-time-seconds", "20"), ['{"mode":"good"}']);
}
