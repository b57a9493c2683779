// The console in a browser tab, worked as a person would: by roles and visible words.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { run, programPath, scratchFolder } from "../support/processes.mjs";
import { startServer } from "../support/server.mjs";
import { eventually } from "../support/wait.mjs";
import { launchChromium } from "./chromium.mjs";

class Tab {
  constructor(page, server) {
    Object.assign(this, { page, server });
  }

  /** `place` is what follows the region in the address. */
  open(place = "queues", region = "us-east-1") {
    return this.page.goto(`${this.server.url}/console/#/${region}/${place}`);
  }

  /** The topmost dialog. */
  get dialog() {
    return this.page.getByRole("dialog").last();
  }

  get rows() {
    return this.region("Messages").locator("tbody tr");
  }

  region(name) {
    return this.page.getByRole("region", { name, exact: true });
  }

  press(name, within = this.page.locator("body, dialog").last()) {
    return within.getByRole("button", { name, exact: true }).click();
  }

  follow(name, within = this.page) {
    return within.getByRole("link", { name, exact: true }).first().click();
  }

  fill(label, text, within = this.page) {
    return within.getByLabel(label, { exact: true }).fill(text);
  }

  sees(text, within = this.page) {
    return within.getByText(text).first().waitFor();
  }

  /** Waits until the texts of all that `locator` finds are these. */
  reads(locator, expected) {
    return eventually(async () => assert.deepEqual(await locator.allTextContents(), expected), { intervalMs: 50 });
  }

  listsBodies(bodies) {
    return this.reads(this.rows.getByRole("link"), bodies);
  }

  pickCause(label) {
    return this.follow(label, this.region("Causes"));
  }

  openRow(index) {
    return this.rows.nth(index).getByRole("link").click();
  }

  /** Presses a confirmation's button, waits for `result`, and closes the dialog. */
  async confirm(button, result) {
    await this.press(button);
    await this.sees(result, this.dialog);
    await this.press("Done");
  }

  /** The text of the file that a confirmation's button saves. */
  async download(button) {
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.confirm(button, "Downloaded")]);
    return readFile(await file.path(), "utf8");
  }

  /** Pastes the dialog's dlq command into a shell, and gives its standard output. */
  async pasteCommand() {
    const command = await this.dialog.getByLabel("Equivalent command").locator("pre").textContent();
    assert.ok(command.includes(` --endpoint-url ${this.server.url} `), command);
    const env = { PATH: `${programPath("")}:${process.env.PATH}` };
    const { code, stdout, stderr } = await run("sh", ["-c", command], { env, cwd: scratchFolder() });
    assert.equal(code, 0, `${command}\n${stderr}`);
    return stdout;
  }
}

/**
 * A `serverTest` whose `body(tab, server, t)` also gets a browser tab. It fails if the page throws, breaks its
 * Content-Security-Policy, or asks anything of another server.
 */
export function consoleTest(name, ...rest) {
  const [body, options] = rest.reverse();
  test(name, { skip: options?.skip }, async (t) => {
    const server = await startServer(t, options);
    const browser = await launchChromium();
    t.after(() => browser.close());
    const page = await browser.newPage({ locale: "en-US" });
    page.setDefaultTimeout(90_000);
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("console", (line) => {
      if (line.type() === "error" && !line.text().startsWith("Failed to load resource")) faults.push(line.text());
    });
    page.on("request", (request) => {
      if (Number(new URL(request.url()).port) !== server.port) faults.push(`asked for ${request.url()}`);
    });
    try {
      await body(new Tab(page, server), server, t);
    } catch (error) {
      t.diagnostic(`${faults.join("\n")}\nThe page showed:\n${(await page.innerText("body")).slice(0, 3000)}`);
      throw error;
    }
    assert.deepEqual(faults, []);
  });
}
