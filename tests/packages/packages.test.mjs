// The life of the packages of build/packages on one minimal Debian. Each step goes on from the one before.
import assert from "node:assert/strict";
import { appendFileSync, readdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { makeCertificate } from "../e2e/deployment/certificate.mjs";
import { makeDeadLetter, outputOf, redriveDeadLetter } from "../e2e/deployment/main-job.mjs";
import { CREDENTIALS, REGION, run } from "../e2e/support/processes.mjs";
import { enter, Machine, makeNetworks, relayToServer, SERVER_ADDRESS } from "./machine.mjs";

const LOCAL_URL = "http://127.0.0.1:4566";
const NETWORK_URL = `https://${SERVER_ADDRESS}:4566`;
const RELAYED_URL = "https://127.0.0.1:4566";
const ENABLED = "/etc/systemd/system/multi-user.target.wants/nixie.service";

test("the Debian packages", async (t) => {
  const machine = await new Machine().make();
  const networks = await makeNetworks(t);

  async function startService(t, url) {
    const service = machine.startService(networks.server);
    t.after(() => service.signal("SIGKILL"));
    const [, ...printed] = await service.waitForOutput(/listening on (\S+)\ndata: (.*)\n/);
    assert.deepEqual(printed, [url, "/var/lib/nixie"]);
    return service;
  }

  /** This machine's aws CLI and the packaged dlq. */
  function clients(network, url, { id = CREDENTIALS.accessKeyId, secret = CREDENTIALS.secretAccessKey, trust } = {}) {
    const variables = (root) => ({
      AWS_ACCESS_KEY_ID: id,
      AWS_SECRET_ACCESS_KEY: secret,
      AWS_DEFAULT_REGION: REGION,
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_MAX_ATTEMPTS: "1",
      ...(trust && { AWS_CA_BUNDLE: root + trust }),
    });
    const [nsenter, flag] = enter(network);
    const assignments = Object.entries(variables("")).map((pair) => pair.join("="));
    return {
      aws: (args) =>
        run(nsenter, [flag, "/usr/bin/aws", "--endpoint-url", url, ...args], { env: variables(machine.root) }),
      dlq: (args) => machine.start([...assignments, "dlq", ...args, "--endpoint-url", url], { network }).exited,
    };
  }

  await t.test("each brings the libraries that it needs, and not the other", async () => {
    for (const [name, program, other] of [
      ["nixie-dlq", "dlq", "nixie"],
      ["nixie", "nixie", "dlq"],
    ]) {
      await machine.apt("purge --autoremove '?name(^nixie)'");
      await machine.apt(`install /srv/${name}.deb`);
      assert.match(await machine.sh(`${program} --version`), new RegExp(`^${program} \\d`));
      assert.ok(!machine.has(`/usr/bin/${other}`));
      assert.ok(machine.has("/etc/ssl/certs/ca-certificates.crt"));
    }
    await machine.apt("install /srv/nixie-dlq.deb");
  });

  await t.test("the service is enabled, and its folders are private", async () => {
    await machine.sh(`test -e ${ENABLED}`);
    const modes = await machine.sh("stat -c '%U:%G %a' /var/lib/nixie /etc/nixie /etc/nixie/keys.yaml");
    assert.equal(modes, "nixie:nixie 700\nroot:nixie 750\nroot:nixie 640\n");
  });

  await t.test("as installed it serves only its own machine and key, and outlives a reload", async (t) => {
    const service = await startService(t, LOCAL_URL);
    await service.reload();
    assert.match((await clients(networks.server, LOCAL_URL).dlq(["ls"])).stderr, /UnrecognizedClient/);
    const [secret] = /[0-9a-f]{40}/.exec(machine.read("/etc/nixie/keys.yaml"));
    await makeDeadLetter(clients(networks.server, LOCAL_URL, { id: "admin", secret }));
    const knock = ["bash", "-c", `</dev/tcp/${SERVER_ADDRESS}/4566`];
    assert.match((await machine.start(knock, { network: networks.client }).exited).stderr, /Connection refused/);
    await outputOf(service.signal("SIGTERM"));
  });

  await t.test("an upgrade keeps the settings, and a disabled service stays disabled", async () => {
    appendFileSync(`${machine.root}/etc/nixie/nixie.env`, "# mine\n");
    await machine.sh(`rm ${ENABLED}; dpkg -i /srv/nixie.deb; test ! -L ${ENABLED}`);
    assert.match(machine.read("/etc/nixie/nixie.env"), /# mine/);
  });

  await t.test("a removal and a purge keep the data and the administrator's files", async () => {
    const stored = () => readdirSync(`${machine.root}/var/lib/nixie`, { recursive: true }).sort();
    const before = stored();
    assert.ok(before.includes("FORMAT"));
    await machine.sh("echo key > /etc/nixie/encryption.key");
    const keys = machine.read("/etc/nixie/keys.yaml");
    await machine.apt("remove nixie");
    await machine.apt("purge nixie");
    assert.ok(!machine.has("/usr/bin/nixie") && !machine.has("/etc/nixie/nixie.env"));
    assert.deepEqual(stored(), before);
    assert.equal(machine.read("/etc/nixie/encryption.key"), "key\n");
    await machine.apt("install /srv/nixie.deb");
    assert.equal(machine.read("/etc/nixie/keys.yaml"), keys);
  });

  await t.test("it serves a second network namespace over TLS, and refuses a wrong key", async (t) => {
    const writeKey = (secret) =>
      writeFileSync(`${machine.root}/etc/nixie/keys.yaml`, `- {id: ops, secret: ${secret}, role: admin}`);
    writeKey("right");
    await makeCertificate(`${machine.root}/etc/nixie`);
    await machine.sh(`cd /etc/nixie; chgrp nixie keys.yaml *.pem; chmod 640 keys.yaml *.pem
      sed -i -E 's/^#(NIXIE_TLS)/\\1/; s/=127.0.0.1/=${SERVER_ADDRESS}/' nixie.env`);
    const service = await startService(t, NETWORK_URL);
    await relayToServer(t, networks.client);
    const remote = (options) =>
      clients(networks.client, RELAYED_URL, { id: "ops", secret: "right", trust: "/etc/nixie/cert.pem", ...options });
    async function assertRefused(options, reason) {
      for (const { code, stderr } of [
        await remote(options).aws(["sqs", "list-queues"]),
        await remote(options).dlq(["ls"]),
      ]) {
        assert.ok(code > 0);
        assert.match(stderr, reason);
      }
    }

    await assertRefused({ secret: "wrong" }, /signature we calculated does not match/);
    await assertRefused({ id: "stranger" }, /InvalidClientTokenId|UnrecognizedClient/);
    await assertRefused({ trust: undefined }, /self.signed/);
    // It is the dead letter from before the upgrade and the purge.
    await redriveDeadLetter(remote());

    writeKey("rotated");
    await service.reload();
    await service.waitForOutput(/info reloaded/, "stderr");
    await assertRefused({}, /signature we calculated does not match/);
    assert.match(await outputOf(remote({ secret: "rotated" }).dlq(["ls"])), /orders-dlq/);

    await machine.sh("runuser -u nixie -- nixie backup --data /var/lib/nixie /tmp/nixie.backup");
    await outputOf(service.signal("SIGTERM"));
    await machine.sh(`mv /var/lib/nixie /var/lib/nixie.old; install -d -o nixie -g nixie -m 700 /var/lib/nixie
      runuser -u nixie -- nixie restore --data /var/lib/nixie /tmp/nixie.backup`);
    await startService(t, NETWORK_URL);
    assert.match(await outputOf(remote({ secret: "rotated" }).dlq(["ls"])), /orders-dlq/);
  });

  await t.test("systemd, man and the shells take their files", async () => {
    await machine.apt("install systemd man-db fish zsh");
    assert.equal(await machine.sh("systemd-analyze verify nixie.service 2>&1"), "");
    await machine.sh("systemd-analyze security --offline=true --threshold=20 nixie.service");
    for (const [program, typed, completed] of [
      ["nixie", "nixie --tls-c", "--tls-cert"],
      ["nixie", "nixie bac", "backup"],
      ["nixie", "nixie restore --bac", "--backup-key-file"],
      ["dlq", "dlq doc", "doctor"],
      ["dlq", "dlq replay --att", "--attempts"],
    ]) {
      assert.equal(await machine.sh(`man --warnings ${program} 2>&1 >/tmp/page`), "");
      assert.ok(machine.read("/tmp/page").includes(completed), typed);
      assert.equal(/^\S*/.exec(await machine.sh(`fish -c 'complete -C "${typed}"'`))[0], completed);
      const zsh = `zmodload zsh/zpty; zpty shell zsh -f; zpty -w shell 'autoload compinit; compinit -D'
                   zpty -w shell $'${typed}\\t\\C-aprint -r -- got:\\C-e; exit'; zpty -r shell`;
      assert.match(
        await outputOf(machine.start(["zsh", "-fc", zsh]).exited),
        new RegExp(`got:${program} .*${completed}\r`),
      );
    }
  });
});
