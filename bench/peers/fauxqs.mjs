// Starts fauxqs: in memory, or on SQLite in the folder that is given.
import { Server } from "node:net";

import { startFauxqs } from "fauxqs";

// It has no setting for its address, and would listen on every interface.
const { listen } = Server.prototype;
Server.prototype.listen = function (options, ...rest) {
  return listen.call(this, { ...options, host: "127.0.0.1", backlog: 4096 }, ...rest);
};

const { port } = await startFauxqs({ port: 0, logger: false, dataDir: process.argv[2] });
console.log(`fauxqs listening on http://127.0.0.1:${port}`);
