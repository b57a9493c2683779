// Posts each batch of a queue's messages to a webhook.
exports.handler = async ({ Records }) => {
  const body = JSON.stringify(Records.map((record) => JSON.parse(record.body)));
  const reply = await fetch(process.env.WEBHOOK, { method: "POST", body });
  if (!reply.ok) throw new Error(`the webhook answered ${reply.status}`);
};
