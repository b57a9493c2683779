import type { Attempt, Message } from "../api/messages";
import { counted, dateAndTime } from "../lib/format";
import { nameIn } from "../lib/route";

interface Moment {
  time: number;
  text: string;
  error?: string;
  tone?: "bad" | "future";
}

const REASONS: Record<string, string> = {
  "max-receives": "it was received too often",
  rejected: "its consumer rejected it",
  expired: "it reached the end of retention",
  overflow: "the queue was over its length",
  undeliverable: "it could not be delivered",
  "function-error": "its function failed",
};

function momentsOf({ Attributes, Death, Attempts, Redrives, VisibleAt, ExpiresAt }: Message): Moment[] {
  const deliveries = (attempts: Attempt[] = [], place: string) =>
    attempts.map(({ ReceivedAt, Error }) => ({ time: ReceivedAt, text: `Received from ${place}`, error: Error }));
  const sent = Number(Attributes.SentTimestamp);
  const moments: Moment[] = [];
  // In a FIFO dead-letter queue the time of sending is that of the move.
  if (!Death || sent < Death.DiedAt) {
    moments.push({ time: sent, text: Redrives > 0 ? `Sent again, after ${counted(Redrives, "redrive")}` : "Sent" });
  }
  if (Death) {
    moments.push(...deliveries(Death.Attempts, nameIn(Death.SourceArn ?? "") || "its source"));
    moments.push({ time: Death.DiedAt, text: `Dead-lettered: ${REASONS[Death.Reason] ?? Death.Reason}`, tone: "bad" });
  }
  moments.push(...deliveries(Attempts, "this queue"));
  if (VisibleAt) moments.push({ time: VisibleAt, text: "Becomes visible", tone: "future" });
  return [...moments, { time: ExpiresAt, text: "Expires", tone: "future" }];
}

export function Timeline({ message }: { message: Message }) {
  return (
    <ol class="timeline">
      {momentsOf(message).map(({ time, text, error, tone }) => (
        <li class={tone}>
          <span>{text}</span>
          <time class="muted">{dateAndTime(time)}</time>
          {error && <p class="error mono">{error}</p>}
        </li>
      ))}
    </ol>
  );
}
