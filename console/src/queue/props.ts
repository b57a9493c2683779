import type { Catalog, Queue } from "../api/queues";

/** What the page of a queue and each of its tabs are given. */
export interface QueueProps {
  queue: Queue;
  catalog: Catalog;
  /** To be called after anything that changes a queue. */
  changed: () => void;
}
