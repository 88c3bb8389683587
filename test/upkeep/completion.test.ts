import { join } from "node:path";
import { expect, test } from "vitest";
import { which } from "../../src/system/exec.ts";
import { brief, project } from "../support/sandbox.ts";

function shop() {
  const tasks = [
    { id: "API-2.1", title: "Fix: $(touch ran)" },
    { id: "T7", title: "Old", status: "done" },
  ];
  const files = tasks.map((task) => [`docs/team/tasks/${task.id}.md`, brief(task)]);
  return project({ agents: ["dev-bob"] }, Object.fromEntries(files));
}

const SHELLS = {
  bash: ["bash --norc", 'eval "$(team completion bash)"'],
  zsh: ["zsh -f", 'autoload -Uz compinit; compinit -u -D; eval "$(team completion zsh)"'],
  fish: ["fish --no-config", "team completion fish | source"],
};

for (const [shell, [start = "", load = ""]] of Object.entries(SHELLS)) {
  test.runIf(which(shell) || process.env.CI)(
    `Tab completes a command, a seat, a task, a flag and a file in ${shell}`,
    async () => {
      const box = shop();
      const tmux = async (...args: string[]) =>
        (await box.spawn("tmux", ["-S", join(box.dir, "tmux"), ...args]).done).stdout;
      const shows = (text: string) => expect.poll(() => tmux("capture-pane", "-p"), { interval: 50 }).toContain(text);
      await tmux("new-session", "-d", "-x", "200", ...start.split(" "));
      await tmux("send-keys", `${load}; echo load''ed`, "Enter");
      await shows("loaded");
      await tmux("send-keys", "team disp", "Tab", "dev", "Tab", "api", "Tab", "--mod", "Tab", "m READ", "Tab", "!");
      await shows("team dispatch dev-bob API-2.1 --model m README.md !");
      await tmux("send-keys", "C-u", "team set T", "Tab", "--agent=de", "Tab", "--status dr", "Tab", "!");
      await shows("team set T7 --agent=dev-bob --status dropped !");
      expect(box.exists("ran")).toBe(false);
    },
  );
}

test.each([
  [["show", ""], ["API-2.1"]],
  [["merge", "T7", "A"], ["API-2.1"]],
  [["task", "--deps", "T7,A"], ["T7,API-2.1"]],
  [["task", ""], []],
  [["config", "un"], ["unset"]],
  [["run-"], []],
])("%j is completed by %j", async (words, expected) => {
  const { stdout } = await shop().ok("complete", "--", ...words);
  expect(stdout.match(/^[^\t\n]+/gm) ?? []).toEqual(expected);
});
