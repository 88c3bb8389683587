import { expect, onTestFinished, test } from "vitest";
import { serveBoard } from "../support/board.ts";
import { brief, project, Sandbox } from "../support/sandbox.ts";
import { crew } from "../support/worker.ts";
import { card, column, press, sees, useBrowser } from "./browser.ts";

const open = useBrowser();

const taskFile = (id: string, fields: object = {}) => ({
  [`docs/team/tasks/${id}.md`]: brief({ id, title: `Do ${id}`, ...fields }),
});

test("the board follows the CLI, a hand edit and git, and outlasts a restart of the server", async () => {
  const box = project();
  const { page, server, url } = await open(box);
  await box.ok("task", "--title", "From the CLI");
  await sees(column(page, "To do"), "From the CLI");
  box.write(taskFile("T2", { status: "blocked", reason: "No key yet." }));
  await sees(column(page, "Blocked"), "No key yet.");
  box.branch("other", taskFile("T3"));
  box.git("pull", "-q", ".", "other");
  await card(page, "T3").waitFor();
  box.write({ "docs/team/tasks/T3.md": "---\nid: T3\ntitle: a: b\n---\n" });
  await card(page, "T3").waitFor({ state: "detached" });
  await page.getByRole("link", { name: /^Needs you/ }).click();
  await sees(page, "docs/team/tasks/T3.md:3");
  await page.goBack();

  await page.getByLabel("Message pm").fill("Half a thought");
  server.child.kill("SIGKILL");
  await sees(page, "Reconnecting");
  box.write(taskFile("T4"));
  await serveBoard(box, new URL(url).port);
  await card(page, "T4").waitFor();
  expect(await page.getByText("Reconnecting").count()).toBe(0);
  expect(await page.getByLabel("Message pm").inputValue()).toBe("Half a thought");
});

test("a long board holds only the cards in sight, and its filters are in the address", async () => {
  const ids = Array.from({ length: 400 }, (_, at) => `T${at + 1}`);
  const box = project(
    {},
    Object.assign({}, ...ids.map((id) => taskFile(id, { labels: id === "T300" ? ["rare"] : [] }))),
  );
  const { page, go } = await open(box);
  await card(page, "T1").getByRole("link").press("ArrowDown");
  expect(await page.locator(":focus").textContent()).toBe("Do T2");
  expect(await page.getByRole("article").count()).toBeLessThan(40);
  await column(page, "To do").hover();
  await expect.poll(() => page.mouse.wheel(0, 100_000).then(() => card(page, "T400").count())).toBe(1);

  await page.keyboard.press("/");
  await expect.poll(() => page.locator(":focus").getAttribute("id")).toBe("search");
  await page.keyboard.type("do t25");
  await expect.poll(() => page.getByRole("article").count()).toBe(11);
  await press(page, "Clear");
  await page.getByLabel("Label").selectOption("rare");
  await page.reload();
  await expect.poll(() => page.getByRole("article").allTextContents()).toEqual([expect.stringContaining("T300")]);
  await go("board?q=nothing");
  await sees(page, "No task matches");
  await go("tasks/T999");
  await sees(page.getByRole("alert"), "There is no task T999.");
  await go("nowhere");
  await sees(page, "There is no such page");
});

test("one list holds the needs of every project, and each is settled where it belongs", async () => {
  const box = crew();
  const other = new Sandbox();
  onTestFinished(() => other.dispose());
  other.env.TEAM_HOME = box.env.TEAM_HOME;
  other.configure({});
  other.commit({ ...taskFile("X1", { status: "blocked" }), ...taskFile("X2", { deps: ["X1"] }) });
  await other.ok("status");
  const { page, go } = await open(box);
  await box.ok("ask", "owner", "Tabs or **spaces**?", { as: "dev" });
  await go("needs");
  await expect
    .poll(() => page.getByRole("article").allTextContents())
    .toEqual([expect.stringContaining("holds up 1 task"), expect.stringContaining("Tabs or spaces?")]);
  await page.getByLabel("Answer to dev").fill("Spaces.");
  await press(page, "Answer");
  expect((await box.ok("inbox", "--wait", { as: "dev" })).stdout).toContain("Spaces.");
  await press(page, "Move to To do");
  await sees(page, "Nothing needs you");
  await page.getByRole("combobox", { name: "Project" }).selectOption(other.read(".git/team-id").trim());
  await card(column(page, "To do"), "X1").waitFor();
});

test("an idle server with a page open starts no process", async () => {
  const box = crew(["T1", "T2"]);
  await box.ok("dispatch", "T1");
  await box.ok("wait", "T1");
  // The spy counts the server's own poll too, which shows that it has had its chances.
  const spy = `const { appendFileSync } = require("node:fs");
    const note = (word) => appendFileSync(process.env.HOME + "/spied", word + "\\n");
    const { prototype } = require("node:child_process").ChildProcess, { spawn } = prototype, { setInterval } = globalThis;
    prototype.spawn = function (options) { note(options.file); return spawn.call(this, options); };
    globalThis.setInterval = (run, ms) => setInterval(() => { note("poll"); run(); }, ms <= 2000 ? 50 : ms);`;
  box.write({ [`${box.home}/spy.cjs`]: spy });
  box.env.NODE_OPTIONS = `--require ${box.home}/spy.cjs`;
  const { page, go } = await open(box);
  await card(page, "T2").waitFor();
  await go("tasks/T1");
  await sees(page, "The claim");
  const spied = () => box.read(`${box.home}/spied`).trim().split("\n");
  box.write({ [`${box.home}/spied`]: "" });
  await expect.poll(() => spied().length).toBeGreaterThan(40);
  expect(new Set(spied())).toEqual(new Set(["poll"]));
  await page.getByRole("link", { name: /^Changes/ }).click();
  await expect.poll(spied).toContain("git");
});
