import axe from "axe-core";
import { expect, test } from "vitest";
import { DESKTOP, PHONE, press, sees, useBrowser } from "./browser.ts";
import { enliven, pose, showcase } from "./showcase.ts";

const open = useBrowser();

/** Each view, with a text that shows once it is complete. */
const VIEWS = {
  board: "Report VAT by country",
  needs: "shipping fee",
  "tasks/T5": "Deliverables",
  "tasks/T5/changes": "Protected test",
  "tasks/T5/attempts": "Review 1",
  new: "Acceptance",
  "chat/pm": "your call",
  crew: "spring sale",
  decisions: "Floating point",
  settings: "Base branch",
  "terminal/dev": "dev",
};

// With SCREENSHOTS set to a folder, it also saves a picture of each.
test("every view passes axe and fits the screen, on a desktop and a phone, light and dark", async () => {
  const box = await showcase();
  const folder = process.env.SCREENSHOTS;
  const found: string[] = [];
  for (const [device, options] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
    const { page, visit, act, server } = await open(box, { ...options, deviceScaleFactor: folder ? 2 : 1 });
    if (device === "desktop") await enliven(box, act);
    await pose(box);
    await page.evaluate(axe.source);
    if (folder && device === "desktop") {
      await page.setViewportSize({ width: 1640, height: 800 });
      await sees(page, "Editing dates.tsx");
      await page.getByText("held", { exact: true }).waitFor();
      await page.screenshot({ path: `${folder}/readme.png` });
      await page.setViewportSize(options.viewport);
    }
    const check = async (name: string) => {
      await expect.poll(() => page.locator(".raw, .loading").count()).toBe(0);
      for (const colorScheme of ["light", "dark"] as const) {
        await page.emulateMedia({ colorScheme });
        const place = `${name.replaceAll("/", "-")}-${device}-${colorScheme}`;
        if (folder) await page.screenshot({ path: `${folder}/${place}.png` });
        const rules = colorScheme === "dark" ? { runOnly: ["color-contrast"] } : {};
        const { violations, passes } = await page.evaluate(
          (rules) => window.axe.run({ iframes: false, resultTypes: ["violations"], ...rules }),
          rules,
        );
        if (device === "desktop") expect(passes.length).toBeGreaterThan(0);
        found.push(
          ...violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${place} ${id}: ${html.slice(0, 120)}`)),
        );
      }
      const wide = await page
        .locator("body, .scroll, .bar, .messages")
        .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.className));
      if (wide.length > 0) found.push(`${name} on a ${device} is too wide: ${wide}`);
    };
    for (const [path, text] of Object.entries(VIEWS)) {
      await visit(path);
      await sees(page.getByRole("main"), text);
      if (path.startsWith("terminal")) await sees(page.frameLocator("iframe"), "Working on T8");
      await check(path);
    }
    await visit("crew");
    await press(page, "Manage scout");
    await page.getByRole("button", { name: "New link" }).click();
    await sees(page, "Join link");
    await check("invitation");
    server.child.kill();
    await server.done;
  }
  expect(found).toEqual([]);
});
