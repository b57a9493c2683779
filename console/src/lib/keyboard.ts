import { useEffect, useRef } from "preact/hooks";

/** Whether a key press is a shortcut, rather than typing or the browser's own. */
export function isShortcut(event: KeyboardEvent): boolean {
  const typing = (event.target as Element).matches("input:not([type=checkbox]), textarea, select");
  return !typing && !event.ctrlKey && !event.metaKey && !event.altKey;
}

/** Shortcuts of the page, which rest while a dialog is open. */
export function useShortcuts(shortcuts: Record<string, () => void>): void {
  const latest = useRef(shortcuts);
  latest.current = shortcuts;
  useEffect(() => {
    const press = (event: KeyboardEvent) => {
      const action = latest.current[event.key];
      if (!action || !isShortcut(event) || document.querySelector("dialog[open]")) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);
}

/** Moves the focus among the links that stand for rows. */
export function focusRow(step: 1 | -1): void {
  const rows = [...document.querySelectorAll<HTMLElement>(".row-link")];
  const index = rows.findIndex((row) => row.closest("tr, li")?.contains(document.activeElement));
  rows[Math.max(0, index + step)]?.focus();
}
