import { Store } from "../lib/store";

export interface Keys {
  accessKeyId: string;
  secretAccessKey: string;
}

interface Session {
  keys?: Keys;
  /** What the server said when it last asked for keys. */
  refusal?: string;
}

const ITEM = "nixie-keys";

export const session = new Store<Session>(JSON.parse(sessionStorage.getItem(ITEM) ?? "{}") as Session);

/** The keys last until the tab is closed. Without any, this signs out. */
export function setKeys(keys?: Keys): void {
  sessionStorage.setItem(ITEM, JSON.stringify({ keys }));
  session.set({ keys });
}
