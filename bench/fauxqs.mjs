// fauxqs's own launcher listens on every interface, so its app is started here instead.
import { buildApp } from "fauxqs";

const address = await buildApp({ logger: false }).listen({ host: "127.0.0.1", port: 0 });
console.log(`fauxqs listening on ${address}`);
