// Stands between `dlq` and a test server, and misbehaves as real SQS and real networks do.
import { once } from "node:events";
import http from "node:http";
import { buffer } from "node:stream/consumers";

/** From a rule: close the connection without a reply. */
export const DROP = Symbol("drop");

export const ok = (json) => ({ status: 200, json });
export const refusal = (status, code) => ({ status, json: { __type: `com.amazonaws.sqs#${code}`, message: code } });

/** The same as SNS and CloudWatch say it. */
export const xmlRefusal = (status, code) => ({
  status,
  body: `<ErrorResponse><Error><Code>${code}</Code><Message>no</Message></Error></ErrorResponse>`,
});

/** And as Lambda does. */
export const lambdaRefusal = (status, code) => ({ status, headers: { "x-amzn-errortype": `${code}:x` }, json: {} });

/** Answers a batch call, failing the entries for which `failure` gives `{Code, SenderFault}` and passing on the rest. */
export async function failEntries(call, failure) {
  const verdicts = call.input.Entries.map((entry) => ({ entry, failed: failure(entry) }));
  const Entries = verdicts.filter((one) => !one.failed).map((one) => one.entry);
  const Failed = verdicts
    .filter((one) => one.failed)
    .map((one) => ({ Id: one.entry.Id, Message: "no", ...one.failed }));
  const { json } = Entries.length > 0 ? await call.forward({ ...call.input, Entries }) : ok({});
  return ok({ ...json, Failed: [...(json.Failed ?? []), ...Failed] });
}

const LAMBDA_ACTIONS = {
  functions: "ListFunctions",
  configuration: "GetFunctionConfiguration",
  list: "ListFunctionEventInvokeConfigs",
  "event-source-mappings": "ListEventSourceMappings",
  invocations: "Invoke",
};

function decode({ url, headers }, body) {
  if (headers["x-amz-target"]) return { action: headers["x-amz-target"].split(".")[1], input: JSON.parse(body) };
  const action = LAMBDA_ACTIONS[url.split("?")[0].split("/").at(-1)];
  const input = Object.fromEntries(new URLSearchParams(action ? url.split("?")[1] : body.toString()));
  return { action: action ?? input.Action, input };
}

export async function startProxy(t, upstream, { nixie }) {
  const agent = new http.Agent({ keepAlive: true });
  const rules = new Map();
  const calls = [];
  const counts = {};

  // An SQS reply has `json`; those of the other services have `body`, and their own headers.
  async function forward({ method, url, headers }, body) {
    const passed = Object.entries(headers).filter(([name]) => /^(authorization|content-type|x-amz-.*)$/.test(name));
    const path = new URL(url, upstream);
    const options = { method, agent, path: path.pathname + path.search, headers: Object.fromEntries(passed) };
    const [reply] = await once(http.request(upstream, options).end(body), "response");
    const [status, content] = [reply.statusCode, await buffer(reply)];
    if (!headers["x-amz-target"]) return { status, headers: reply.headers, body: content };
    const version = nixie && { "x-nixie-version": reply.headers["x-nixie-version"] };
    return { status, headers: version, json: JSON.parse(content.toString() || "{}") };
  }

  async function serve(request, response) {
    const body = await buffer(request);
    const { method, headers, url: path } = request;
    const call = { ...decode(request, body), body, method, headers, path, at: Date.now() };
    call.forward = (input) => forward(request, input ? JSON.stringify(input) : body);
    call.number = counts[call.action] = (counts[call.action] ?? 0) + 1;
    calls.push(call);
    const reply = (await (rules.get(call.action) ?? rules.get("*"))?.(call)) ?? (await call.forward());
    if (reply === DROP) return request.socket.destroy();
    response.writeHead(reply.status, { "content-type": "application/x-amz-json-1.0", ...reply.headers });
    response.end(reply.body ?? JSON.stringify(reply.json));
  }

  // A failure to reach the server looks the same from outside as it would without a proxy.
  const server = http.createServer((request, response) =>
    serve(request, response).catch(() => request.socket.destroy()),
  );
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close();
    server.closeAllConnections();
    agent.destroy();
  });
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** Calls `rule` for each call of the action, or of any for `*`. Unless it gives a reply, the call is passed on. */
    on: (action, rule) => rules.set(action, rule),
    clear: () => rules.clear(),
    calls: (action) => calls.filter((one) => !action || one.action === action),
    /** The entries of all calls of a batch action so far. */
    entries: (action) => calls.filter((one) => one.action === action).flatMap((one) => one.input.Entries),
  };
}
