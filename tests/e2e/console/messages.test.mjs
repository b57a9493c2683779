import assert from "node:assert/strict";
import { binary, createPair, MIB, range, text } from "../support/queue.mjs";
import { Random } from "../support/random.mjs";
import { consoleTest } from "./tab.mjs";

const bodyOf = (tab) => tab.dialog.getByLabel("Body", { exact: true }).locator("pre");

async function editAndRedrive(tab, change) {
  await tab.press("Edit and redrive");
  const area = tab.page.getByLabel("New body");
  await area.fill(change(await area.inputValue()));
}

consoleTest("markup in a body, an attribute, an error or the address stays text", async (tab, server) => {
  const markup = `</pre><img src=x onerror=alert() id=planted><script>alert()</script><a href="javascript:alert()">`;
  const { source } = await createPair(server);
  await source.sendAll([markup, JSON.stringify({ [markup]: markup })], { MessageAttributes: { note: text(markup) } });
  await source.fail(await source.receive(), { error: markup, deadLetter: true });
  const planted = tab.page.locator("#planted, body script, [href^=javascript]");

  await tab.open(`queues/jobs-dlq?q=${encodeURIComponent(markup)}`);
  await tab.pickCause(/^<\/pre><img/);
  await tab.openRow(0);
  await tab.reads(bodyOf(tab), [markup]);
  await tab.sees(markup, tab.region("Timeline"));
  await tab.sees(markup, tab.region("Attributes"));
  await editAndRedrive(tab, (body) => body + markup);
  await tab.reads(tab.dialog.getByRole("insertion"), [markup + markup]);
  assert.equal(await planted.count(), 0);
  await tab.press("Cancel");
  await tab.press("Next message");
  await tab.reads(bodyOf(tab), [JSON.stringify({ [markup]: markup }, null, 2)]);
  assert.equal(await planted.count(), 0);
});

consoleTest(
  "a message shows its history, and is edited inside its envelope with numbers intact",
  async (tab, server) => {
    const Message = '{"id":18446744073709551615,"price":1.10,"tiny":1e-999,"tags":[],"mode":"bad"}';
    const envelope = {
      Type: "Notification",
      MessageId: "1",
      TopicArn: "arn:aws:sns:us-east-1:000000000000:news",
      Message,
    };
    const { source, dlq } = await createPair(server, { maxReceiveCount: 2 });
    await source.send(JSON.stringify(envelope), { MessageAttributes: { raw: binary(0, 255, 60) } });
    for (const error of ["first error", "second error"]) await source.fail(await source.receive(), { error });
    await source.exhaust();
    const [letter] = await dlq.list();

    await tab.open(`queues/jobs-dlq?ref=${encodeURIComponent(letter.Ref)}`);
    await tab.reads(bodyOf(tab), [
      '{\n  "id": 18446744073709551615,\n  "price": 1.10,\n  "tiny": 1e-999,\n  "tags": [],\n  "mode": "bad"\n}',
    ]);
    await tab.sees("Taken out of an SNS notification from news.");
    await tab.sees("00 ff 3c (3 bytes)");
    await tab.reads(tab.region("Timeline").locator("li > :not(time)"), [
      "Sent",
      ...["first error", "second error"].flatMap((error) => ["Received from jobs", error]),
      "Dead-lettered: it was received too often",
      "Expires",
    ]);
    await tab.page.getByLabel("Exactly as stored").check();
    await tab.reads(bodyOf(tab), [letter.Body]);

    await editAndRedrive(tab, (body) => body.slice(1));
    await tab.sees("The body was JSON, and this is not.");
    await tab.press("Cancel");
    await editAndRedrive(tab, (body) => body.replace("bad", "good"));
    await tab.reads(tab.dialog.getByRole("deletion"), ['  "mode": "bad"\n']);
    await tab.confirm("Redrive 1 message", "Redrove 1 message.");
    const [home] = await source.list();
    assert.deepEqual(
      [home.Body, home.MessageAttributes],
      [letter.Body.replace("bad", "good"), letter.MessageAttributes],
    );

    await tab.open(`queues/jobs-dlq?ref=${encodeURIComponent(letter.Ref)}`);
    await tab.sees("This message has left the queue");
  },
);

consoleTest("an edit keeps line ends, indentation and a byte-order mark", async (tab, server) => {
  const dead = ["one\r\nbad\r\n", '{\r\n\t"a" : "bad"\r\n}', '\ufeff{"a":"bad"}', '{"a": "bad", "b": "\\u00e9"}\n'];
  const { source } = await createPair(server, { dead });
  await tab.open("queues/jobs-dlq");
  for (const done of range(dead.length)) {
    await tab.sees(`1–${dead.length - done}, oldest first`);
    await tab.openRow(0);
    await editAndRedrive(tab, (body) => body.replace("bad", "good"));
    await tab.confirm("Redrive 1 message", "Redrove 1 message.");
  }
  assert.deepEqual(
    await source.listBodies(),
    dead.map((body) => body.replace("bad", "good")),
  );
});

consoleTest("bodies of 1 MiB are shown whole, edited and fixed", async (tab, server) => {
  const padded = (start, filler, end) => start.padEnd(MIB - end.length, filler) + end;
  const flat = padded("", "<b>words ", "bad");
  const deep = "[".repeat(MIB / 2) + "]".repeat(MIB / 2);
  const wide = padded('{"mode":"bad","items":[', "1234567,", "0]}");
  const { source } = await createPair(server);
  for (const body of [flat, deep, ...Array(9).fill(wide)]) await source.send(body);
  await source.exhaust();

  await tab.open("queues/jobs-dlq");
  await tab.openRow(1);
  await tab.sees("1,048,576 bytes");
  await tab.press("Previous message");
  await tab.sees("<b>words", bodyOf(tab));
  await tab.press(/^Show [\d,]+ more characters$/);
  assert.ok((await bodyOf(tab).textContent()) === flat);
  await tab.press("Edit and redrive");
  await tab.page.getByLabel("New body").press("Control+End");
  await tab.page.keyboard.press("Backspace");
  await tab.reads(tab.dialog.getByRole("deletion").locator("mark"), ["d"]);
  await tab.confirm("Redrive 1 message", "Redrove 1 message.");

  // More than one request can carry.
  await tab.fill("Search messages", "items");
  // The search starts after a pause, and drops what was ticked before.
  await tab.sees("Redrive matches");
  for (const rows of ["1–5", "6–9"]) {
    if (rows !== "1–5") await tab.press("Next");
    await tab.sees(`${rows}, oldest first`);
    await tab.page.getByLabel("Select this page").check();
  }
  await tab.press("Fix and redrive");
  await tab.fill("Field", "mode");
  await tab.fill("New value", "ok");
  await tab.confirm("Fix and redrive 9 messages", "Fixed and redrove 9 messages.");
  const expected = [flat.slice(0, -1), ...Array(9).fill(wide.replace("bad", "ok"))];
  assert.ok((await source.listBodies()).join() === expected.join());
});

consoleTest("setting a field changes no other byte of any JSON", async (tab, server) => {
  const random = new Random(7);
  const space = () => random.pick(["", "", " ", "\n  ", "\r\n", "\t"]);
  const list = (items, open, close) => open + space() + items.join(`${space()},${space()}`) + space() + close;
  const member = (key, json) => `"${key}"${space()}:${space()}${json}`;
  const some = (make) => range(random.between(0, 2)).map(make);
  const PLAIN = ["null", "-0.0", "1E+400", "18446744073709551617", '"\\u0041\\"}"', '"😀//"', '"order"'];
  function value(depth) {
    const kind = depth > 0 ? random.between(0, 2) : 0;
    if (kind === 0) return random.pick(PLAIN);
    if (kind === 1)
      return list(
        some(() => value(depth - 1)),
        "[",
        "]",
      );
    return list(
      some((n) => member(["lines", "order"][n], value(depth - 1))),
      "{",
      "}",
    );
  }
  const around = (key, json) =>
    list(
      [...some((n) => member(`a${n}`, value(3))), member(key, json), ...some((n) => member(`z${n}`, value(3)))],
      "{",
      "}",
    );
  const shapes = range(200).map(
    () => space() + around("order", around("lines", list([value(2), "HERE"], "[", "]"))) + space(),
  );
  const { source } = await createPair(server, { dead: shapes.map((shape) => shape.replace("HERE", value(2))) });

  await tab.open("queues/jobs-dlq");
  await tab.press("Fix and redrive");
  await tab.fill("Field", "order.lines[1]");
  await tab.fill("New value", "9007199254740993");
  for (const box of await tab.page.getByLabel("Only where it is now").all()) await box.uncheck();
  await tab.confirm("Fix and redrive 200 messages", "Fixed and redrove 200 messages.");
  assert.deepEqual(
    await source.listBodies(),
    shapes.map((shape) => shape.replace("HERE", "9007199254740993")),
  );
});

consoleTest("the list follows a queue whose messages change while its depth stays", async (tab, server) => {
  const { dlq } = await createPair(server, { dead: ["before"] });
  await tab.open("queues/jobs-dlq");
  await tab.listsBodies(["before"]);
  await tab.page.context().setOffline(true);
  await dlq.drain();
  await dlq.send("after");
  await tab.page.context().setOffline(false);
  await tab.listsBodies(["after"]);
});
