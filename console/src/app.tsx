import { useEffect, useMemo } from "preact/hooks";
import { describeAlarms } from "./api/alarms";
import { describeCluster } from "./api/cluster";
import { session } from "./api/keys";
import { catalogOf, describeQueues } from "./api/queues";
import { listFunctions, listTopics } from "./api/services";
import { Header } from "./header";
import { useLoad } from "./lib/async";
import { link, route, type Route } from "./lib/route";
import { useStore } from "./lib/store";
import { Overview } from "./overview/overview";
import { QueuePage } from "./queue/queue-page";
import { Alarms } from "./services/alarms";
import { Functions, Topics } from "./services/lists";
import { Nodes } from "./services/nodes";
import { SignIn } from "./sign-in";
import { Empty, Notice, Pending } from "./ui/states";

export function App() {
  const { refusal, keys } = useStore(session);
  const place = useStore(route);
  useEffect(() => {
    document.title = `${place.name || place.section.replace(/^./, (first) => first.toUpperCase())} · Nixie`;
    scrollTo(0, 0);
  }, [place.name, place.section]);
  return refusal === undefined ? <Region key={place.region} place={place} /> : <SignIn refusal={keys && refusal} />;
}

function Region({ place }: { place: Route }) {
  const { section, name, region } = place;
  const queues = useLoad("queues", describeQueues, { everyMs: 2000 });
  const firing = useLoad("firing", (signal) => describeAlarms({ StateValue: "ALARM" }, signal), { everyMs: 5000 });
  const topics = useLoad("topics", listTopics, { everyMs: 60_000, version: section });
  const functions = useLoad("functions", listFunctions, { everyMs: 60_000, version: section });
  const cluster = useLoad("cluster", describeCluster, { everyMs: section === "nodes" ? 2000 : 60_000 });
  const catalog = useMemo(
    () => queues.value && catalogOf(queues.value.queues, topics.value, functions.value),
    [queues.value, topics.value, functions.value],
  );
  const regions = queues.value?.regions ?? [];

  function page() {
    if (section === "topics") return <Topics topics={topics} />;
    if (section === "functions") return <Functions functions={functions} />;
    if (section === "alarms") return <Alarms />;
    if (section === "nodes") return <Nodes cluster={cluster} />;
    if (!catalog) return <Pending loaded={queues} what="the queues" />;
    if (section === "queues" && !name) return <Overview {...{ catalog, firing, regions }} changed={queues.reload} />;
    const queue = section === "queues" && catalog.queues.find(({ Name }) => Name === name);
    if (queue) return <QueuePage key={name} {...{ queue, catalog }} changed={queues.reload} />;
    if (queues.busy) return <Pending loaded={queues} what="the queues" />;
    return (
      <Empty title={section === "queues" ? `There is no queue ${name} in ${region}` : "There is no such page"}>
        <a href={link({})}>See all queues</a>
      </Empty>
    );
  }

  return (
    <>
      <Header
        {...{ place, regions }}
        firing={firing.value?.length ?? 0}
        clustered={cluster.value?.Clustered ?? false}
      />
      <main>
        {catalog && queues.error && <Notice tone="warn">{queues.error} What you see may be out of date.</Notice>}
        {page()}
      </main>
    </>
  );
}
