// Webhooks and a mail server, on loopback.
import assert from "node:assert/strict";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { request } from "../support/http.mjs";
import { Child } from "../support/processes.mjs";
import { eventually } from "../support/wait.mjs";
import { click } from "./topic.mjs";

/** Waits until `list()` has at least `count` items, and returns them all. */
const gathered = (list, count) =>
  eventually(() => {
    assert.ok(list().length >= count, `${list().length} of ${count} have come`);
    return list();
  });

/**
 * A webhook whose `calls` are `{headers, body, type}`. It answers confirmations with 200, and notifications with the
 * status that `hook.answer(call, response)` resolves to. With `tls`, a key and a certificate, it speaks HTTPS.
 */
export async function startWebhook(t, tls) {
  const hook = { calls: [], answer: () => 200 };
  const serve = async (incoming, response) => {
    const { headers } = incoming;
    const body = await text(incoming).catch(() => undefined);
    if (body === undefined) return;
    const call = { headers, body, type: headers["x-amz-sns-message-type"] };
    hook.calls.push(call);
    response.statusCode = call.type === "Notification" ? await hook.answer(call, response) : 200;
    response.end(response.statusCode === 200 ? "" : "no thanks");
  };
  const server = (tls ? https.createServer(tls, serve) : http.createServer(serve)).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => {
    server.close();
    server.closeAllConnections();
  });
  const protocol = tls ? "https" : "http";
  const ofType = (type) => () => hook.calls.filter((call) => call.type === type);
  return Object.assign(hook, {
    url: `${protocol}://127.0.0.1:${server.address().port}/hook`,
    /** Waits for so many calls of a type, and returns all of that type. */
    received: (count, type = "Notification") => gathered(ofType(type), count),
    /** Subscribes to `topic`, and confirms. */
    async join(topic, attributes) {
      const earlier = ofType("SubscriptionConfirmation")().length;
      const subscription = await topic.subscribe(protocol, hook.url, attributes);
      const { body } = (await hook.received(earlier + 1, "SubscriptionConfirmation")).at(-1);
      assert.equal((await request(JSON.parse(body).SubscribeURL)).status, 200);
      return subscription;
    },
  });
}

export const linkIn = (mail) => mail.text.match(/^http\S+$/gm).at(-1);

/**
 * aiosmtpd, with the `words` that mail_server.py takes. `args` are the flags that make nixie use it, and a mail is
 * `{from, to, headers, text, login}`.
 */
export async function startMailServer(t, ...words) {
  const script = fileURLToPath(new URL("mail_server.py", import.meta.url));
  const child = new Child("/usr/bin/python3", ["-u", script, ...words]);
  t.after(() => child.signal("SIGKILL"));
  const [, port] = await child.waitForOutput(/^port (\d+)\n/);
  const mails = () => child.stdout.split("\n").slice(1, -1).map(JSON.parse);
  const received = (count) => gathered(mails, count);
  return {
    port,
    args: ["--smtp-url", `smtp://127.0.0.1:${port}`, "--mail-from", "nixie@example.com"],
    /** Waits for so many mails, and returns all. */
    received,
    /** Subscribes `address` to `topic`, and confirms. */
    async join(topic, address, attributes) {
      const earlier = mails().length;
      const subscription = await topic.subscribe("email", address, attributes);
      assert.equal((await click(linkIn((await received(earlier + 1)).at(-1)))).status, 200);
      return subscription;
    },
  };
}
