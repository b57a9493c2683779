import { diffLines } from "diff";
import { useMemo } from "preact/hooks";
import { grouped } from "../lib/format";
import { indented } from "../lib/json";

const CONTEXT_LINES = 3;
const CONTEXT_CHARACTERS = 240;
const CHANGED_CHARACTERS = 8000;
const MAX_CHANGED_LINES = 500;

function middleCut(text: string, most: number): string {
  if (text.length <= most) return text;
  return `${text.slice(0, most / 2)} …${grouped(text.length - most)} characters… ${text.slice(-most / 2)}`;
}

function context(text: string, isFirst: boolean, isLast: boolean): string {
  const lines = text.replace(/\n$/, "").split("\n");
  const [head, tail] = [isFirst ? 0 : CONTEXT_LINES, isLast ? 0 : CONTEXT_LINES];
  if (lines.length > head + tail + 1) lines.splice(head, lines.length - head - tail, "⋯");
  return lines.map((line) => middleCut(line, CONTEXT_CHARACTERS)).join("\n");
}

/** `text`, with the part that sets it apart from `other` marked. */
function marked(text: string, other = "") {
  const shorter = Math.min(text.length, other.length);
  let [head, tail] = [0, 0];
  while (head < shorter && text[head] === other[head]) head++;
  while (head + tail < shorter && text.at(-1 - tail) === other.at(-1 - tail)) tail++;
  return [
    middleCut(text.slice(0, head), CONTEXT_CHARACTERS),
    <mark>{middleCut(text.slice(head, text.length - tail), CHANGED_CHARACTERS)}</mark>,
    middleCut(text.slice(text.length - tail), CONTEXT_CHARACTERS),
  ];
}

function linesOf(before: string, after: string) {
  const json = [indented(before), indented(after)];
  const [from = before, to = after] = json.includes(undefined) || json[0] === json[1] ? [] : json;
  const parts: { value: string; added?: boolean; removed?: boolean }[] = diffLines(from, to, {
    maxEditLength: MAX_CHANGED_LINES,
  }) ?? [
    { value: from, removed: true },
    { value: to, added: true },
  ];
  return parts.map(({ value, added, removed }, index) => {
    const [previous, next] = [parts[index - 1], parts[index + 1]];
    if (removed) return <del>{marked(value, next?.added ? next.value : "")}</del>;
    if (added) return <ins>{marked(value, previous?.removed ? previous.value : "")}</ins>;
    return <span>{context(value, !previous, !next)}</span>;
  });
}

export function Diff({ before, after }: { before: string; after: string }) {
  const lines = useMemo(() => linesOf(before, after), [before, after]);
  return (
    <figure class="code diff" aria-label="Changes">
      <pre tabindex={0}>{before === after ? <span>Nothing is changed.</span> : lines}</pre>
    </figure>
  );
}
