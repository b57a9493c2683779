import { useState } from "preact/hooks";
import { session, setKeys } from "./api/keys";
import { focusRow, useShortcuts } from "./lib/keyboard";
import { go, link, type Route } from "./lib/route";
import { toggleTheme } from "./lib/theme";
import { Dialog } from "./ui/dialog";
import { IconButton } from "./ui/icon";

const SECTIONS = { queues: "Queues", topics: "Topics", functions: "Functions", alarms: "Alarms" };

const SHORTCUTS = {
  "/": "Search",
  j: "Next row or message",
  k: "Previous row or message",
  Enter: "Open the row",
  x: "Select the row's message",
  q: "Go to the queues",
  Esc: "Close",
  "?": "Show this list",
};

interface Props {
  place: Route;
  regions: string[];
  firing: number;
  clustered: boolean;
}

export function Header({ place, regions, firing, clustered }: Props) {
  const [helping, setHelping] = useState(false);
  useShortcuts({
    "/": () => document.querySelector<HTMLElement>("input[type=search]")?.focus(),
    j: () => focusRow(1),
    k: () => focusRow(-1),
    x: () => document.activeElement?.closest("tr")?.querySelector("input")?.click(),
    q: () => go(link({})),
    "?": () => setHelping(true),
  });
  return (
    <header class="top">
      <a class="brand" href={link({})}>
        <img src="icon.svg" alt="" /> Nixie
      </a>
      <nav aria-label="Sections">
        {Object.entries({ ...SECTIONS, ...(clustered && { nodes: "Nodes" }) }).map(([section, title]) => (
          <a href={link({ section })} aria-current={section === place.section ? "page" : undefined}>
            {title}
            {section === "alarms" && firing > 0 && <span class="count">{firing}</span>}
          </a>
        ))}
      </nav>
      <div class="row tools">
        <select
          aria-label="Region"
          value={place.region}
          onChange={(event) => go(link({ region: event.currentTarget.value, section: place.section }))}
        >
          {[...new Set([place.region, ...regions])].sort().map((region) => (
            <option key={region}>{region}</option>
          ))}
        </select>
        <IconButton icon="theme" label="Switch between light and dark" onClick={toggleTheme} />
        <IconButton icon="keyboard" label="Keyboard shortcuts" onClick={() => setHelping(true)} />
        {session.value.keys && <button onClick={() => setKeys()}>Sign out</button>}
      </div>
      {helping && (
        <Dialog title="Keyboard shortcuts" onClose={() => setHelping(false)}>
          <dl class="facts">
            {Object.entries(SHORTCUTS).map(([key, meaning]) => (
              <>
                <dt>
                  <kbd>{key}</kbd>
                </dt>
                <dd>{meaning}</dd>
              </>
            ))}
          </dl>
        </Dialog>
      )}
    </header>
  );
}
