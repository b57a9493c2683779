// The dlq command that does what a task does.
import { endpoint } from "../api/request";
import { bytesIn } from "../lib/format";
import { nameIn, route } from "../lib/route";
import type { Plan, Task } from "./task";

/** Linux takes no longer argument. */
const MAX_ARGUMENT_BYTES = 128 * 1024 - 1;

const quoted = (word: string) => (/^[\w./:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function whereOf({ chosen, filter: { Where, Search } }: Task): string {
  if (chosen) return chosen.map(({ MessageId }) => `.id == "${MessageId}"`).join(" or ");
  if (!Search) return Where ?? "";
  const text = JSON.stringify(Search.replace(/[A-Z]/g, (letter) => letter.toLowerCase()));
  const search = `any(.id, .body, .attributes[], .error // empty; tostring | ascii_downcase | contains(${text}))`;
  return Where ? `(${Where}) and ${search}` : search;
}

/** Undefined if it would be too long to run. */
export function commandFor(queue: string, task: Task, { rate, destinationArn, edit }: Plan): string | undefined {
  const command = task.verb === "download" ? "show" : task.verb === "discard" ? "drain" : "redrive";
  const flags = {
    dlq: queue,
    where: whereOf(task),
    edit: edit?.jq,
    to: destinationArn && nameIn(destinationArn),
    out: command === "drain" && `${queue}-discarded.jsonl`,
    rate: rate > 0 ? `${rate}` : command === "redrive" && "1000000",
    "max-rate": rate > 0 && `${rate}`,
    "endpoint-url": endpoint.replace(/\/$/, ""),
    region: route.value.region,
  };
  const given = Object.entries(flags).flatMap(([flag, value]) => (value ? [{ flag, value }] : []));
  if (given.some(({ value }) => bytesIn(value) > MAX_ARGUMENT_BYTES)) return undefined;
  const words = given.map(({ flag, value }) => `--${flag}${value.startsWith("-") ? "=" : " "}${quoted(value)}`);
  return ["dlq", command, ...words].join(" ");
}
