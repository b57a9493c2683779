// Bare calls to each service, which no SDK checks first. Each resolves to the HTTP reply.
import { functionArn, ROLE } from "../functions/scene.mjs";
import { zipOf } from "../functions/zip.mjs";
import { jsonCall, queryCall, request } from "../support/http.mjs";
import { ACCOUNT, REGION } from "../support/processes.mjs";
import { arnOf, range } from "../support/queue.mjs";

export const TOPIC = `arn:aws:sns:${REGION}:${ACCOUNT}:events`;

/** An object with the members `k0`, `k1` and so on. */
export const members = (count, value) => Object.fromEntries(range(count).map((n) => [`k${n}`, value]));

export function callsTo(server, agent) {
  const sns = (action, input) =>
    queryCall(server.url, action, { Version: "2010-03-31", TopicArn: TOPIC, ...input }, { agent });
  const lambda = (method, path, body, headers) =>
    request(`${server.url}/2015-03-31/${path}`, { method, body, headers, agent });
  return {
    sns,
    lambda,
    sqs: (action, input) => jsonCall(server.url, `AmazonSQS.${action}`, { QueueUrl: "jobs", ...input }, { agent }),
    nixie: (action, input) => jsonCall(server.url, `Nixie.${action}`, input, { agent }),
    cloudwatch: (action, input) => jsonCall(server.url, `GraniteServiceVersion20100801.${action}`, input, { agent }),
    post: (path, headers, body) => request(server.url + path, { method: "POST", headers, body, agent }),
    subscribe: (queue, policy) =>
      sns("Subscribe", {
        Protocol: "sqs",
        Endpoint: arnOf(queue),
        "Attributes.entry.1.key": "FilterPolicyScope",
        "Attributes.entry.1.value": "MessageBody",
        "Attributes.entry.2.key": "FilterPolicy",
        "Attributes.entry.2.value": typeof policy === "string" ? policy : JSON.stringify(policy),
      }),
    createFunction: (name, files = { "index.js": "" }) =>
      lambda(
        "POST",
        "functions",
        JSON.stringify({
          FunctionName: functionArn(name),
          Runtime: "nodejs20.x",
          Handler: "index.handler",
          Role: ROLE,
          Code: { ZipFile: zipOf(files).toString("base64") },
        }),
      ),
  };
}
