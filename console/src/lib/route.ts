// What is on show is all in the address, so any view can be linked to: #/REGION/SECTION/NAME?PARAMETERS
import { Store } from "./store";

export interface Route {
  region: string;
  section: string;
  name: string;
  params: Record<string, string | undefined>;
}

function parse(hash: string): Route {
  const [path = "", ...query] = hash.split("?");
  const [, region = "", section, name = ""] = path.split("/");
  return {
    region: /^[\w-]{1,64}$/.test(region) ? region : "us-east-1",
    section: section || "queues",
    name,
    params: Object.fromEntries(new URLSearchParams(query.join("?"))),
  };
}

export const route = new Store(parse(location.hash));
addEventListener("hashchange", () => route.set(parse(location.hash)));

export function link({ region = route.value.region, section = "queues", name, params = {} }: Partial<Route>): string {
  const query = new URLSearchParams(Object.entries(params).flatMap(([key, value]) => (value ? [[key, value]] : [])));
  return `#/${region}/${section}${name ? `/${name}` : ""}${query.size > 0 ? `?${query}` : ""}`;
}

/** The present view with these parameters changed. An empty one is removed. */
export function linkWith(params: Route["params"]): string {
  return link({ ...route.value, params: { ...route.value.params, ...params } });
}

export const nameIn = (arn: string): string =>
  arn
    .split(":")
    .slice(5)
    .join(":")
    .replace(/^function:/, "");

/** A queue's page, or the list of topics or functions narrowed to this one. */
export function linkToArn(arn: string): string {
  const [, , service, region] = arn.split(":");
  const [name] = nameIn(arn).split(":");
  if (service === "sqs") return link({ region, name });
  return link({ region, section: service === "sns" ? "topics" : "functions", params: { q: name } });
}

export function go(address: string, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  route.set(parse(address));
}
