import { existsSync } from "node:fs";
import { join } from "node:path";
import { AGENT_CLIS } from "#core/harness/registry.ts";
import { parseConfig } from "#core/project/config-file.ts";
import type { Config } from "#core/project/config-schema.ts";
import { CONFIG_FILE } from "#core/project/ledger-paths.ts";
import { ownersCheckouts } from "#core/project/project.ts";
import { type Checkout, currentBranch, enclosingCheckouts } from "#core/project/repository.ts";
import { authorize } from "#core/project/rights.ts";
import { actorFromEnvironment } from "#core/project/seats.ts";
import { findStateFolder } from "#core/project/state-folder.ts";
import { which } from "#system/exec.ts";
import { gitOptional } from "#system/git.ts";
import { inFile, refuse } from "#system/problems.ts";
import { shellQuote } from "#system/text.ts";
import { detectBase } from "../detect/base-branch.ts";
import { type DetectedCommands, detectCommands, projectFolder } from "../detect/commands.ts";
import type { Folder } from "../detect/toolchain.ts";
import { isOldProject, JOURNAL } from "../import/old-project.ts";
import { readOwnersFile } from "./change.ts";
import type { Settings } from "./config-text.ts";
import { refuseForeignLedger } from "./templates.ts";

const DEFAULT_SEATS = ["dev", "dev2"];

/** What init finds before it decides anything. */
export interface Survey {
  checkout: Checkout;
  /** The config of a project that is set up already. */
  existing?: { text: string; config: Config };
  folder: Folder;
  detected: DetectedCommands;
  /** The agent CLIs on PATH, by harness name. */
  installed: string[];
  defaults: Settings;
}

function readConfig({ root }: Checkout): Survey["existing"] {
  const text = readOwnersFile(root, CONFIG_FILE);
  return text === undefined ? undefined : { text, config: inFile(CONFIG_FILE, () => parseConfig(text)) };
}

/** The ledger belongs in the checkout that has the base branch, whichever worktree init runs in. */
async function ledgerCheckout(here: Checkout, base: string): Promise<Checkout> {
  const all = [...ownersCheckouts(here, findStateFolder(here))];
  const configured = all.filter(({ root }) => existsSync(join(root, CONFIG_FILE)));
  for (const checkout of configured.length > 0 ? configured : all) {
    if ((await currentBranch(checkout)) === base) return checkout;
  }
  if (configured[0]) return configured[0];
  if ((await gitOptional(here.root, ["cat-file", "-e", `refs/heads/${base}:${CONFIG_FILE}`])) !== undefined) {
    refuse("base-not-checked-out", `The project is set up on ${base}.`, `Go there: git switch ${shellQuote(base)}`);
  }
  return here;
}

/** Writes nothing, not even a cache. */
export async function surveyProject(cwd: string, askedBase?: string, importing = false): Promise<Survey> {
  const [here] = enclosingCheckouts(cwd);
  const state = findStateFolder(here);
  const base = askedBase ?? state?.clone.base ?? (await detectBase(here));
  const checkout = await ledgerCheckout(here, base);
  const existing = readConfig(checkout);
  if (existing)
    authorize({ actor: actorFromEnvironment(state?.id ?? "", existing.config, state?.path ?? "") }, "configure");
  if (!importing && (existing ? existsSync(join(checkout.root, JOURNAL)) : isOldProject(checkout.root))) {
    const fix = "Convert it instead; team import --print shows the plan. Run: team import";
    refuse("old-project", "This is a project of the bash teamsmith. Nothing was changed.", fix);
  }
  if (!importing && !existing) refuseForeignLedger(checkout.root, "team init");

  const folder = await projectFolder(checkout.root);
  const installed = AGENT_CLIS.filter(({ program }) => which(program)).map(({ name }) => name);
  const detected = detectCommands(checkout.root, folder);
  const inUse = Object.values(existing?.config.agents ?? {}).find((seat) => seat.harness !== "command")?.harness;
  const harness = inUse ?? installed[0] ?? "pi";
  const { setup, gates } = detected;
  const defaults = { base, setup, gates, agents: DEFAULT_SEATS, harness, pmHarness: harness, models: {} };
  return { checkout, existing, folder, detected, installed, defaults };
}
