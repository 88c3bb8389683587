import { expect, test } from "vitest";
import { CLIS, codex, pi } from "./support/clis.ts";
import { crewOf, Window } from "./support/crew.ts";
import type { Request } from "./support/model.ts";

const BRIEF = "---\ntitle: Greet\n---\n## Acceptance\n\n```sh\ngrep -qx hello greeting.txt\n```\n";
const WORKER = "echo hello > greeting.txt && git add -A && git commit -qm Greet";

/** What the model was told. It knows no path and no command but those that it has read. */
function found({ messages }: Request, roles: string[], pattern: RegExp) {
  const told = messages.filter(({ role }) => roles.includes(role)).map(({ text }) => text);
  return told.join("\n").match(pattern)?.at(-1) ?? `nothing matches ${pattern}`;
}

test.for(CLIS)("$name as the PM drives the loop from the installed skill", async (cli) => {
  const agents = { dev: { harness: "command", command: WORKER } };
  const { box, model, unread } = await crewOf(cli, { agents });
  await box.ok("init", "--yes");
  const run = (command: string) => {
    const call = cli.shell(command);
    const escalation = { sandbox_permissions: "require_escalated", justification: "May I?", prefix_rule: ["team"] };
    return cli === codex ? { ...call, arguments: { ...call.arguments, ...escalation } } : call;
  };
  const runAsRead = (pattern: RegExp) => (request: Request) => run(found(request, ["tool"], pattern));
  // Pi lists its skills in its system prompt. Every PM is also told the path.
  const source = cli === pi ? ["system"] : ["user"];
  model.on(
    "Please add a greeting",
    (request) => cli.read(found(request, source, /\/[^\s<>`]+\/teamsmith\/SKILL\.md/), 1),
    cli.write(box.path("brief.md"), BRIEF),
    runAsRead(/team task --file [\w.]+/),
    runAsRead(/team dispatch T1/),
  );
  model.on("message from team", runAsRead(/team digest/), runAsRead(/team merge (?:T1|--all)/g));

  await box.ok("up");
  await box.ok("say", "pm", "Please add a greeting.");
  if (cli === codex) {
    const window = new Window(box, "pm");
    await expect.poll(() => window.screen()).toContain("commands that start with `team`");
    window.press("p");
  }
  await expect.poll(async () => (await box.json("show", "T1")).task?.status).toBe("done");
  expect(box.git("show", "main:greeting.txt")).toBe("hello");
  await expect.poll(() => unread("pm")).toEqual([]);
  await box.ok("down");
  await expect.poll(() => box.processes()).toEqual([]);
});
