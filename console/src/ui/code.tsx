import { useMemo, useState } from "preact/hooks";
import { grouped } from "../lib/format";
import { indented, tokensOf } from "../lib/json";
import { IconButton } from "./icon";

/** More than this is shown on request and without colour, because a browser is slow to lay it out. */
const SHOWN_AT_FIRST = 32_768;

function kindOf(token: string, next?: string): string | undefined {
  if (token.startsWith('"')) return next === ":" ? "key" : "string";
  return /^[-\w]/.test(token) ? "literal" : undefined;
}

function coloured(json: string) {
  return tokensOf(json).map((token, index, tokens) => {
    const kind = kindOf(token, tokens[index + 1]);
    return kind ? <span class={kind}>{token}</span> : token;
  });
}

function Copy({ text }: { text: string }) {
  const [copied, setCopied] = useState<string>();
  if (!isSecureContext) return null;
  const copy = () => void navigator.clipboard.writeText(text).then(() => setCopied(text));
  return <IconButton icon={copied === text ? "check" : "copy"} label="Copy" onClick={copy} />;
}

/** Text of any size, indented and coloured if it is JSON and not to be shown `raw`. */
export function Code({ text, label, raw }: { text: string; label: string; raw?: boolean }) {
  const [whole, setWhole] = useState(false);
  const json = useMemo(() => (raw ? undefined : indented(text)), [text, raw]);
  const shown = json ?? text;
  const content = useMemo(() => {
    const start = shown.slice(0, SHOWN_AT_FIRST);
    return [json === undefined ? start : coloured(start), whole && shown.slice(SHOWN_AT_FIRST)];
  }, [shown, json, whole]);
  return (
    <figure class="code" aria-label={label}>
      <pre tabindex={0}>{content}</pre>
      <Copy text={text} />
      {!whole && shown.length > SHOWN_AT_FIRST && (
        <button type="button" onClick={() => setWhole(true)}>
          Show {grouped(shown.length - SHOWN_AT_FIRST)} more characters
        </button>
      )}
    </figure>
  );
}
