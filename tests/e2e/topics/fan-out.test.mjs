import assert from "node:assert/strict";
import { queryCall } from "../support/http.mjs";
import { binary, bodiesOf, createQueue, numbered, text } from "../support/queue.mjs";
import { serverTest } from "../support/server.mjs";
import { RAW, click, createTopic, fails, invalidParameter, isSigned, topicArn } from "./topic.mjs";

serverTest("one queue gets a signed envelope, and a raw one the message and its attributes", async (server) => {
  const topic = await createTopic(server);
  const [plain, raw] = [await topic.queue("plain"), await topic.queue("raw", RAW)];
  const Message = 'line\r\n"two" \\ é 😀 <&>';
  const MessageAttributes = { kind: text("a"), bytes: binary(0, 255) };
  const { MessageId } = await topic.publish(Message, { Subject: "Hi", MessageAttributes });

  const wrapped = await plain.receiveOne();
  const envelope = JSON.parse(wrapped.Body);
  const { Timestamp, Signature, SigningCertURL, UnsubscribeURL, ...rest } = envelope;
  assert.deepEqual(rest, {
    Type: "Notification",
    MessageId,
    TopicArn: topic.arn,
    Subject: "Hi",
    Message,
    SignatureVersion: "1",
    MessageAttributes: { kind: { Type: "String", Value: "a" }, bytes: { Type: "Binary", Value: "AP8=" } },
  });
  assert.match(Timestamp, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);
  assert.equal(Buffer.from(Signature, "base64").length, 256);
  assert.ok(await isSigned(envelope));
  assert.ok(!(await isSigned({ ...envelope, Subject: "Ho" })));
  assert.equal((await click(SigningCertURL)).status, 200);
  assert.equal(wrapped.MessageAttributes, undefined);
  assert.notEqual(wrapped.MessageId, MessageId);

  const bare = await raw.receiveOne();
  assert.deepEqual([bare.Body, bare.MessageAttributes], [Message, MessageAttributes]);

  await topic.set("SignatureVersion", 2);
  await topic.publish("\u001b[31m \uffff");
  const second = JSON.parse((await plain.receiveOne()).Body);
  assert.deepEqual([second.SignatureVersion, second.Message, second.Subject], ["2", "\u001b[31m \uffff", undefined]);
  assert.ok(await isSigned(second));

  // Reading a queue gives no right to end its subscription.
  assert.equal((await click(UnsubscribeURL)).status, 403);
  assert.equal((await plain.subscription.attributes()).ConfirmationWasAuthenticated, "true");
});

serverTest("links start with the public URL", { args: ["--public-url", "https://queues.example/"] }, async (server) => {
  const topic = await createTopic(server);
  const queue = await topic.queue("jobs");
  await topic.publish("x");
  const { SigningCertURL, UnsubscribeURL } = JSON.parse((await queue.receiveOne()).Body);
  assert.match(SigningCertURL, /^https:\/\/queues\.example\/SimpleNotificationService-\w+\.pem$/);
  assert.ok(UnsubscribeURL.startsWith(`https://queues.example/?Action=Unsubscribe&SubscriptionArn=${topic.arn}:`));
});

serverTest("filters choose by attributes or by the body", async (server) => {
  const topic = await createTopic(server);
  const big = await topic.queue("big", { ...RAW, FilterPolicy: { size: [{ numeric: [">=", 10] }] } });
  const red = await topic.queue("red", { ...RAW, FilterPolicy: { colours: [{ prefix: "re" }] } });
  const FilterPolicy = { order: { $or: [{ state: ["new"] }, { rush: [true] }] } };
  const urgent = await topic.queue("urgent", { ...RAW, FilterPolicy, FilterPolicyScope: "MessageBody" });
  const attributes = (size, colours) => ({
    size: { DataType: "Number", StringValue: size },
    colours: { DataType: "String.Array", StringValue: JSON.stringify(colours) },
  });
  const messages = ['{"order":{"state":"new"}}', '{"order":{"rush":true}}', "not JSON"];
  await topic.publishBatch([
    { Message: messages[0], MessageAttributes: attributes("10.0", ["blue"]) },
    { Message: messages[1] },
    { Message: messages[2], MessageAttributes: attributes("9", ["blue", "red"]) },
  ]);
  assert.deepEqual(await big.listBodies(), [messages[0]]);
  assert.deepEqual(await red.listBodies(), [messages[2]]);
  assert.deepEqual(await urgent.listBodies(), messages.slice(0, 2));

  await big.subscription.set("FilterPolicy", {});
  await topic.publish("any");
  assert.deepEqual(await big.listBodies(), [messages[0], "any"]);
});

serverTest("a message arrives as a send: with the queue's delay, its group and its trace", async (server) => {
  const topic = await createTopic(server);
  const queue = await topic.queue("jobs", RAW, { DelaySeconds: 600 });
  const Message = JSON.stringify({ default: "for others", sqs: "for queues", GCM: {} });
  const input = { Version: "2010-03-31", TargetArn: topic.arn, Message, MessageStructure: "json", MessageGroupId: "t" };
  await queryCall(server.url, "Publish", input, { headers: { "x-amzn-trace-id": "Root=1-2-3" } });
  await queue.assertDepth({ delayed: 1 });
  await server.advance(600);
  const { Body, Attributes } = await queue.receiveOne();
  assert.deepEqual([Body, Attributes.MessageGroupId, Attributes.AWSTraceHeader], ["for queues", "t", "Root=1-2-3"]);
});

serverTest("a FIFO topic deduplicates, keeps order and signs nothing", async (server) => {
  const topic = await createTopic(server, "events.fifo");
  const [fifo, standard] = [await topic.queue("jobs.fifo"), await topic.queue("jobs", RAW)];
  const send = (message, id) => topic.publish(message, { MessageGroupId: "g", MessageDeduplicationId: id });
  const [first, repeat, second] = [await send("a", "1"), await send("again", "1"), await send("b", "2")];
  assert.deepEqual([repeat.MessageId, repeat.SequenceNumber], [first.MessageId, first.SequenceNumber]);
  assert.ok(second.SequenceNumber > first.SequenceNumber);

  const [a, b] = await fifo.receive();
  const envelope = JSON.parse(a.Body);
  const fields = ["Message", "MessageId", "SequenceNumber", "Timestamp", "TopicArn", "Type", "UnsubscribeURL"];
  assert.deepEqual(Object.keys(envelope).sort(), fields);
  assert.deepEqual([envelope.MessageId, envelope.SequenceNumber], [first.MessageId, first.SequenceNumber]);
  assert.deepEqual([b.Attributes.MessageGroupId, b.Attributes.MessageDeduplicationId], ["g", "2"]);
  const copies = await standard.drain();
  assert.deepEqual(bodiesOf(copies), ["a", "b"]);
  assert.equal(copies[0].Attributes.MessageGroupId, undefined);

  await invalidParameter(topic.publish("x"), "The MessageGroupId parameter is required for FIFO topics");
  await invalidParameter(send("x"), /should either have ContentBasedDeduplication/);
  await topic.set("ContentBasedDeduplication", true);
  await server.advance(301);
  await send("later", "1");
  await send("same");
  await send("same");
  await topic.set("FifoThroughputScope", "MessageGroup");
  await topic.publishBatch(["x", "y", "y"].map((MessageGroupId) => ({ Message: "each", MessageGroupId })));
  assert.deepEqual(await standard.listBodies(), ["later", "same", "each", "each"]);
});

serverTest("a bad publish is refused whole", async (server) => {
  const topic = await createTopic(server);
  const queue = await topic.queue("jobs", RAW);
  const limit = 256 * 1024;
  await invalidParameter(topic.publish(""), "Empty message");
  await invalidParameter(topic.publish("x".repeat(limit), { MessageAttributes: { a: text("b") } }), "Message too long");
  for (const Subject of ["", "a\nb", "x".repeat(101)])
    await invalidParameter(topic.publish("x", { Subject }), "Subject");
  const structured = (message) => topic.publish(message, { MessageStructure: "json" });
  await invalidParameter(structured('{"sqs":"x"}'), "Message Structure - No default entry in JSON message body");
  await invalidParameter(structured("{"), "Message Structure - JSON message body failed to parse");
  await invalidParameter(topic.publish("x", { MessageDeduplicationId: "1" }), /not valid for this topic type/);
  await fails(topic.publish("x", { MessageAttributes: { "AWS.SNS.Subject": text("b") } }), "ParameterValueInvalid");
  await fails(topic.publish("x", { TopicArn: topicArn("missing") }), "NotFound", "Topic does not exist");
  await invalidParameter(topic.publish("x", { TopicArn: topic.arn.replace("east", "west") }), "TopicArn");
  await invalidParameter(topic.publish("x", { TopicArn: "a:b" }), /must have at least 6 elements, not 2/);
  await invalidParameter(topic.sns.publish({ Message: "x", PhoneNumber: "+15555550100" }), /does not support SMS/);
  await fails(topic.sns.listPlatformApplications({}), "InvalidAction", /does not support SMS or mobile push/);

  const batch = (count, fields) => topic.publishBatch(numbered(count).map((Message) => ({ Message, ...fields })));
  await fails(batch(0), "EmptyBatchRequest");
  await fails(batch(11), "TooManyEntriesInBatchRequest");
  await fails(batch(2, { Id: "a" }), "BatchEntryIdsNotDistinct");
  await fails(batch(1, { Id: "a.b" }), "InvalidBatchEntryId");
  await fails(batch(2, { Message: "x".repeat(limit / 2 + 1) }), "BatchRequestTooLong");
  await invalidParameter(topic.publishBatch([{ Message: "good" }, { Message: "" }]), "Empty message");
  await queue.assertDepth({});

  const { Successful, Failed } = await batch(2, { Message: "x".repeat(limit / 2) });
  assert.deepEqual([Successful.map(({ Id }) => Id), Failed], [["0", "1"], []]);
  await topic.set("MaximumMessageSize", 4 * limit);
  await topic.publish("x".repeat(4 * limit));
  await queue.assertDepth({ visible: 3 });
});

serverTest("a queue that is made after its subscription gets later messages", async (server) => {
  const topic = await createTopic(server);
  await topic.subscribe("sqs", "arn:aws:sqs:us-east-1:000000000000:late", RAW);
  await topic.publish("early");
  const queue = await createQueue(server, "late");
  await topic.publish("in time");
  assert.deepEqual(await queue.listBodies(), ["in time"]);
});
