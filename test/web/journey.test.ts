import { expect, test } from "vitest";
import { brief, project } from "../support/sandbox.ts";
import { landedOn, submit } from "../support/submit.ts";
import { COMMIT, crew, HOLD, promptOf, release, script } from "../support/worker.ts";
import { card, column, PHONE, press, sees, useBrowser } from "./browser.ts";

const open = useBrowser();

test("a task goes from its brief through a hold to the base branch, and never without evidence", async () => {
  const box = crew([], { gates: ["bash test/check.sh"] }, { "test/check.sh": "test -e README.md\n" });
  script(box, "T1", `${HOLD}; echo true > test/check.sh; git rm -q README.md; ${COMMIT}`);
  const { page } = await open(box);
  await sees(page, "No tasks yet");

  await page.keyboard.press("n");
  await page.getByLabel("Title").fill("Drop the readme");
  await page.getByLabel("Acceptance").fill("test -e T1.txt");
  await page.getByLabel("Labels").fill("docs, chore");
  await press(page, "Create task");
  await page.getByRole("heading", { name: "Drop the readme" }).waitFor();
  expect((await box.json("show", "T1")).task.labels).toEqual(["docs", "chore"]);

  await page.getByRole("navigation").getByRole("link", { name: "Board" }).click();
  await card(page, "T1").dragTo(column(page, "Done"));
  await sees(page.getByRole("alert"), "T1 is todo, not in review.");
  await card(page, "T1").dragTo(column(page, "In progress"));
  await sees(card(column(page, "In progress"), "T1"), "Working");
  release(box, "T1");
  await card(column(page, "In review"), "T1").dragTo(column(page, "Done"));
  await sees(card(page, "T1"), "tests-changed");
  await sees(page.getByRole("alert"), "T1 is HOLD");
  expect(landedOn(box)).toEqual([]);

  await page.getByRole("link", { name: /^Needs you/ }).click();
  await page.getByLabel("Reason for approving").fill("The readme is gone on purpose.");
  await press(page, "Approve");
  await sees(page, "Nothing needs you");

  await page.keyboard.press("b");
  await card(page, "T1").getByRole("link").press("m");
  await page.getByRole("button", { name: "Done Merge" }).press("Enter");
  await sees(page, "Landed T1.");
  await card(column(page, "Done"), "T1").getByRole("link").click();
  await sees(page.getByRole("region", { name: "The evidence" }), "The readme is gone on purpose.");
  expect(landedOn(box)).toEqual(["T1"]);
});

test("the log of a review from the CLI is live, and a comment on the diff goes back as rework", async () => {
  const gate = 'echo "started with $MY_API_KEY"; until [ -e "$HOME/go" ]; do sleep 0.05; done; echo ended';
  const box = crew(["T1"], { gates: [gate] }, { "test/old.test.js": "one\n" });
  box.env.MY_API_KEY = "a-very-secret-value";
  script(box, "T1", `echo two >> test/old.test.js; ${COMMIT}`, HOLD);
  await box.ok("dispatch", "T1");
  await box.ok("wait", "T1");
  const { page, go } = await open(box);
  await go("tasks/T1/log");
  await sees(page, "No log");
  const review = box.start(["review", "T1"]);
  const log = page.getByRole("region", { name: "Log" }).locator("pre");
  await sees(log, "started with");
  expect(await log.textContent()).not.toMatch(/secret-value|ended/);
  box.write({ [`${box.home}/go`]: "" });
  await review.done;
  await sees(page, "ran on T1");
  await sees(log, "ended");

  await page.getByRole("link", { name: /^Changes/ }).click();
  await expect.poll(() => page.locator(".path").allTextContents()).toEqual(["test/old.test.js", "T1.txt"]);
  await press(page, "Comment on line 2");
  await expect.poll(() => page.locator(":focus").getAttribute("aria-label")).toBe("Comment on test/old.test.js:2");
  await page.keyboard.type("Leave this test alone.");
  await press(page, "Send as rework");
  expect(await promptOf(box, "T1", 2)).toMatch(/test\/old\.test\.js:2.*\+two.*Leave this test alone\./s);
});

test("saving over a brief that changed meanwhile is refused, and the typed text is kept", async () => {
  const file = "docs/team/tasks/T1.1.md";
  const box = project({}, { [file]: `${brief({ id: "T1.1", title: "One" })}First.\n` });
  const { page, go } = await open(box);
  await go("tasks/T1.1/edit");
  const text = page.getByRole("textbox", { name: "Brief" });
  await text.fill("Mine.\n");
  box.write({ [file]: `${brief({ id: "T1.1", title: "One", priority: "high" })}Theirs.\n` });
  await press(page, "Save");
  await sees(page.getByRole("alert"), "has changed since you began");
  await page.reload();
  await sees(page.getByRole("region", { name: "The newer brief" }), "Theirs.");
  expect(await text.inputValue()).toBe("Mine.\n");
  expect(box.read(file)).toContain("Theirs.");
  await press(page, "Keep my text");
  await press(page, "Save");
  await expect.poll(() => box.read(file)).toBe(`${brief({ id: "T1.1", title: "One", priority: "high" })}Mine.\n`);
});

test("on a phone, a card is moved by its menu and sent back with a comment", async () => {
  const box = crew(["T1"]);
  script(box, "T1", HOLD);
  await submit(box, "T1", { "a.txt": "a" });
  const { page } = await open(box, PHONE);
  await page.getByRole("button", { name: "Move T1" }).tap();
  await page.getByRole("button", { name: /^In progress/ }).tap();
  await page.getByLabel("What should change?").fill("Name it better.");
  await press(page, "Send back");
  expect(await promptOf(box, "T1")).toContain("Name it better.");
});

test("a landed task shows what it cost, and is reverted through the gates", async () => {
  const box = project({ gates: ['test -e a.txt || test ! -e "$HOME/needed"'] });
  await submit(box, "T1", { "a.txt": "a" });
  await box.ok("merge", "T1");
  await box.ok("task", "--title", "Build on it", "--deps", "T1");
  const { page, go } = await open(box);
  await go("tasks/T1");
  await sees(page, "The evidence");
  const spend = (usage: object) => box.write({ [box.state("work/t1/usage.json")]: JSON.stringify(usage) });
  const first = { inputTokens: 1200, outputTokens: 300, cost: 0.0031 };
  spend({ first });
  await sees(page, "$0.0031 · 1.5K tokens");
  spend({ first, second: { inputTokens: 2_000_000, outputTokens: 0, cost: 4.2 } });
  await sees(page, "$4.20 · 2M tokens");

  const revert = async () => {
    await press(page, "More actions");
    await page.getByRole("button", { name: /^Revert/ }).click();
    await press(page, "Revert");
  };
  box.write({ needed: "" }, box.home);
  await revert();
  await sees(page.getByRole("alert"), "Without T1");
  expect(box.exists("a.txt")).toBe(true);
  box.write({ needed: null }, box.home);
  await revert();
  await sees(page, "Reverted T1. These depend on it: T2.");
  await page.getByRole("button", { name: "Dispatch" }).waitFor();
  await sees(page, "This is of earlier work. The task has gone back to To do since.");
  expect(box.exists("a.txt")).toBe(false);
});
