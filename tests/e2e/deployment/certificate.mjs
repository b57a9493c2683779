import assert from "node:assert/strict";
import { isIP } from "node:net";
import path from "node:path";
import { run, scratchFolder } from "../support/processes.mjs";

/** A self-signed certificate for an IP address or a name: its `cert` and `key` files, and the server's `args` for them. */
export async function makeCertificate(folder = scratchFolder(), address = "127.0.0.1") {
  const [cert, key] = ["cert.pem", "key.pem"].map((name) => path.join(folder, name));
  const made = await run("openssl", [
    ..."req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=nixie".split(" "),
    ...["-addext", `subjectAltName=${isIP(address) ? "IP" : "DNS"}:${address}`, "-out", cert, "-keyout", key],
  ]);
  assert.equal(made.code, 0, made.stderr);
  return { cert, key, args: ["--tls-cert", cert, "--tls-key", key] };
}
