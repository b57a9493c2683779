// Expects a topic's messages to be JSON.
import { appendFileSync } from "node:fs";

export async function handler({ Records: [{ Sns }] }) {
  appendFileSync(process.env.NOTES, `${JSON.stringify(Sns.Message)}\n`);
  return `Hello, ${JSON.parse(Sns.Message).name}`;
}
