import type { ComponentChildren, JSX } from "preact";
import { useEffect, useId, useState } from "preact/hooks";
import { go, linkWith, route } from "../lib/route";
import { useStore } from "../lib/store";
import { Icon } from "./icon";

/** Gives a form's field by name, trimmed. */
export type FormValue = (name: string) => string;

export function Form({ onSubmit, children }: { onSubmit: (value: FormValue) => void; children: ComponentChildren }) {
  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => ((data.get(name) ?? "") as string).trim());
      }}
    >
      {children}
    </form>
  );
}

type FieldProps = { label: string; hint?: string; choices?: string[] } & JSX.IntrinsicElements["input"];

const MAX_CHOICES = 500;

export function Field({ label, hint, choices, ...input }: FieldProps) {
  const id = useId();
  const extras = { id, list: choices && `${id}-choices`, "aria-describedby": hint && `${id}-hint` };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input spellcheck={false} autocomplete="off" {...({ ...input, ...extras } as JSX.IntrinsicElements["input"])} />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
      {choices && (
        <datalist id={`${id}-choices`}>
          {choices.slice(0, MAX_CHOICES).map((choice) => (
            <option value={choice} />
          ))}
        </datalist>
      )}
    </div>
  );
}

/** Keeps its text in the address, as `q`, once the typing pauses. */
export function Search({ label }: { label: string }) {
  const { q = "" } = useStore(route).params;
  const [draft, setDraft] = useState<string>();
  useEffect(() => {
    if (draft === undefined) return;
    const timer = setTimeout(() => {
      go(linkWith({ q: draft }), { replace: true });
      setDraft(undefined);
    }, 150);
    return () => clearTimeout(timer);
  }, [draft]);
  return (
    <label class="search">
      <Icon name="search" />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={1000}
        value={draft ?? q}
        onInput={(event) => setDraft(event.currentTarget.value)}
        onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
      />
      <kbd aria-hidden="true">/</kbd>
    </label>
  );
}
