import { nixie } from "./request";

export interface Node {
  Id: string;
  Url: string;
  Version: string;
  LeaseExpiresAt: number;
  Leaving?: boolean;
  Shards?: number[];
}

export interface Cluster {
  Clustered: boolean;
  Now: number;
  Nodes?: Node[];
  Shards: number;
}

export const describeCluster = (signal: AbortSignal): Promise<Cluster> => nixie("DescribeCluster", {}, signal);
