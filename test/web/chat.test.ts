import { expect, test } from "vitest";
import { brief, project } from "../support/sandbox.ts";
import { submit } from "../support/submit.ts";
import { card, press, sees, useBrowser } from "./browser.ts";

const open = useBrowser();

const PIXEL = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

test("the board starts the PM, and chat carries Markdown, files and the state of delivery", async () => {
  const greet = `grep -q "team say owner" "$TEAM_PROMPT_FILE" && team say owner "Hello, **owner**."; exec cat`;
  const box = project({ pm: { harness: "command", command: ["bash", "-c", greet] } });
  const { page } = await open(box);
  const chat = page.getByRole("complementary", { name: "Chat" });
  await press(chat, "Start the PM");
  expect(await chat.locator(".bubble strong").textContent()).toBe("owner");
  await expect.poll(async () => (await box.json("inbox")).messages).toEqual([]);

  const file = (name: string, buffer: Buffer) => ({ name, buffer, mimeType: "application/octet-stream" });
  await chat
    .locator("[type=file]")
    .setInputFiles([file("big.bin", Buffer.alloc(10 * 2 ** 20 + 1)), file("a shot.png", PIXEL)]);
  await sees(page.getByRole("alert"), "big.bin is over the limit of 10 MiB.");
  await sees(chat, "a_shot.png");
  await chat.getByLabel("Message pm").fill("Like this");
  await chat.getByLabel("Message pm").press("Enter");
  await sees(chat, "Waiting in the inbox");
  await expect
    .poll(() => chat.getByRole("img", { name: "a_shot.png" }).evaluate((image) => image.naturalWidth))
    .toBe(1);
  const { messages } = await box.json("inbox", "--ack", { as: "pm" });
  expect(messages).toMatchObject([{ from: "owner", text: "Like this" }]);
  expect(box.exists(messages[0].attachments[0])).toBe(true);
  await sees(chat, "Delivered");

  await box.ok("say", "owner", "A word from dev", { as: "dev" });
  await press(chat, "dev 1");
  await sees(chat, "A word from dev");
  expect(await chat.getByText("Like this").count()).toBe(0);
});

test("text from agents and strangers stays text in every view", async () => {
  const markup = `<img src=x onerror="window.ran=1"><script>window.ran=1</script><b id=made>bold</b>`;
  const markdown = `${markup}\n\n[a](javascript:window.ran=1) [b](/api/session) ![c](/icon.svg) [fine](https://example.com/)`;
  const task = brief({ id: "T1", title: markup, labels: [markup] }) + markdown;
  const box = project({ gates: ["cat ./*.txt; false"] }, { "docs/team/tasks/T1.md": task });
  await submit(box, "T1", { "<b id=made>.txt": markdown });
  await box.ok("report", "T1", "--branch", "task/T1", "--summary", markdown);
  await box.team("review", "T1");
  await box.ok("note", "T1", markdown);
  await box.ok("decide", markup, "--why", markdown);
  const { page, visit, act } = await open(box);
  await act("writeNote", { key: "goal", text: markdown });
  await box.ok("ask", "owner", markdown, { as: "dev" });
  await card(page, "T1").waitFor();
  for (const path of [
    "board",
    "tasks/T1",
    "tasks/T1/changes",
    "tasks/T1/log",
    "tasks/T1/attempts",
    "needs",
    "chat/dev",
    "crew",
    "decisions",
  ]) {
    await visit(path);
    await sees(page.getByRole("main"), "<script>window.ran=1</script>");
    await expect.poll(() => page.locator(".raw, .loading").count()).toBe(0);
    expect(await page.locator("#made, main script, main img[src=x], .markdown img").count(), path).toBe(0);
    const links = await page
      .locator(".markdown a[href]")
      .evaluateAll((all) => all.map((link) => `${link.href} ${link.rel}`));
    expect(
      links.filter((link) => link !== "https://example.com/ noopener noreferrer"),
      path,
    ).toEqual([]);
    expect(await page.evaluate("window.ran"), path).toBeUndefined();
  }
});
