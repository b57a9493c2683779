import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "./icon";

interface Props {
  title: string;
  /** Without it the dialog stays open. */
  onClose?: () => void;
  /** At the side of the window, where a click beside it closes it. */
  drawer?: boolean;
  tools?: ComponentChildren;
  onKeyDown?: (event: KeyboardEvent) => void;
  children: ComponentChildren;
}

export function Dialog({ title, onClose, drawer, tools, onKeyDown, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    if (!dialog?.querySelector("[autofocus]")) dialog?.focus();
    return () => dialog?.close();
  }, []);
  return (
    <dialog
      ref={ref}
      class={drawer ? "drawer" : "modal"}
      aria-label={title}
      tabindex={-1}
      onKeyDown={onKeyDown}
      onMouseDown={(event) => drawer && event.target === ref.current && onClose?.()}
      // A browser closes a dialog at the second Escape, whatever the page says.
      onClose={() => ref.current && (onClose ? onClose() : ref.current.showModal())}
    >
      <div class="sheet">
        <header>
          <h2>{title}</h2>
          {tools}
          <IconButton icon="close" label="Close" onClick={onClose} />
        </header>
        {children}
      </div>
    </dialog>
  );
}
