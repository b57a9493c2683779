import type { LambdaFunction, Topic } from "../api/services";
import type { Loaded } from "../lib/async";
import { grouped } from "../lib/format";
import { nameIn } from "../lib/route";
import { Resource, Resources } from "../ui/values";
import { Listing, NoneYet } from "./listing";

const MAX_SUBSCRIPTIONS = 20;

function Subscriptions({ subscriptions }: Topic) {
  if (subscriptions.length === 0) return <span class="faint">None</span>;
  return (
    <ul class="stack tight">
      {subscriptions.slice(0, MAX_SUBSCRIPTIONS).map(({ protocol, endpoint, pending, deadLetterArn }) => (
        <li class="row wrap">
          <span class="badge">{protocol}</span>
          {endpoint.startsWith("arn:") ? <Resource arn={endpoint} /> : endpoint}
          {pending && <span class="badge warn">Not confirmed</span>}
          {deadLetterArn && (
            <>
              <span class="muted">dead letters go to</span>
              <Resource arn={deadLetterArn} />
            </>
          )}
        </li>
      ))}
      {subscriptions.length > MAX_SUBSCRIPTIONS && (
        <li class="muted">and {grouped(subscriptions.length - MAX_SUBSCRIPTIONS)} more</li>
      )}
    </ul>
  );
}

export function Topics({ topics }: { topics: Loaded<Topic[]> }) {
  return (
    <Listing
      title="Topics"
      loaded={topics}
      nameOf={({ arn }) => nameIn(arn)}
      columns={{ Subscriptions }}
      none={<NoneYet plural="topics" command="aws sns create-topic" />}
    />
  );
}

export function Functions({ functions }: { functions: Loaded<LambdaFunction[]> }) {
  return (
    <Listing
      title="Functions"
      loaded={functions}
      nameOf={({ arn }) => nameIn(arn)}
      columns={{
        Runtime: ({ runtime }) => runtime,
        "Triggered by": ({ triggers }) => <Resources arns={triggers} />,
        "Failed events go to": ({ deadLetterArns }) => <Resources arns={deadLetterArns} none="Nowhere" />,
      }}
      none={<NoneYet plural="functions" command="aws lambda create-function" />}
    />
  );
}
