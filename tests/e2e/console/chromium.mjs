import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** A name for the loopback address that a browser does not count as a secure context. */
export const PLAIN_HOST = "nixie.test";

/** Starts the `chromium` on the PATH, or $NIXIE_TEST_CHROMIUM. It can reach only this machine. */
export function launchChromium() {
  return chromium.launch({
    executablePath: process.env.NIXIE_TEST_CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-proxy-server",
      `--host-resolver-rules=MAP ${PLAIN_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
    ],
  });
}
