import { execFileSync } from "node:child_process";
import { spawn } from "node-pty";
import { expect, test } from "vitest";
import { type Sandbox, TEAM } from "../support/sandbox.ts";
import { crew, HOLD, promptOf, script, written } from "../support/worker.ts";
import { PHONE, press, sees, useBrowser } from "./browser.ts";

const open = useBrowser();

function tmux(box: Sandbox, ...args: string[]) {
  return execFileSync("tmux", ["-S", box.state("tmux"), ...args], { env: box.env, encoding: "utf8" }).trim();
}

async function twoAgents() {
  const box = crew(["T1", "T2"]);
  script(box, "T1", HOLD);
  script(
    box,
    "T2",
    `trap 'echo >> "$WORK/resized"' WINCH; echo "Proceed?"; read -r answer < /dev/tty; echo "$answer" > "$WORK/answer"; echo "Thanks"; ${HOLD}`,
  );
  await box.ok("dispatch", "dev", "T1");
  await box.ok("dispatch", "ops", "T2");
  return box;
}

test("an agent's window can be watched and typed into, and stays as it is for everyone else", async () => {
  const box = await twoAgents();
  const windows = () =>
    tmux(box, "list-windows", "-t", "=team:", "-F", "#W #{window_width}x#{window_height} #{window_active}");
  const before = windows();
  const { page, go } = await open(box, PHONE);
  await go("terminal/ops");
  const frame = page.frameLocator("iframe");
  await sees(frame, "Proceed?");
  await frame.getByRole("textbox").pressSequentially("yes, café");
  await frame.getByRole("button", { name: "Enter" }).tap();
  expect(await written(box, "T2", "answer")).toBe("yes, café\n");
  await sees(frame, "Thanks");
  expect(windows()).toBe(before);
  expect(box.exists(`${box.home}/work/T2/resized`)).toBe(false);

  // A person's own terminal decides the size, and the page follows.
  spawn(process.execPath, [TEAM, "attach", "ops"], { cols: 100, rows: 31, cwd: box.root, env: box.env }).onData(
    () => {},
  );
  await expect.poll(() => frame.locator(".xterm-rows > div").count()).toBe(30);
  expect(tmux(box, "list-clients", "-t", "=team:", "-F", "#W #{window_width}")).toBe("ops 100");
  await go("terminal/dev");
  await sees(frame, "Live.");
  await frame.getByRole("textbox").pressSequentially("hello");
  await sees(frame, "hello");
  expect(tmux(box, "list-clients", "-t", "=team:", "-F", "#W #{window_width}")).toBe("ops 100");
  await go("crew");
  await expect.poll(() => tmux(box, "list-sessions", "-F", "#S")).toBe("team");
  expect((await box.json("status")).seats.map(({ state }) => state)).toEqual(["working", "working"]);
});

test("without node-pty the terminal is read-only, and says so", async () => {
  const box = await twoAgents();
  box.env.NODE_OPTIONS = "--no-addons";
  const { page, go } = await open(box);
  await go("terminal/ops");
  const frame = page.frameLocator("iframe");
  await sees(frame, "Proceed?");
  await sees(frame, "Read-only");
  tmux(box, "send-keys", "-t", "=team:ops", "y", "Enter");
  await sees(frame, "Thanks");
});

test("a dead agent's last words can be read where it is listed, and it is resumed from there", async () => {
  const box = crew();
  script(box, "T1", "echo Starting; echo Out of memory; exit 3", HOLD);
  await box.team("dispatch", "T1");
  const { page, visit } = await open(box);
  await visit("needs");
  await press(page, "Open terminal");
  await sees(page.frameLocator("iframe"), "Out of memory");
  await press(page, "Resume");
  await promptOf(box, "T1", 2);
  await sees(page, "Nothing needs you");
});

test("signing out empties a page that is open, and ends its terminal", async () => {
  const box = await twoAgents();
  const { page, go } = await open(box);
  await go("terminal/ops");
  await sees(page.frameLocator("iframe"), "Proceed?");
  await box.ok("serve", "--sign-out");
  await page.getByRole("heading", { name: "You are not signed in." }).waitFor();
  await expect.poll(() => tmux(box, "list-clients")).toBe("");
});
