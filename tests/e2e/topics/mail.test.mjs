import assert from "node:assert/strict";
import { test } from "node:test";
import { makeCertificate } from "../deployment/certificate.mjs";
import { request } from "../support/http.mjs";
import { programPath, run } from "../support/processes.mjs";
import { createQueue } from "../support/queue.mjs";
import { serverTest, startServer } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";
import { linkIn, startMailServer } from "./peers.mjs";
import { click, createTopic, deadLettersTo, invalidParameter, isSigned } from "./topic.mjs";

function mailTest(name, body) {
  test(name, async (t) => {
    const smtp = await startMailServer(t);
    const server = await startServer(t, { args: smtp.args });
    await body(await createTopic(server), smtp, server);
  });
}

mailTest("a person confirms, is notified and unsubscribes", async (topic, smtp) => {
  await smtp.join(topic, "ann+oncall@example.com");
  const message = `Größe: 5 €\n.\n${"long ".repeat(5000)}\nQUIT`;
  await topic.publish(message, { Subject: 'ALARM: "orders" in EU' });
  const [invitation, mail] = await smtp.received(2);
  assert.match(invitation.text, new RegExp(topic.arn));
  assert.deepEqual([mail.from, mail.to], ["nixie@example.com", ["ann+oncall@example.com"]]);
  assert.equal(mail.headers.subject, 'ALARM: "orders" in EU');
  assert.equal(mail.headers.from, "Nixie Notifications <nixie@example.com>");
  assert.ok(mail.text.startsWith(`${message}\n\n--\n`));

  // A mail scanner gets no further than the page.
  assert.match((await click(linkIn(mail))).text, /<form method=post>/);
  assert.equal((await topic.attributes()).SubscriptionsConfirmed, "1");
  assert.equal((await request(linkIn(mail), { method: "POST" })).status, 200);
  assert.match((await smtp.received(3))[2].headers.subject, /Unsubscribe Confirmation/);
  assert.equal((await topic.subscriptions())[0].SubscriptionArn, "Deleted");
});

mailTest("email-json carries the signed envelope, and text cannot add a header", async (topic, smtp) => {
  await topic.set("DisplayName", 'Ops" <x@example.com>\r\nBcc: eve@example.com');
  await topic.subscribe("email-json", "bot@example.com");
  await click(JSON.parse((await smtp.received(1))[0].text).SubscribeURL);
  const Subject = `Überlauf =?x?= ${"€".repeat(80)}`;
  await topic.publish(JSON.stringify({ default: "plain", "email-json": "own" }), { Subject, MessageStructure: "json" });
  const { headers, text, to } = (await smtp.received(2))[1];
  assert.deepEqual([headers.subject, headers.bcc, to], [Subject, undefined, ["bot@example.com"]]);
  assert.match(headers.from, /" <nixie@example.com>$/);
  assert.equal(JSON.parse(text).Message, "own");
  assert.ok(await isSigned(JSON.parse(text)));

  for (const address of ["ann", "a@b@c", "Ann <a@b.c>", "a@b.c\r\nRCPT TO:<e@f.g>", "a@b.c,d@e.f"]) {
    await invalidParameter(topic.subscribe("email", address), "Email address");
  }
});

mailTest("refused mail is dead-lettered, and deferred mail is sent again", async (topic, smtp, server) => {
  const dlq = await createQueue(server, "dlq");
  const refused = await smtp.join(topic, "nobody@example.com", deadLettersTo(dlq));
  await smtp.join(topic, "busy@example.com", deadLettersTo(dlq));
  await topic.publish("hello");
  const dead = await eventually(async () => (await dlq.list())[0] ?? assert.fail("no dead letter"));
  assert.equal(JSON.parse(dead.Body).Message, "hello");
  assert.equal(dead.Death.SourceArn, refused.arn);
  assert.match(dead.Death.Attempts[0].Error, /^SMTP 550/);

  await eventually(async () => {
    await server.advance(2);
    assert.deepEqual((await smtp.received(2))[2]?.to, ["busy@example.com"]);
  });
  await dlq.assertDepth({ visible: 1 });
});

// curl takes this name for loopback, and Nixie for another machine.
const REMOTE = "mail.localhost";
const LOGIN = "ann%40example.com:p%3Ass";

async function inviteThrough(t, url, trusted) {
  const args = ["--smtp-url", url, "--mail-from", "nixie@example.com"];
  const server = await startServer(t, { args, env: { SSL_CERT_FILE: trusted?.cert } });
  await (await createTopic(server)).subscribe("email", "bob@example.com");
  return server;
}

for (const scheme of ["smtp", "smtps"]) {
  test(`${scheme}:// logs in over TLS`, async (t) => {
    const certificate = await makeCertificate(undefined, REMOTE);
    const smtp = await startMailServer(t, scheme, certificate.cert, certificate.key);
    await inviteThrough(t, `${scheme}://${LOGIN}@${REMOTE}:${smtp.port}`, certificate);
    const [{ to, login }] = await smtp.received(1);
    assert.deepEqual([to, login], [["bob@example.com"], "ann@example.com"]);
  });
}

test("no mail leaves with a wrong password, an unknown certificate or no STARTTLS, and the log says why", async (t) => {
  const certificate = await makeCertificate(undefined, REMOTE);
  const [secure, plain] = [
    await startMailServer(t, "smtp", certificate.cert, certificate.key),
    await startMailServer(t),
  ];
  for (const [smtp, login, trusted, reason] of [
    [secure, "ann%40example.com:hunter2", certificate, /535|Login denied/],
    [secure, LOGIN, undefined, /certificate/],
    [plain, LOGIN, certificate, /STARTTLS/],
  ]) {
    const server = await inviteThrough(t, `smtp://${login}@${REMOTE}:${smtp.port}`, trusted);
    await server.logs(reason);
    assert.doesNotMatch(server.child.stderr, /hunter2|p%3Ass|p:ss/);
    assert.deepEqual(await smtp.received(0), []);
    await server.kill();
  }
});

serverTest("without a mail server, a subscription is refused with advice", async (server) => {
  await invalidParameter((await createTopic(server)).subscribe("email", "a@example.com"), /--smtp-url and --mail-from/);
});

test("bad mail settings stop the start, and the password is not repeated", async () => {
  for (const [url, from, complaint] of [
    ["http://ann:secret@127.0.0.1", "a@example.com", /--smtp-url takes/],
    ["smtp://127.0.0.1", "Ann", /--mail-from takes/],
  ]) {
    const args = ["--ephemeral", "--listen", "127.0.0.1:0", "--smtp-url", url, "--mail-from", from];
    const { code, stderr } = await run(programPath("nixie"), args);
    assert.equal(code, 1);
    assert.match(stderr, complaint);
    assert.doesNotMatch(stderr, /secret/);
  }
});
