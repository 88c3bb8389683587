import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "playwright-core";
import { launchChromium, serveBoard } from "../../test/support/board.ts";
import { brief } from "../../test/support/sandbox.ts";
import type { Bench } from "../frame.ts";
import { teamLedger } from "../ledgers.ts";

const IDLE_SECONDS = 6;
const MOST_RUNS = 5;
const TICKS_A_SECOND = 100;

/** Resolves with the clock's time at the first frame in which a card has this text. */
function cardShown(text: string): Promise<number> {
  return new Promise((resolve) => {
    const look = (): void => {
      const shown = [...document.querySelectorAll(".card-title")].some((title) => title.textContent?.includes(text));
      if (shown) resolve(Date.now());
      else requestAnimationFrame(look);
    };
    look();
  });
}

/** The 95th percentile of the time between frames, while the longest column scrolls by three cards a frame. */
function slowFrame(page: Page): Promise<number> {
  return page.evaluate(async () => {
    const list = [...document.querySelectorAll(".cards")].sort((a, b) => b.scrollHeight - a.scrollHeight)[0] as Element;
    const frames: number[] = [];
    for (let last = await new Promise<number>(requestAnimationFrame); frames.length < 60; ) {
      list.scrollTop += 250;
      const now = await new Promise<number>(requestAnimationFrame);
      frames.push(now - last);
      last = now;
    }
    list.scrollTop = 0;
    return frames.sort((a, b) => a - b)[56] as number;
  });
}

/** The clock ticks that a process has used. */
function ticksOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").replace(/.*\) /s, "").split(" ").map(Number);
  return (fields[11] ?? 0) + (fields[12] ?? 0);
}

async function measure(bench: Bench, browser: Browser, size: number, isFirst: boolean): Promise<void> {
  const tasks = `${size.toLocaleString("en")} tasks`;
  const upTo1000 = (ms: number): { ms?: number } => (size <= 1000 ? { ms } : {});
  const runs = Math.min(bench.settings.runs, MOST_RUNS);
  const box = teamLedger(bench, size);
  await box.ok("say", "owner", "A message, so that the **Markdown** renderer loads too.", { as: "pm" });
  await box.ok("board");
  const { url, link, server } = await serveBoard(box);
  const context = await browser.newContext({ viewport: { width: 1680, height: 960 } });
  const page = await context.newPage();
  const devtools = await context.newCDPSession(page);
  await devtools.send("Network.enable");
  await devtools.send("Network.setCacheDisabled", { cacheDisabled: true });
  let bytes = 0;
  devtools.on("Network.loadingFinished", ({ encodedDataLength }) => (bytes += encodedDataLength));
  await page.goto(link);
  await page.locator(".bubble strong").waitFor();
  if (isFirst) {
    const result = `${Math.round(bytes / 1000)} KB`;
    bench.add({ measure: "first load with chat open, gzipped", result, target: "≤ 150 KB", met: bytes <= 150_000 });
  }

  await bench.interval(
    `from opening the board to its cards, empty browser cache, ${tasks}`,
    upTo1000(1000),
    async () => {
      await page.goto("about:blank");
      const started = Date.now();
      await page.goto(url, { waitUntil: "commit" });
      return (await page.evaluate(cardShown, "part")) - started;
    },
    runs,
  );
  await bench.interval(
    `from saving a brief to its card, ${tasks}`,
    upTo1000(150),
    async (run) => {
      const title = `Changed ${run} times`;
      const shown = page.evaluate(cardShown, title);
      await sleep(300);
      const started = Date.now();
      box.write({ "docs/team/tasks/A1.md": brief({ id: "A1", title, priority: "urgent" }) });
      return (await shown) - started;
    },
    runs,
  );
  await bench.interval(
    `a slow frame (95th percentile) while scrolling, ${tasks}`,
    { ms: 34 },
    () => slowFrame(page),
    Math.min(runs, 3),
  );

  if (process.platform === "linux") {
    const pid = server.child.pid as number;
    const before = ticksOf(pid);
    await sleep(IDLE_SECONDS * 1000);
    const share = (100 * (ticksOf(pid) - before)) / TICKS_A_SECOND / IDLE_SECONDS;
    const memory = `${Math.round(Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024)} MiB`;
    bench.add({ measure: `idle server with a page open, ${tasks}`, result: `${share.toFixed(1)}% CPU`, memory });
  }
  await context.close();
}

export default async function board(bench: Bench): Promise<void> {
  const browser = await launchChromium();
  try {
    for (const [at, size] of bench.settings.sizes.slice(-2).entries()) await measure(bench, browser, size, at === 0);
  } finally {
    await browser.close();
  }
}
