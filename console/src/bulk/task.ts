import type { Filter, Message } from "../api/messages";

/** `fix` sets one field of each message on its way, and `edit` rewrites a single message. */
export type Verb = "redrive" | "fix" | "edit" | "discard" | "download";

/** What the user asked for: a verb, on the `chosen` messages or else on all that pass `filter`. */
export interface Task {
  verb: Verb;
  filter: Filter;
  chosen?: Message[];
  /** Of the cause that the filter selects. */
  label?: string;
  sample?: Message;
}

export interface Edit {
  /** Throws if the payload cannot be edited. */
  apply: (payload: string) => string;
  /** The same, for `dlq --edit`. */
  jq: string;
  /** Narrows the task to the messages for which this holds. */
  where?: string;
}

/** How to carry a task out. */
export interface Plan {
  /** Messages a second; 0 is no limit. */
  rate: number;
  /** By default each message's own source. */
  destinationArn?: string;
  edit?: Edit;
}
