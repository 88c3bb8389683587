import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium, serveBoard } from "../support/board.ts";
import type { Sandbox } from "../support/sandbox.ts";

export const DESKTOP = { viewport: { width: 1440, height: 860 } };
export const PHONE = { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true };

/** Starts Chromium for a test file. Gives the function that serves a project and signs a new page in. */
export function useBrowser(args: string[] = []) {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium(args);
  });
  afterAll(() => browser?.close());

  return async (box: Sandbox, options: BrowserContextOptions = DESKTOP) => {
    const board = await serveBoard(box);
    const context = await browser.newContext(options);
    context.setDefaultTimeout(60_000);
    const page = await context.newPage();
    // Every test also holds the page to this: no uncaught error, nothing that the CSP blocks, nothing from elsewhere.
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(String(error.stack)));
    page.on("console", (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(board.url) || faults.push(request.url()));
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(board.link);
    await page.getByRole("heading", { name: "Board" }).waitFor();
    return {
      ...board,
      page,
      /** Loads a page afresh. */
      go: (path: string) => page.goto(`${board.url}/p/home/${path}`),
      /** Goes there within the app, as a link does, and waits until the page before has gone. */
      visit: (path: string) =>
        page.evaluate((address) => {
          history.pushState(null, "", address);
          return new Promise(requestAnimationFrame);
        }, `/p/home/${path}`),
    };
  };
}

export function column(page: Page, title: string) {
  return page.getByRole("region", { name: title, exact: true });
}

export function card(within: Page | Locator, id: string) {
  return within.getByRole("article", { name: id, exact: true });
}

export function press(within: Page | Locator, name: string) {
  return within.getByRole("button", { name, exact: true }).click();
}

/** Waits until this text shows. */
export function sees(within: Pick<Page, "getByText">, text: string | RegExp) {
  return within.getByText(text).first().waitFor();
}
