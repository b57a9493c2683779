// HTTP without an SDK in between: any method, header or body.
import http from "node:http";

/** One request on its own connection. Resolves to `{status, headers, text}`, with `json` if the reply is JSON. */
export function request(url, { method = "GET", headers = {}, body, signal = AbortSignal.timeout(40_000) } = {}) {
  return new Promise((resolve, reject) => {
    const onReply = (reply) => {
      let text = "";
      reply.setEncoding("utf8").on("error", reject);
      reply.on("data", (part) => (text += part));
      reply.on("end", () => {
        const isJson = text !== "" && /json/.test(reply.headers["content-type"]);
        resolve({ status: reply.statusCode, headers: reply.headers, text, json: isJson ? JSON.parse(text) : undefined });
      });
    };
    http.request(url, { method, headers, signal, agent: false }, onReply).on("error", reject).end(body);
  });
}

/** A call in the JSON protocol. `target` is like `AmazonSQS.ListQueues`; a string or Buffer is sent as it is. */
export function jsonCall(url, target, input = {}, { headers, ...options } = {}) {
  return request(url, {
    method: "POST",
    headers: { "content-type": "application/x-amz-json-1.0", "x-amz-target": target, ...headers },
    body: typeof input === "string" || Buffer.isBuffer(input) ? input : JSON.stringify(input),
    ...options,
  });
}

/** A call in the Query protocol, as a form POST. */
export function queryCall(url, action, parameters = {}, { headers, ...options } = {}) {
  return request(url, {
    method: "POST",
    headers: { "content-type": "application/x-www-form-urlencoded", ...headers },
    body: new URLSearchParams({ Action: action, Version: "2012-11-05", ...parameters }).toString(),
    ...options,
  });
}
