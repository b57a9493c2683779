import type { ComponentChildren } from "preact";
import type { Loaded } from "../lib/async";
import { mentions } from "../lib/format";
import { route } from "../lib/route";
import { Search } from "../ui/form";
import { usePage } from "../ui/pager";
import { Empty, Notice, Pending } from "../ui/states";

interface Props<T> {
  title: string;
  loaded: Loaded<T[]>;
  nameOf: (item: T) => string;
  /** The cell of each column after the name, by its heading. */
  columns: Record<string, (item: T) => ComponentChildren>;
  /** What to show if there are none. */
  none: ComponentChildren;
}

/** A page that lists one kind of resource. */
export function Listing<T>({ title, loaded, nameOf, columns, none }: Props<T>) {
  const { params } = route.value;
  const plural = title.toLowerCase();
  const found = loaded.value?.filter((item) => mentions(nameOf(item), params.q)) ?? [];
  const { shown, pager } = usePage(found, 50, params.q);

  function content() {
    if (!loaded.value) return <Pending loaded={loaded} what={`the ${plural}`} />;
    if (loaded.value.length === 0) return none;
    if (found.length === 0) return <Empty icon="search" title={`No ${plural} match “${params.q}”`} />;
    return (
      <table class="listing">
        <thead>
          <tr>
            {["Name", ...Object.keys(columns)].map((heading) => (
              <th>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((item) => (
            <tr>
              <td class="strong">{nameOf(item)}</td>
              {Object.values(columns).map((cell) => (
                <td>{cell(item)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    );
  }

  return (
    <>
      <div class="heading">
        <h1>{title}</h1>
        <Search label={`Search ${plural}`} />
      </div>
      {loaded.value && loaded.error && <Notice tone="warn">{loaded.error} This list may be out of date.</Notice>}
      <div class="card">{content()}</div>
      {pager}
    </>
  );
}

export function NoneYet({ plural, command }: { plural: string; command: string }) {
  return (
    <Empty title={`No ${plural} in ${route.value.region}`}>
      <p>
        Make one with <code>{command}</code>, an AWS SDK or Terraform.
      </p>
    </Empty>
  );
}
