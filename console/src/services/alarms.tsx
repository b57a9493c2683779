import { describeAlarms, type Alarm } from "../api/alarms";
import { useLoad, type Loaded } from "../lib/async";
import { counted } from "../lib/format";
import { link } from "../lib/route";
import { Icon } from "../ui/icon";
import { Notice } from "../ui/states";
import { Resources, When } from "../ui/values";
import { Listing, NoneYet } from "./listing";

const STATES = {
  ALARM: { rank: 0, tone: "bad", text: "Firing" },
  INSUFFICIENT_DATA: { rank: 1, tone: "", text: "No data" },
  OK: { rank: 2, tone: "good", text: "OK" },
};

const COMPARISONS: Record<string, string> = {
  GreaterThanThreshold: ">",
  GreaterThanOrEqualToThreshold: "≥",
  LessThanThreshold: "<",
  LessThanOrEqualToThreshold: "≤",
};

const FIRING_SHOWN = 3;

const queueOf = (alarm: Alarm) => alarm.Dimensions?.find(({ Name }) => Name === "QueueName")?.Value;

const conditionOf = (alarm: Alarm) => `${alarm.MetricName} ${COMPARISONS[alarm.ComparisonOperator]} ${alarm.Threshold}`;

export function FiringAlarms({ firing }: { firing: Loaded<Alarm[]> }) {
  const alarms = firing.value ?? [];
  if (!firing.value && firing.error) return <Notice tone="warn">Alarms cannot be shown. {firing.error}</Notice>;
  if (alarms.length === 0) return null;
  return (
    <ul class="firing" aria-label="Firing alarms">
      {alarms.slice(0, FIRING_SHOWN).map((alarm) => (
        <li key={alarm.AlarmName}>
          <Icon name="alarm" />
          <a
            class="row-link"
            href={link(
              queueOf(alarm) ? { name: queueOf(alarm) } : { section: "alarms", params: { q: alarm.AlarmName } },
            )}
          >
            {alarm.AlarmName}
          </a>
          <span class="clip wide">{alarm.AlarmDescription || conditionOf(alarm)}</span>
          <span class="wide">
            firing for <When time={alarm.StateUpdatedTimestamp * 1000} bare />
          </span>
        </li>
      ))}
      {alarms.length > FIRING_SHOWN && (
        <li>
          <a href={link({ section: "alarms" })}>{counted(alarms.length - FIRING_SHOWN, "more alarm")}</a>
        </li>
      )}
    </ul>
  );
}

async function firingFirst(signal: AbortSignal): Promise<Alarm[]> {
  return (await describeAlarms({}, signal)).sort((a, b) => STATES[a.StateValue].rank - STATES[b.StateValue].rank);
}

export function Alarms() {
  return (
    <Listing
      title="Alarms"
      loaded={useLoad("alarms", firingFirst, { everyMs: 5000 })}
      nameOf={(alarm) => alarm.AlarmName}
      columns={{
        State: ({ StateValue, StateReason }) => (
          <span class={`badge ${STATES[StateValue].tone}`} title={StateReason}>
            {STATES[StateValue].text}
          </span>
        ),
        Since: (alarm) => <When time={alarm.StateUpdatedTimestamp * 1000} />,
        Watches: (alarm) =>
          queueOf(alarm) ? (
            <a class="chip" href={link({ name: queueOf(alarm) })}>
              {queueOf(alarm)}
            </a>
          ) : (
            [alarm.Namespace, ...(alarm.Dimensions ?? []).map(({ Value }) => Value)].join(" ")
          ),
        Condition: conditionOf,
        Tells: (alarm) => <Resources arns={alarm.AlarmActions ?? []} none="Nobody" />,
      }}
      none={<NoneYet plural="alarms" command="aws cloudwatch put-metric-alarm" />}
    />
  );
}
