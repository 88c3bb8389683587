import { realpathSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { loadHarness } from "#core/harness/registry.ts";
import { parseConfig } from "#core/project/config-file.ts";
import type { Config } from "#core/project/config-schema.ts";
import { CONFIG_FILE } from "#core/project/ledger-paths.ts";
import { type Observer, openProject, type Project, statePath } from "#core/project/project.ts";
import { isSeatName, SEAT_NAME_RULE } from "#core/project/seats.ts";
import { ifPresent, removeStaleDrafts, writeAtomic } from "#system/files.ts";
import { nonce } from "#system/ids.ts";
import { type Problem, problemsOf, Refusal, refuseAny, USAGE } from "#system/problems.ts";
import { problemsIn } from "../doctor/finding.ts";
import { checkGates } from "../doctor/gates.ts";
import { checkHarnesses } from "../doctor/harnesses.ts";
import { checkPrograms } from "../doctor/programs.ts";
import { checkRepository } from "../doctor/repository.ts";
import { agentsFileChanges, agentsFileIsElsewhere } from "./agents-file.ts";
import type { Change } from "./change.ts";
import { amendedConfigText, newConfigText, type Settings } from "./config-text.ts";
import { findFormatterClashes } from "./formatters.ts";
import { findHiddenLedger } from "./hidden-ledger.ts";
import { planSkills, type SkillsMode } from "./skills.ts";
import type { Survey } from "./survey.ts";
import { ledgerPages, newFile } from "./templates.ts";

export type Offer = NonNullable<Change["offer"]>;

export interface InitRequest {
  /** What the user chose. The survey's defaults fill in the rest. */
  asked: Partial<Settings>;
  skills: SkillsMode;
  /** Puts an offer to the user. Without it, each offer's default holds. */
  decide?: (offer: Offer) => Promise<boolean>;
}

export interface InitPlan {
  root: string;
  config: Config;
  configText: string;
  changes: Change[];
  /** What still stands between this project and a landed task. */
  missing: Problem[];
  notes: string[];
}

const TRUST_NOTES = [
  'Pi asks "Trust project folder?" before it loads the skills. Workers are not asked. In your own session: pi --approve',
  'Claude Code asks "Trust this repository?" once, and a worker would wait there. Accept it in this folder first: claude',
];

async function checkChoices({ agents = [], harness }: Partial<Settings>): Promise<void> {
  const problems = agents.flatMap((name, at): Problem[] => {
    const twice = agents.findIndex((other) => other.toLowerCase() === name.toLowerCase()) < at;
    if (twice) return [{ code: USAGE, message: `The seat ${name} is named twice.`, fix: "Name each seat once." }];
    return isSeatName(name) ? [] : [{ code: USAGE, message: `${name} cannot name a seat.`, fix: SEAT_NAME_RULE }];
  });
  if (harness) await loadHarness(harness).catch((error) => problems.push(...problemsOf(error)));
  refuseAny(problems);
}

function planConfig({ checkout: { root }, existing, defaults }: Survey, asked: Partial<Settings>): [string, Change[]] {
  const harness = asked.harness ?? defaults.harness;
  if (!existing) {
    const pmHarness = harness === "command" ? defaults.pmHarness : harness;
    const text = newConfigText({ ...defaults, pmHarness, ...asked });
    return [text, newFile(root, CONFIG_FILE, "the settings", text)];
  }
  const text = amendedConfigText(existing.text, existing.config, asked, harness);
  const apply = (): void => writeAtomic(join(root, CONFIG_FILE), text);
  return [text, text === existing.text ? [] : [{ path: CONFIG_FILE, action: "update", about: "your choices", apply }]];
}

/** The file does not exist yet, so its mistakes are the command line's. */
function parsePlanned(text: string): Config {
  try {
    return parseConfig(text);
  } catch (error) {
    const fix = "Correct that option. See: team init --help";
    throw new Refusal(problemsOf(error).map(({ message }) => ({ code: USAGE, message, fix })));
  }
}

function agentNotes({ checkout: { root }, folder }: Survey, config: Config): string[] {
  const used = new Set([...Object.values(config.agents), config.pm].map(({ harness }) => harness));
  const real = (file: string): string | undefined => ifPresent(() => realpathSync(join(root, file)));
  const shadowed =
    folder.has("CLAUDE.md") &&
    !folder.read("CLAUDE.md").includes("AGENTS.md") &&
    real("CLAUDE.md") !== real("AGENTS.md");
  return [
    ...TRUST_NOTES,
    used.has("claude") &&
      shadowed &&
      "Claude Code reads CLAUDE.md in place of AGENTS.md. Add this line to it: @AGENTS.md",
    agentsFileIsElsewhere(root) && "AGENTS.md leads out of the repository, so it was left alone.",
  ].filter((note) => typeof note === "string");
}

export async function planInit(survey: Survey, { asked, skills, decide }: InitRequest): Promise<InitPlan> {
  const { checkout, folder, detected } = survey;
  const { root } = checkout;
  await checkChoices(asked);
  const [configText, configChanges] = planConfig(survey, asked);
  const config = parsePlanned(configText);
  const skillsPlan = planSkills(checkout, skills);
  // The config goes first: it is what marks docs/team as ours, should init be interrupted.
  const changes = [...configChanges, ...ledgerPages(root), ...agentsFileChanges(root), ...skillsPlan.changes];

  const subject = { ...checkout, config, folder, detected };
  const checks = [checkPrograms(), checkRepository(subject), checkHarnesses(subject, false), checkGates(subject)];
  const missing = problemsIn((await Promise.all(checks)).flat());
  const clashes = [(await findHiddenLedger(root)) ?? [], findFormatterClashes(root, folder, skillsPlan.copies)].flat();
  for (const { problem, fix } of clashes) {
    const offer = fix[0]?.offer;
    if (offer && (decide ? await decide(offer) : offer.accepted)) changes.push(...fix);
    else missing.push(problem);
  }
  const notes = [...skillsPlan.notes, ...(changes.length > 0 ? agentNotes(survey, config) : [])];
  return { root, config, configText, changes, missing, notes };
}

export async function applyInit({ root, changes }: InitPlan, observer: Observer): Promise<void> {
  const open = (): Promise<Project> => openProject({ cwd: root, observer });
  for (const { path, replaces, apply } of changes) {
    if (replaces) {
      const copy = statePath(await open(), "saved", `${nonce()}-${path}`);
      writeAtomic(copy, replaces);
      observer.notice(`The old block of ${path} is kept as ${copy}.`);
    }
    removeStaleDrafts(dirname(resolve(root, path)));
    await apply();
  }
}
