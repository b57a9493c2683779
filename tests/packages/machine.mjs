// A minimal Debian of this machine's release, and two network namespaces that reach only each other.
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { outputOf } from "../e2e/deployment/main-job.mjs";
import { Child, run, scratchFolder } from "../e2e/support/processes.mjs";

export const SERVER_ADDRESS = "192.0.2.1";

const DEBIAN_ROOT = fileURLToPath(new URL("debian-root", import.meta.url));
const PACKAGES = fileURLToPath(new URL("../../build/packages", import.meta.url));
const RELAY = fileURLToPath(new URL("relay.mjs", import.meta.url));
const SLOW = { timeoutMs: 1_800_000 };

/** The `NAME=value` lines of a unit or an environment file, as pairs. */
const assignmentsIn = (text) => [...text.matchAll(/^(\w+)=(.*)$/gm)].map((match) => match.slice(1));

export class Machine {
  root = `${scratchFolder()}/root`;

  async make() {
    const suite = Object.fromEntries(assignmentsIn(readFileSync("/etc/os-release", "utf8"))).VERSION_CODENAME;
    await outputOf(run(DEBIAN_ROOT, ["make", this.root, suite], SLOW));
    for (const file of readdirSync(PACKAGES).filter((name) => name.endsWith(".deb"))) {
      cpSync(`${PACKAGES}/${file}`, `${this.root}/srv/${file.split("_")[0]}.deb`);
    }
    await this.apt("update");
    return this;
  }

  has = (file) => existsSync(this.root + file);
  read = (file) => readFileSync(this.root + file, "utf8");

  /** A command, led by any `NAME=value`s, as a `Child`; in the network namespace `network` if one is named. */
  start(command, { network, ...options } = {}) {
    const [program, ...args] = [...enter(network), DEBIAN_ROOT, "run", this.root, ...command];
    return new Child(program, args, { ...SLOW, ...options });
  }

  /** The output of a shell script that must succeed. */
  sh = (script) => outputOf(this.start(["sh", "-ec", script]).exited);

  apt = (words) => this.sh(`DEBIAN_FRONTEND=noninteractive apt-get -qq -y --no-install-recommends ${words}`);

  /**
   * Runs the installed unit's command, with its user, variables and lack of privileges. No systemd runs here, so the
   * rest of its sandbox is missing. The child gains `reload()`.
   */
  startService(network) {
    const unit = Object.fromEntries(assignmentsIn(this.read("/usr/lib/systemd/system/nixie.service")));
    const settings = assignmentsIn(this.read(unit.EnvironmentFile.replace(/^-/, ""))).map((pair) => pair.join("="));
    const setpriv = `setpriv --reuid ${unit.User} --regid ${unit.User} --init-groups --no-new-privs --bounding-set -all`;
    const command = `${setpriv} --pdeathsig keep ${unit.ExecStart}`.split(" ");
    const child = this.start([unit.Environment, ...settings, ...command], { network });
    return Object.assign(child, { reload: () => this.sh(`MAINPID=${child.pid}; ${unit.ExecReload}`) });
  }
}

/** What goes before a command to run it in a network namespace. */
export const enter = (network) => (network ? ["nsenter", `--net=/run/netns/${network}`] : []);

/** The names of two namespaces, `server` and `client`, which are joined by a veth pair until the test `t` ends. */
export async function makeNetworks(t) {
  const ip = (words) => outputOf(run("ip", words.split(" ")));
  const [server, client] = ["server", "client"].map((side) => `nixie-${process.pid}-${side}`);
  for (const name of [server, client]) {
    await ip(`netns add ${name}`);
    t.after(() => ip(`netns delete ${name}`));
  }
  await ip(`-n ${server} link add veth0 type veth peer name veth0 netns ${client}`);
  await ip(`-n ${server} address add ${SERVER_ADDRESS}/30 dev veth0`);
  await ip(`-n ${client} address add 192.0.2.2/30 dev veth0`);
  for (const name of [server, client]) for (const link of ["lo", "veth0"]) await ip(`-n ${name} link set ${link} up`);
  return { server, client };
}

/** Until `t` ends, port 4566 on the loopback of `network` leads to the server's, so no AWS client needs another address. */
export async function relayToServer(t, network) {
  const [program, ...args] = [...enter(network), process.execPath, RELAY, SERVER_ADDRESS, "4566"];
  const relay = new Child(program, args);
  t.after(() => relay.signal("SIGKILL"));
  await relay.waitForOutput(/relaying/);
}
