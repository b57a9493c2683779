import assert from "node:assert/strict";
import { invalidValue, missing, refused } from "../support/errors.mjs";
import { createQueue } from "../support/queue.mjs";
import { sqsTest } from "../support/server.mjs";

sqsTest("tags merge, overwrite, keep their case and may be empty", async (server) => {
  const queue = await createQueue(server, "jobs", {}, { team: "a", stage: "test" });
  await queue.tag({ team: "b", Team: "c & <d>", empty: "" });
  assert.deepEqual(await queue.tags(), { team: "b", Team: "c & <d>", stage: "test", empty: "" });
  await queue.call("untagQueue", { TagKeys: ["team", "unknown"] });
  assert.deepEqual(await queue.tags(), { Team: "c & <d>", stage: "test", empty: "" });
  await queue.call("untagQueue", { TagKeys: ["Team", "stage", "empty"] });
  assert.equal(await queue.tags(), undefined);
});

sqsTest("tagging and untagging need something to act on", async (server) => {
  const queue = await createQueue(server);
  for (const method of ["tagQueue", "untagQueue"])
    await refused(queue.call(method), "MissingRequiredParameterException");
});

sqsTest("permissions are statements of the queue's policy", async (server) => {
  const queue = await createQueue(server);
  const policy = async () => JSON.parse((await queue.attributes()).Policy);
  const statement = (Sid, AWS, Action) => ({ Sid, Effect: "Allow", Principal: { AWS }, Action, Resource: queue.arn });
  const one = statement("one", "arn:aws:iam::111122223333:root", "SQS:SendMessage");
  const two = statement(
    "two",
    ["arn:aws:iam::111122223333:root", "arn:aws:iam::444455556666:root"],
    ["SQS:ReceiveMessage", "SQS:DeleteMessage"],
  );

  await queue.call("addPermission", { Label: "one", AWSAccountIds: ["111122223333"], Actions: ["SendMessage"] });
  assert.deepEqual(await policy(), { Version: "2008-10-17", Id: `${queue.arn}/SQSDefaultPolicy`, Statement: [one] });
  await queue.call("addPermission", {
    Label: "two",
    AWSAccountIds: ["111122223333", "444455556666"],
    Actions: ["ReceiveMessage", "DeleteMessage"],
  });
  assert.deepEqual((await policy()).Statement, [one, two]);
  await queue.call("removePermission", { Label: "one" });
  assert.deepEqual((await policy()).Statement, [two]);
  await queue.call("removePermission", { Label: "two" });
  assert.deepEqual(await queue.attributes(["Policy"]), {});
});

sqsTest("a permission joins a policy that was set by hand", async (server) => {
  const own = { Sid: "own", Effect: "Allow", Principal: "*", Action: "sqs:SendMessage", Resource: "*" };
  const queue = await createQueue(server, "jobs", {
    Policy: JSON.stringify({ Version: "2012-10-17", Statement: own }),
  });
  await queue.call("addPermission", { Label: "added", AWSAccountIds: ["111122223333"], Actions: ["*"] });
  const { Version, Statement } = JSON.parse((await queue.attributes()).Policy);
  assert.deepEqual([Version, Statement[0], Statement[1].Sid], ["2012-10-17", own, "added"]);
});

sqsTest("a label is added once and removed once", async (server) => {
  const queue = await createQueue(server);
  const permission = { Label: "one", AWSAccountIds: ["111122223333"], Actions: ["SendMessage"] };
  await invalidValue(queue.call("removePermission", { Label: "one" }), "Label", "one", "can't find label.");
  await queue.call("addPermission", permission);
  await invalidValue(queue.call("addPermission", permission), "Label", "one", "Already exists.");
  await missing(queue.call("addPermission", { ...permission, Label: undefined }), "Label");
  for (const name of ["AWSAccountIds", "Actions"]) {
    await refused(
      queue.call("addPermission", { ...permission, Label: "two", [name]: undefined }),
      "MissingRequiredParameterException",
    );
  }
});
