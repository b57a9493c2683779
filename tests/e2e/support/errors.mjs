// AWS's SQS errors, as each protocol must carry them.
import assert from "node:assert/strict";

const PREFIXED = [
  "BatchEntryIdsNotDistinct",
  "BatchRequestTooLong",
  "EmptyBatchRequest",
  "InvalidBatchEntryId",
  "PurgeQueueInProgress",
  "QueueDeletedRecently",
  "TooManyEntriesInBatchRequest",
];
const QUERY_CODES = {
  ...Object.fromEntries(PREFIXED.map((shape) => [shape, `AWS.SimpleQueueService.${shape}`])),
  InvalidParameterValueException: "InvalidParameterValue",
  MissingRequiredParameterException: "MissingParameter",
  QueueDoesNotExist: "AWS.SimpleQueueService.NonExistentQueue",
  QueueNameExists: "QueueAlreadyExists",
};
const STATUSES = {
  OverLimit: [403],
  PurgeQueueInProgress: [403],
  ResourceNotFoundException: [404],
  ReceiptHandleIsInvalid: [400, 404],
};

function assertError(actual, shape, message) {
  const code = QUERY_CODES[shape] ?? shape;
  const context = JSON.stringify(actual);
  if (/json/.test(actual.headers["content-type"])) {
    assert.equal(actual.type, `com.amazonaws.sqs#${shape}`, context);
    assert.equal(actual.headers["x-amzn-query-error"], `${code};Sender`);
  } else {
    assert.equal(actual.code, code, context);
  }
  assert.ok((STATUSES[shape] ?? [400]).includes(actual.status), context);
  if (typeof message === "string") assert.equal(actual.message, message);
  else assert.match(actual.message, message);
}

/** Asserts that a bare JSON call's reply is the error with this JSON shape name. `message` is a string or a pattern. */
export function assertErrorReply({ status, headers, json }, shape, message = /./) {
  assertError({ status, headers, type: json?.__type, message: json?.message }, shape, message);
}

/** The same for a client's call, in either protocol. */
export function refused(call, shape, message = /./) {
  return assert.rejects(call, (error) => {
    if (error.reply) {
      assertErrorReply(error.reply, shape, message);
    } else {
      if (!error.$response) throw error;
      const { statusCode: status, headers } = error.$response;
      assertError({ status, headers, type: error.__type, code: error.Code, message: error.message }, shape, message);
    }
    return true;
  });
}

export const invalid = (call, message) => refused(call, "InvalidParameterValueException", message);

export const invalidValue = (call, parameter, value, reason) =>
  invalid(call, `Value ${value} for parameter ${parameter} is invalid. Reason: ${reason}`);

export const missing = (call, parameter) =>
  refused(call, "MissingRequiredParameterException", `The request must contain the parameter ${parameter}.`);

/** The `[Id or Ref, Code]` of each failed entry of a batch reply. */
export const failures = (reply) => (reply.Failed ?? []).map((entry) => [entry.Id ?? entry.Ref, entry.Code]);
