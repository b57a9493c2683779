// Stands between `dlq` and a test server, and misbehaves as real SQS and real networks do.
import { once } from "node:events";
import http from "node:http";
import { buffer } from "node:stream/consumers";

/** From a rule: close the connection without a reply. */
export const DROP = Symbol("drop");

export const ok = (json) => ({ status: 200, json });
export const refusal = (status, code) => ({ status, json: { __type: `com.amazonaws.sqs#${code}`, message: code } });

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

export async function startProxy(t, upstream, { nixie }) {
  const agent = new http.Agent({ keepAlive: true });
  const rules = new Map();
  const calls = [];

  async function forward(headers, input) {
    const { authorization, "content-type": type, "x-amz-target": target, "x-amz-date": date } = headers;
    const passed = { authorization, "content-type": type, "x-amz-target": target, "x-amz-date": date };
    const request = http.request(upstream, { method: "POST", agent, headers: passed }).end(JSON.stringify(input));
    const [reply] = await once(request, "response");
    const version = nixie && { "x-nixie-version": reply.headers["x-nixie-version"] };
    return { status: reply.statusCode, headers: version, json: JSON.parse((await buffer(reply)).toString() || "{}") };
  }

  async function serve(request, response) {
    const body = await buffer(request);
    const action = request.headers["x-amz-target"].split(".")[1];
    const call = { action, body, input: JSON.parse(body), headers: request.headers, path: request.url, at: Date.now() };
    call.forward = (input = call.input) => forward(request.headers, input);
    call.number = calls.filter((one) => one.action === action).length + 1;
    calls.push(call);
    const reply = (await (rules.get(action) ?? rules.get("*"))?.(call)) ?? (await call.forward());
    if (reply === DROP) return request.socket.destroy();
    response.writeHead(reply.status, { "content-type": "application/x-amz-json-1.0", ...reply.headers });
    response.end(JSON.stringify(reply.json));
  }

  // A failure to reach the server looks the same from outside as it would without a proxy.
  const server = http.createServer((request, response) =>
    serve(request, response).catch(() => request.socket.destroy()),
  );
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    server.close().closeAllConnections();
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
