import { cpSync, existsSync, lstatSync, readlinkSync, renameSync, symlinkSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import type { Checkout } from "#core/project/repository.ts";
import { ifPresent, isInside, makeFolder, readText, realPlace, remove, writeAtomic } from "#system/files.ts";
import { packagePath } from "#system/self.ts";
import { addLines, type Change } from "./change.ts";
import { fileInTheWay } from "./templates.ts";

export type SkillsMode = "link" | "copy" | "none";

const SKILLS = ["teamsmith", "teamsmith-init"];

/** Claude Code reads the second; Pi, Codex, opencode and Gemini CLI read the first. */
const FOLDERS = [".agents/skills", ".claude/skills"];

export interface SkillsPlan {
  changes: Change[];
  /** The paths that hold copies once the changes are made. */
  copies: string[];
  /** Links to an installation that is gone. */
  broken: string[];
  notes: string[];
}

/** npx's cache may be emptied at any time, which would leave links to nothing. */
export function defaultSkillsMode(): SkillsMode {
  return packagePath().includes(`${sep}_npx${sep}`) ? "copy" : "link";
}

function whatIsAt(path: string, name: string): "nothing" | "link" | "old link" | "copy" | "other" {
  const stats = ifPresent(() => lstatSync(path));
  if (!stats) return "nothing";
  if (!stats.isSymbolicLink()) {
    return new RegExp(`^name: ${name}\\s*$`, "m").test(readText(join(path, "SKILL.md")) ?? "") ? "copy" : "other";
  }
  const target = resolve(dirname(path), readlinkSync(path));
  if (realPlace(target) === realPlace(packagePath("skills", name))) return "link";
  const ours = readText(join(target, "../../package.json"))?.includes('"teamsmith-ts"');
  return ours || (!existsSync(target) && target.endsWith(join("skills", name))) ? "old link" : "other";
}

function install(path: string, name: string, mode: "link" | "copy"): void {
  const source = packagePath("skills", name);
  const draft = `${path}.team-draft`;
  makeFolder(dirname(path));
  remove(draft);
  if (mode === "link") symlinkSync(source, draft);
  else cpSync(source, draft, { recursive: true });
  remove(path);
  renameSync(draft, path);
}

/** A link names a path of this machine, so git must not see it. A copy is there to be committed. */
function excludeChanges({ root, commonDir }: Checkout, links: string[], copies: string[]): Change[] {
  const file = join(commonDir, "info", "exclude");
  const [path, about] = [relative(root, file), "keeps the links to the skills out of git"];
  const added = addLines(
    root,
    path,
    about,
    links.map((link) => `/${link}`),
  );
  const isStale = (line: string): boolean => copies.includes(line.trim().slice(1));
  const lines = (): string[] => (readText(file) ?? "").split("\n");
  if (!lines().some(isStale)) return added;
  const apply = (): void =>
    writeAtomic(
      file,
      lines()
        .filter((line) => !isStale(line))
        .join("\n"),
    );
  return [...added, { path, action: "update", about: "lets git see the copies of the skills", apply }];
}

export function planSkills(checkout: Checkout, mode: SkillsMode): SkillsPlan {
  const { root } = checkout;
  const plan: SkillsPlan = { changes: [], copies: [], broken: [], notes: [] };
  if (mode === "none") return plan;
  const links: string[] = [];
  const copied: string[] = [];
  for (const folder of new Set(FOLDERS.map((name) => realPlace(join(root, name))))) {
    if (!isInside(root, folder)) {
      plan.notes.push(`A skills folder leads out of the repository, to ${folder}, so it was left alone.`);
      continue;
    }
    const file = fileInTheWay(root, relative(root, folder));
    if (file) {
      plan.notes.push(`${file} is a file, so no skills were put below it.`);
      continue;
    }
    for (const name of SKILLS) {
      const place = join(folder, name);
      const path = relative(root, place);
      const found = whatIsAt(place, name);
      if (found === "old link" && !existsSync(place)) plan.broken.push(path);
      if (found === "other") plan.notes.push(`${path} is not our skill, so it was left alone.`);
      else if (found === "copy") plan.copies.push(path);
      else {
        (mode === "link" ? links : copied).push(path);
        if (found === mode) continue;
        plan.changes.push({ path, action: mode, about: "skill", apply: () => install(place, name, mode) });
      }
    }
  }
  plan.copies.push(...copied);
  plan.changes.unshift(...excludeChanges(checkout, links, copied));
  return plan;
}
