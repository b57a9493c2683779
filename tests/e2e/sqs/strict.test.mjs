import { invalid, refused } from "../support/errors.mjs";
import { createQueue } from "../support/queue.mjs";
import { sqsTest } from "../support/server.mjs";

const STRICT = { args: ["--strict"] };
const DELETED_RECENTLY =
  "You must wait 60 seconds after deleting a queue before you can create another with the same name.";

sqsTest("--strict refuses a dot in a name, except in .fifo", STRICT, async (server) => {
  for (const name of ["jobs.dlq", "jobs.dlq.fifo"]) await invalid(createQueue(server, name));
  await createQueue(server, "jobs.fifo");
});

sqsTest("--strict keeps a deleted name for 60 seconds", STRICT, async (server) => {
  await (await createQueue(server)).call("deleteQueue");
  await refused(createQueue(server), "QueueDeletedRecently", DELETED_RECENTLY);
  await createQueue(server, "other");
  await server.advance(50);
  await refused(createQueue(server), "QueueDeletedRecently", DELETED_RECENTLY);
  await server.advance(11);
  await createQueue(server);
});

sqsTest("--strict allows one purge of a queue every 60 seconds", STRICT, async (server) => {
  const queue = await createQueue(server);
  await queue.call("purgeQueue");
  await queue.send("later");
  await server.advance(50);
  await refused(
    queue.call("purgeQueue"),
    "PurgeQueueInProgress",
    "Only one PurgeQueue operation on jobs is allowed every 60 seconds.",
  );
  await queue.assertDepth({ visible: 1 });
  await (await createQueue(server, "other")).call("purgeQueue");
  await server.advance(11);
  await queue.call("purgeQueue");
  await queue.assertDepth({});
});

sqsTest("--strict refuses FifoQueue=false", STRICT, async (server) => {
  await refused(
    createQueue(server, "jobs", { FifoQueue: false }),
    "InvalidAttributeName",
    "Unknown Attribute FifoQueue.",
  );
});
