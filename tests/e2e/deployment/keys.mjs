// A server with a key file, and clients for its keys.
import { writeFileSync } from "node:fs";
import path from "node:path";
import { Sha256 } from "@aws-crypto/sha256-js";
import { SignatureV4 } from "@smithy/signature-v4";
import { sqsClient } from "../support/clients.mjs";
import { request } from "../support/http.mjs";
import { REGION, scratchFolder } from "../support/processes.mjs";
import { balanced, startServer } from "../support/server.mjs";

export const ROLES = ["admin", "operator", "producer", "consumer", "viewer"];

export const credentialsOf = (id) => ({ accessKeyId: id, secretAccessKey: `secret-of-${id}` });

export const allow = (Action, Resource = "*") => ({ Effect: "Allow", Action, Resource });

export function scratchFile(text, name = "file") {
  const file = path.join(scratchFolder(), name);
  writeFileSync(file, text);
  return file;
}

/** The harness's own key is an admin, each role has a key of its name, and `policies` maps more ids to statements. */
export function keyFileText(policies = {}) {
  const entry = (id, rights) => `- id: ${id}\n  secret: secret-of-${id}\n  ${rights}\n`;
  return [
    "- {id: test, secret: test, role: admin}\n",
    ...ROLES.map((role) => entry(role, `role: ${role}`)),
    ...Object.entries(policies).map(([id, Statement]) => entry(id, `policy: ${JSON.stringify({ Statement })}`)),
  ].join("");
}

/** The server gains `keyFile`, and `as(id)`, an SQS client. */
export async function startGuarded(t, policies, { args = [], ...options } = {}) {
  const keyFile = scratchFile(keyFileText(policies));
  const server = await startServer(t, { args: ["--keys", keyFile, ...args], ...options });
  const nodes = server.urls.map((url) => ({ url }));
  if (nodes.length > 1) await balanced(nodes, (url, target) => signedCall({ url }, "admin", target));
  return Object.assign(server, { keyFile, as: (id) => sqsClient(server.url, { credentials: credentialsOf(id) }) });
}

export function signerOf(id) {
  return new SignatureV4({ service: "sqs", region: REGION, credentials: credentialsOf(id), sha256: Sha256 });
}

/** A JSON call as the AWS SDK's signer signs it: `{method, headers, body}`. */
export function signedJson(server, id, target, input = {}, options = {}) {
  const { host, hostname, protocol } = new URL(server.url);
  const headers = { host, "content-type": "application/x-amz-json-1.0", "x-amz-target": target };
  const body = JSON.stringify(input);
  return signerOf(id).sign({ method: "POST", protocol, hostname, path: "/", headers, body }, options);
}

export async function signedCall(server, id, target, input) {
  return request(server.url, await signedJson(server, id, target, input));
}

/** Resolves to whether a call was let through, whatever else came of it. */
export function isAllowed(call) {
  return call.then(
    (reply) => reply.status !== 403,
    (error) => {
      if (!error.$metadata?.httpStatusCode) throw error;
      return error.$metadata.httpStatusCode !== 403;
    },
  );
}
