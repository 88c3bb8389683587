import type { Command } from "commander";
import { refuse } from "#system/problems.ts";
import { oneLine } from "#system/text.ts";
import { wantsJson } from "../action.ts";
import { type Answer, changed, next, printAnswer } from "../output.ts";
import { confirmed, managing, type PortFlag, withPortOption } from "./options.ts";
import { run } from "./work.ts";

// The website's Run button looks for the probe, and then opens a teamshare:// link.

async function register({ off }: { off?: boolean }): Promise<Answer> {
  const { registerHandler, unregisterHandler, handlerFile } = await import("#features/teamshare/bridge/handler.ts");
  await (off ? unregisterHandler() : registerHandler());
  if (off) return { json: { registered: false }, text: changed("Links are no longer handled, and the probe is off.") };
  const text = `${changed(`teamshare:// links open through ${handlerFile()}.`)}\n${next("The Run button needs the bridge: team teamshare start")}`;
  return { json: { registered: true, file: handlerFile() }, text };
}

async function serve(link: string): Promise<Answer> {
  const { agentId, agentName, taskId, title, path } = await (
    await import("#features/teamshare/bridge/deep-link.ts")
  ).checkLink(link);
  const what = `${oneLine(agentName)} work on "${oneLine(title)}" in ${path}`;
  if (!(await confirmed(`Let ${what}?`))) {
    refuse(
      "not-confirmed",
      `A link asks to let ${what}, and nobody has agreed.`,
      `To do so: team teamshare run --agent ${agentId} --task ${taskId}`,
    );
  }
  const { withAccount } = await import("#features/teamshare/account.ts");
  return withAccount({ agent: agentId }, (account) => run(account, { task: taskId }));
}

async function probe(flags: PortFlag, command: Command): Promise<undefined> {
  const { readSettings } = await import("#features/teamshare/settings.ts");
  const { port } = await (await import("#features/teamshare/bridge/probe.ts")).startProbe(
    flags.port ?? readSettings().port ?? undefined,
  );
  const url = `http://127.0.0.1:${port}/ping`;
  printAnswer({ json: { url }, text: url }, wantsJson(command));
}

export function registerRunButton(teamshare: Command): void {
  teamshare
    .command("register")
    .description("handle teamshare:// links, and serve the probe")
    .option("--off", "undo that")
    .action(managing(register));
  teamshare
    .command("serve <link>")
    .description("check a teamshare:// link, and ask before running its task")
    .action(managing(serve));
  withPortOption(teamshare.command("probe").description("serve only the probe, to try it")).action(managing(probe));
}
