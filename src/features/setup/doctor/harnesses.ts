import { configuredCommand } from "#core/harness/command.ts";
import { AGENT_CLIS, type AgentCli, loadHarness } from "#core/harness/registry.ts";
import { installedVersion, isBelowFloor } from "#core/harness/version.ts";
import type { SeatConfig } from "#core/project/config-schema.ts";
import { childEnvironment } from "#system/environment.ts";
import { which } from "#system/exec.ts";
import { some } from "#system/text.ts";
import { type Finding, failure, fine, type Subject, warning } from "./finding.ts";

const CHECK = "agents";

export function installAdvice({ title, install }: AgentCli): string {
  return install ? `Install ${title}: ${install}` : `Install ${title}, then run: team doctor`;
}

async function checkVersion(cli: AgentCli, path: string, seat: SeatConfig): Promise<Finding> {
  const version = await installedVersion(path, childEnvironment(seat.env));
  if (!version) {
    const fix = `It may need a newer Node. See why: ${cli.program} --version`;
    return failure(CHECK, { code: "harness-broken", message: `${cli.title} does not start.`, fix });
  }
  if (!isBelowFloor(cli, version))
    return fine(CHECK, `${cli.title} ${version}${cli.floor ? "" : " (untested preset)"}`);
  const message = `${cli.title} ${version} is older than ${cli.floor}, the oldest that is known to work.`;
  return warning(CHECK, { code: "too-old", message, fix: installAdvice(cli) });
}

async function checkSeat({ root }: Subject, name: string, seat: SeatConfig, versions: boolean): Promise<Finding> {
  const own = configuredCommand(seat)?.[0];
  const program = own ?? (await loadHarness(seat.harness)).program;
  if (!program && seat.harness !== "command") return fine(CHECK, seat.harness);
  if (!program) {
    const key = name === "pm" ? name : `agents.${name}`;
    const fix = `Give it one: team config set ${key}.command '[bash, /path/to/worker.sh]'`;
    return failure(CHECK, { code: "no-command", message: "a command seat needs a command.", fix });
  }
  // A seat's own command could be anything, so it is never started here.
  const cli = own ? undefined : AGENT_CLIS.find((candidate) => candidate.name === seat.harness);
  const path = which(program, seat.env.PATH, root);
  if (path) return cli && versions ? checkVersion(cli, path, seat) : fine(CHECK, program);
  const fix = cli ? installAdvice(cli) : "Correct its `command` in .team/config.yaml.";
  return failure(CHECK, { code: "not-installed", message: `${program} is not installed, or not on PATH.`, fix });
}

/** Asking each CLI for its version takes seconds, so init leaves that to doctor. */
export function checkHarnesses(subject: Subject, versions: boolean): Promise<Finding[]> {
  const alike = new Map<string, { seat: SeatConfig; names: string[] }>();
  for (const [name, seat] of Object.entries({ ...subject.config.agents, pm: subject.config.pm })) {
    const key = JSON.stringify([seat.harness, seat.command, seat.env.PATH]);
    alike.set(key, { seat, names: [...(alike.get(key)?.names ?? []), name] });
  }
  return Promise.all(
    [...alike.values()].map(async ({ seat, names }) => {
      const found = await checkSeat(subject, names[0] ?? "", seat, versions);
      const named = { ...found, message: `${some(names)}: ${found.message}` };
      // The owner can do all that a PM does.
      return named.status === "fail" && names.join() === "pm" ? { ...named, status: "warn" } : named;
    }),
  );
}
