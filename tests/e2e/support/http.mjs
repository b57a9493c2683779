// HTTP without an SDK in between: any method, header or body.
import http from "node:http";

/** Resolves to `{status, headers, text}`, with `json` if the reply is JSON. Without an `agent` it has its own connection. */
export function request(url, { method = "GET", headers = {}, body, agent = false } = {}) {
  return new Promise((resolve, reject) => {
    const onReply = (reply) => {
      let text = "";
      reply.setEncoding("utf8").on("error", reject);
      reply.on("data", (part) => (text += part));
      reply.on("end", () => {
        const isJson = text !== "" && /json/.test(reply.headers["content-type"]);
        resolve({
          status: reply.statusCode,
          headers: reply.headers,
          text,
          json: isJson ? JSON.parse(text) : undefined,
        });
      });
    };
    const sent = http.request(url, { method, headers, agent, timeout: 40_000 }, onReply);
    sent.on("timeout", () => sent.destroy(new Error(`no reply from ${url}`)));
    sent.on("error", reject).end(body);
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
