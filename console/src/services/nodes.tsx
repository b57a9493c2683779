import type { Cluster, Node } from "../api/cluster";
import type { Loaded } from "../lib/async";
import { Empty, Notice } from "../ui/states";
import { Listing } from "./listing";

export function Nodes({ cluster }: { cluster: Loaded<Cluster> }) {
  const { Clustered, Now = 0, Nodes = [], Shards = 0 } = cluster.value ?? {};
  const isLive = (node: Node) => node.LeaseExpiresAt > Now;
  const served = new Set(Nodes.filter(isLive).flatMap((node) => node.Shards ?? [])).size;

  function stateOf(node: Node) {
    if (!isLive(node)) return <span class="badge bad">Lease expired</span>;
    return node.Leaving ? <span class="badge warn">Leaving</span> : <span class="badge good">Serving</span>;
  }

  return (
    <>
      {Clustered && served < Shards && (
        <Notice tone="warn">
          Only {served} of {Shards} shards have a live node. The queues of the others wait until one takes over.
        </Notice>
      )}
      <Listing
        title="Nodes"
        loaded={{ ...cluster, value: cluster.value && (Clustered ? Nodes : []) }}
        nameOf={(node) => node.Url}
        columns={{
          State: stateOf,
          Shards: (node) => node.Shards?.join(", ") || <span class="faint">None</span>,
          Version: (node) => node.Version,
          Id: (node) => <span class="mono">{node.Id}</span>,
        }}
        none={<Empty title="This server is not part of a cluster" />}
      />
    </>
  );
}
