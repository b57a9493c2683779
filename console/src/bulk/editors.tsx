// The two ways to change messages on their way. Each hands up an Edit, or none while its input is incomplete.
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { clipped, messageOf } from "../lib/format";
import { compact, indented, isJson, leavesOf, parsePath, pathText, withField } from "../lib/json";
import { Diff } from "../ui/diff";
import { Field } from "../ui/form";
import { Notice } from "../ui/states";
import type { Edit } from "./task";

const FIELDS_SHOWN = 16;

interface Props {
  payload: string;
  /** Whether the messages are all of a queue's, and so may have nothing in common with this one. */
  mixed?: boolean;
  onEdit: (edit?: Edit) => void;
}

const asJson = (text: string) => (isJson(text) ? text.trim() : JSON.stringify(text));

/** Sets one field in many messages, and shows the effect on `payload`, which is one of them. */
export function FieldEditor({ payload, mixed, onEdit }: Props) {
  const [field, setField] = useState("");
  const [value, setValue] = useState("");
  const [onlyAlike, setOnlyAlike] = useState(true);
  const allLeaves = useMemo(() => leavesOf(payload), [payload]);
  const leaves = allLeaves.slice(0, FIELDS_SHOWN);
  const path = useMemo(() => parsePath(field.trim()), [field]);
  const present = mixed && path ? allLeaves.find((leaf) => pathText(leaf.path) === pathText(path))?.value : undefined;
  const edit = useMemo((): Edit | undefined => {
    if (!path || !value) return undefined;
    const place = `.body${pathText(path)}`;
    return {
      apply: (text) => withField(text, path, asJson(value)),
      jq: `${place} = ${asJson(value)}`,
      where: onlyAlike && present !== undefined ? `${place} == ${present}` : undefined,
    };
  }, [path, value, onlyAlike, present]);
  useLayoutEffect(() => onEdit(edit), [edit, onEdit]);

  const preview = useMemo(() => {
    try {
      return edit && <Diff before={payload} after={edit.apply(payload)} />;
    } catch (error) {
      return <Notice tone="warn">{messageOf(error)} Such messages stay where they are.</Notice>;
    }
  }, [edit, payload]);

  return (
    <>
      <div class="stack tight">
        <p class="muted">Set one field in each message. The first of them has these:</p>
        <div class="row wrap tight">
          {leaves.map(({ path, value }) => {
            const name = pathText(path).replace(/^\./, "");
            const pick = (form: HTMLFormElement | null) => {
              setField(name);
              form?.querySelector<HTMLElement>("[name=value]")?.focus();
            };
            return (
              <button
                type="button"
                class="chip mono"
                aria-pressed={name === field}
                onClick={(event) => pick(event.currentTarget.form)}
              >
                {clipped(name, 40)} <span class="muted">{clipped(value, 24)}</span>
              </button>
            );
          })}
          {leaves.length === 0 && <span class="faint">None: its body is not a JSON object.</span>}
        </div>
      </div>
      <div class="fields">
        <Field
          label="Field"
          hint="One of those, or a path like items[0].price"
          required
          value={field}
          onInput={(event) => setField(event.currentTarget.value)}
        />
        <Field
          label="New value"
          name="value"
          hint="JSON, or else taken as a string"
          required
          maxLength={1000}
          value={value}
          onInput={(event) => setValue(event.currentTarget.value)}
        />
      </div>
      {present !== undefined && (
        <label class="row">
          <input type="checkbox" checked={onlyAlike} onChange={() => setOnlyAlike(!onlyAlike)} />
          Only where it is now <code>{clipped(present, 40)}</code>
        </label>
      )}
      {preview}
    </>
  );
}

/** What to put in a text area for `payload`, and how to get a payload of the same style back from it. */
function editableForm(payload: string) {
  const json = indented(payload);
  if (json !== undefined && compact(payload) === payload) {
    return { text: json, restore: (text: string) => (isJson(text) ? compact(text) : text) };
  }
  // A text area turns every line end into \n.
  const lineEnd = /\r\n?/.exec(payload)?.[0] ?? "\n";
  return { text: payload.replace(/\r\n?/g, "\n"), restore: (text: string) => text.replaceAll("\n", lineEnd) };
}

/** Rewrites one message's payload. */
export function PayloadEditor({ payload, onEdit }: Props) {
  const original = useMemo(() => editableForm(payload), [payload]);
  const [text, setText] = useState(original.text);
  const edited = useMemo(() => (text === original.text ? payload : original.restore(text)), [text, original, payload]);
  useLayoutEffect(() => onEdit({ apply: () => edited, jq: `.body = ${asJson(edited)}` }), [edited, onEdit]);
  return (
    <>
      <textarea
        aria-label="New body"
        rows={9}
        required
        autofocus
        spellcheck={false}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      {isJson(payload) && !isJson(edited) && <Notice tone="warn">The body was JSON, and this is not.</Notice>}
      <Diff before={payload} after={edited} />
    </>
  );
}
