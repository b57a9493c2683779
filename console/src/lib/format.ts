const numbers = new Intl.NumberFormat("en-US");
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export const grouped = (count: number): string => numbers.format(count);

export const counted = (count: number, noun: string): string => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

export const dateAndTime = (time: number): string => dates.format(time);

export const DAY = 86_400_000;

/** A length of time in its largest unit, rounded down. */
export function span(milliseconds: number): string {
  if (milliseconds >= 2 * DAY) return `${Math.floor(milliseconds / DAY)} days`;
  if (milliseconds >= 3_600_000) return `${Math.floor(milliseconds / 3_600_000)} h`;
  if (milliseconds >= 60_000) return `${Math.floor(milliseconds / 60_000)} min`;
  return `${Math.max(0, Math.floor(milliseconds / 1000))} s`;
}

export const bytesIn = (text: string): number => new TextEncoder().encode(text).length;

export const clipped = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length)}…` : text;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const mentions = (text: string, search = ""): boolean =>
  text.toLowerCase().includes(search.trim().toLowerCase());
