// Stock AWS clients, aimed at a test server with dummy keys.
import assert from "node:assert/strict";
import http from "node:http";
import { SQS } from "@aws-sdk/client-sqs";
import { STS } from "@aws-sdk/client-sts";
import { AwsQueryProtocol } from "@aws-sdk/core/protocols";
import { jsonCall } from "./http.mjs";
import { CREDENTIALS, REGION, run } from "./processes.mjs";

// The SDK reads this process's environment and home folder, which may be set up for a real account.
for (const name of Object.keys(process.env).filter((name) => name.startsWith("AWS_"))) delete process.env[name];
Object.assign(process.env, {
  AWS_CONFIG_FILE: "/dev/null",
  AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
  AWS_EC2_METADATA_DISABLED: "true",
  AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: "true",
});

// One attempt only: a retry would hide a failure.
export const settings = (endpoint) => ({
  endpoint,
  region: REGION,
  credentials: { ...CREDENTIALS },
  maxAttempts: 1,
});

export function sqsClient(endpoint, overrides = {}) {
  return new SQS({ ...settings(endpoint), useQueueUrlAsEndpoint: false, ...overrides });
}

// The SDK's methods over bare JSON calls, which take a fraction of its CPU time.
function bulkClient(endpoint) {
  const agent = new http.Agent({ keepAlive: true });
  const method = (name) => async (input) => {
    const reply = await jsonCall(endpoint, `AmazonSQS.${name[0].toUpperCase()}${name.slice(1)}`, input, { agent });
    if (reply.status === 200) return reply.json ?? {};
    throw Object.assign(new Error(`${name}: ${reply.status} ${reply.text}`), { reply });
  };
  return new Proxy({ destroy: () => agent.destroy() }, { get: (own, name) => own[name] ?? method(name) });
}

/** Makers of SQS clients that share the SDK's interface: `json` and `query` are the SDK, and `bulk` is for load. */
export const SQS_CLIENTS = {
  json: sqsClient,
  query: (endpoint, overrides) => sqsClient(endpoint, { protocol: AwsQueryProtocol, ...overrides }),
  bulk: bulkClient,
};

export function stsClient(endpoint) {
  return new STS(settings(endpoint));
}

/** Runs Debian's aws CLI, or $NIXIE_TEST_AWS_CLI, and resolves to `{code, signal, stdout, stderr}`. */
export function runAwsCli(endpoint, args, { region = REGION } = {}) {
  const program = process.env.NIXIE_TEST_AWS_CLI ?? "/usr/bin/aws";
  return run(program, ["--endpoint-url", endpoint, "--region", region, "--output", "json", ...args]);
}

/** The parsed output of an aws CLI command that must succeed; `{}` if it printed nothing. */
export async function awsCli(endpoint, args, options) {
  const { code, stdout, stderr } = await runAwsCli(endpoint, args, options);
  assert.equal(code, 0, `aws ${args.join(" ")}\n${stderr}`);
  return JSON.parse(stdout.trim() || "{}");
}
