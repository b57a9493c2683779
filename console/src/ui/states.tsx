import type { ComponentChildren } from "preact";
import type { Action, Loaded } from "../lib/async";
import { Icon, type IconName } from "./icon";

export function Notice({ tone, children }: { tone: "good" | "warn" | "bad"; children: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function Outcome({ of }: { of: Action }) {
  if (of.error) return <Notice tone="bad">{of.error}</Notice>;
  return of.done ? <Notice tone="good">{of.done}</Notice> : null;
}

export function Empty(props: { title: string; icon?: IconName; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={props.icon ?? "inbox"} />
      <h3>{props.title}</h3>
      {props.children}
    </div>
  );
}

/** Stands in for a value that is on its way, or that failed to load. */
export function Pending({ loaded, what }: { loaded: Loaded<unknown>; what: string }) {
  if (loaded.error && !loaded.busy) {
    return (
      <Empty title={`Could not load ${what}`} icon="close">
        <p role="alert">{loaded.error}</p>
        <button onClick={loaded.reload}>Try again</button>
      </Empty>
    );
  }
  return (
    <div class="skeleton" role="status">
      <span class="muted">Loading {what}…</span>
      <i />
      <i />
      <i />
    </div>
  );
}
