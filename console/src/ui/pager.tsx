import { useState } from "preact/hooks";
import { grouped } from "../lib/format";

export function Pager(props: { label: string; previous?: () => void; next?: () => void }) {
  return (
    <div class="pager">
      <span class="muted">{props.label}</span>
      <button disabled={!props.previous} onClick={props.previous}>
        Previous
      </button>
      <button disabled={!props.next} onClick={props.next}>
        Next
      </button>
    </div>
  );
}

/** One page of `items`, and its pager if there are more. A new `key` goes back to the first page. */
export function usePage<T>(items: T[], size: number, key = "") {
  const [wanted, setWanted] = useState({ key, page: 0 });
  const last = Math.max(0, Math.ceil(items.length / size) - 1);
  const page = wanted.key === key ? Math.min(wanted.page, last) : 0;
  const shown = items.slice(page * size, (page + 1) * size);
  const pager = last > 0 && (
    <Pager
      label={`${grouped(page * size + 1)}–${grouped(page * size + shown.length)} of ${grouped(items.length)}`}
      previous={page > 0 ? () => setWanted({ key, page: page - 1 }) : undefined}
      next={page < last ? () => setWanted({ key, page: page + 1 }) : undefined}
    />
  );
  return { shown, pager };
}
