import { launchChromium } from "../tests/e2e/console/chromium.mjs";
import { startNixie } from "./server.mjs";

// Yields the figures of `measure(page, seconds)`, where `seconds(action, selector)` times an action until the page
// has that element.
async function* inBrowser(server, measure) {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ baseURL: `http://127.0.0.1:${server.port}` });
    page.setDefaultTimeout(120_000);
    async function seconds(action, selector) {
      const started = performance.now();
      await action();
      await page.waitForFunction((wanted) => document.querySelector(wanted), selector);
      return (performance.now() - started) / 1000;
    }
    yield* measure(page, seconds);
  } finally {
    await browser.close();
  }
}

async function* triage({ folder, sized }) {
  const messages = sized(1_000_000);
  const server = await startNixie(folder);
  const { source, dlq } = await server.createDeadLetters(messages);
  await server.settled();
  yield* inBrowser(server, async function* (page, seconds) {
    const press = (name) => page.getByRole("button", { name }).last().click();
    const opened = performance.now();
    const first = await seconds(() => page.goto(`/console/#/us-east-1/queues/${dlq.name}`), ".messages tbody tr");
    const row = await page.locator(".messages .row-link").first().getAttribute("href");
    const next = await seconds(() => press("Next"), `.messages tbody tr:first-child a:not([href="${row}"])`);
    await seconds(() => {}, ".causes");
    const causes = (performance.now() - opened) / 1000;
    yield { name: "Console, a million dead letters: first page", value: first, unit: "s", atMost: 1 };
    yield { name: "Console: next page, while the causes are counted", value: next, unit: "s", atMost: 1 };
    yield { name: "Console: causes of a million", value: causes, unit: "s" };

    await page.getByRole("link", { name: 'mode = "bad"' }).click();
    const count = await seconds(() => press("Redrive this cause"), "dialog .primary:enabled");
    await page.getByLabel("Messages a second").fill("");
    const redrive = await seconds(() => press(/^Redrive [\d,]+ messages$/), "dialog .notice");
    const moved = Math.ceil(messages / 3);
    await source.expectDepth(moved);
    yield { name: "Console: choosing a cause's messages among a million", value: count, unit: "s" };
    yield { name: "Console: redriving them", value: moved / redrive, unit: "messages/s" };
  });
}

async function* overview({ folder, sized }) {
  const queues = sized(10_000);
  const server = await startNixie(folder);
  await server.createQueues("queue-", queues);
  yield* inBrowser(server, async function* (page, seconds) {
    const last = `queue-${queues - 1}`;
    const shown = await seconds(() => page.goto("/console/"), ".row-link");
    const found = await seconds(() => page.getByLabel("Search queues").fill(last), `.row-link[href$="/${last}"]`);
    yield { name: "Console, 10,000 queues: overview", value: shown, unit: "s", atMost: 1 };
    yield { name: "Console, 10,000 queues: search", value: found, unit: "s", atMost: 1 };
  });
}

export const consoleCells = { "console-triage": triage, "console-overview": overview };
