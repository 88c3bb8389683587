import { existsSync } from "node:fs";
import { join, normalize } from "node:path";
import { isLedgerPath } from "#core/project/ledger-paths.ts";
import { childEnvironment } from "#system/environment.ts";
import { exec, which } from "#system/exec.ts";
import { gitOptional } from "#system/git.ts";
import { oneLine, shellQuote, some } from "#system/text.ts";
import { type Finding, failure, orFine, type Subject, warning } from "./finding.ts";

/** Reads a command without running it: bash must accept it, and know its first word. */
async function commandFaults({ config, root }: Subject, command: string): Promise<Finding[]> {
  const bash = (...args: string[]): ReturnType<typeof exec> =>
    exec("bash", args, { cwd: root, env: childEnvironment() });
  const syntax = await bash("-n", "-c", command);
  if (syntax.exitCode !== 0) {
    const message = `bash cannot read \`${oneLine(command, 60)}\`: ${oneLine(syntax.stderr, 120)}`;
    return [failure("gates", { code: "invalid-gate", message, fix: "Correct it in .team/config.yaml." })];
  }
  const program = /^(?:\(cd \S+ && )?(?:\w+=\S* +)*([\w.+/-]+)(?=[\s)]|$)/.exec(command)?.[1];
  // A path may be one that setup creates, or one below the folder that the command goes to.
  if (!program || (program.includes("/") && (config.setup || command.startsWith("(")))) return [];
  if ((await bash("-c", 'command -v "$0"', program)).exitCode === 0) return [];
  const message = `\`${oneLine(command, 60)}\` needs ${program}, which ${program.includes("/") ? "is no program" : "is not on PATH"}.`;
  return [
    failure("gates", { code: "not-installed", message, fix: `Install ${program}, or change .team/config.yaml.` }),
  ];
}

/** A review's checkout holds only what the base has committed, less the ledger. */
async function absentFileFaults({ root, config, detected, folder }: Subject, commands: string[]): Promise<Finding[]> {
  const named = commands
    .flatMap((command) => command.match(/[\w./-]+/g) ?? [])
    .map(normalize)
    .filter((word) => folder.has(word) || (isLedgerPath(word) && existsSync(join(root, word))));
  const faults = named.filter(isLedgerPath).map((path) => {
    const message = `A gate or setup names ${path}, but reviews run without the ledger's folders.`;
    return warning("gates", { code: "gate-in-ledger", message, fix: "Move that file elsewhere in the repository." });
  });
  const needed = [...new Set([...detected.manifests, ...named])].filter((path) => !isLedgerPath(path));
  if (needed.length === 0) return faults;
  const listing = ["--literal-pathspecs", "ls-tree", "-z", "--name-only", `refs/heads/${config.base}`, "--", ...needed];
  const committed = (await gitOptional(root, listing))?.split("\0") ?? needed;
  const absent = needed.filter((path) => !committed.includes(path));
  if (absent.length === 0) return faults;
  const paths = absent.map(shellQuote).join(" ");
  const message = `Workers and reviews get only committed files, and ${config.base} lacks ${some(absent)}.`;
  const fix = `Commit what the gates need: git add ${paths} && git commit -m "Add what the gates need" ${paths}`;
  return [...faults, warning("gates", { code: "uncommitted", message, fix })];
}

function configFaults({ config: { gates, setup }, detected }: Subject): Finding[] {
  const faults: Finding[] = [];
  if (gates.length === 0) {
    const message = "There are no gates, so only a brief's own acceptance commands can judge its work.";
    const flags = (detected.gates.length > 0 ? detected.gates : ["COMMAND"]).map(
      (gate) => `--gate ${shellQuote(gate)}`,
    );
    const fix = `Name the command that runs the tests: team init --yes ${flags.join(" ")}`;
    faults.push(warning("gates", { code: "no-gates", message, fix }));
  }
  if (setup?.inputs && setup.run === detected.setup?.run && !detected.setup.inputs) {
    const message = "setup lists inputs, but the install now runs a script or a build, whose result could go stale.";
    faults.push(warning("gates", { code: "setup-builds", message, fix: "Run: team config unset setup.inputs" }));
  }
  return faults;
}

export async function checkGates(subject: Subject): Promise<Finding[]> {
  const gates = subject.config.gates.map(({ run }) => run);
  const commands = [...[subject.config.setup?.run ?? []].flat(), ...gates];
  const readable = which("bash") ? commands : [];
  const faults = await Promise.all([
    absentFileFaults(subject, commands),
    ...readable.map((command) => commandFaults(subject, command)),
  ]);
  const distinct = new Map(
    [...configFaults(subject), ...faults.flat()].map((each) => ["fix" in each && each.fix, each]),
  );
  return orFine([...distinct.values()], "gates", gates.join("; "));
}
