import { git } from "#system/git.ts";
import { type Blob, type Change, readObjects, reversed } from "#system/git-objects.ts";
import type { Project } from "../../project/project.ts";
import type { Candidate } from "../candidate.ts";
import type { Merged } from "../stack.ts";
import { isBuildFile, switchedOff } from "./build-files.ts";
import { type Called, calledBy, NAMED_AS_CHECK } from "./called-scripts.ts";
import { pathMatcher } from "./globs.ts";
import { type PartlyProtected, partlyProtected } from "./manifests.ts";
import { inNewPackage } from "./new-packages.ts";
import { type Protection, protectionByName } from "./protected-paths.ts";

export interface ProtectedChange extends Change {
  kind: Protection;
  /** The protected text on each side: the whole file, or its protected part. */
  oldText: string;
  newText: string;
  /** For a partly protected file, its new content with the old protected part. */
  restored?: string;
  /** Within the brief's `may-change`. */
  allowed: boolean;
  /** Added as part of a package that is new as a whole. */
  founding: boolean;
  /** For a build file, the settings by which it takes tests away. */
  switches?: string[];
}

const LARGEST_TEXT = 2_000_000;

/** Acceptance may as well run the program that the task is to change, so there only what is named as a check counts. */
async function calledScripts({ root, config }: Project, tree: string, candidate: Candidate): Promise<Called> {
  const [byGates, byAcceptance] = await Promise.all([
    calledBy(
      root,
      tree,
      [...config.gates, ...candidate.gates].map(({ run }) => run),
    ),
    calledBy(root, tree, candidate.acceptance.commands),
  ]);
  const withChecks = (all: Set<string>, more: Set<string>): Set<string> =>
    new Set([...all, ...[...more].filter((name) => NAMED_AS_CHECK.test(name))]);
  return {
    files: withChecks(byGates.files, byAcceptance.files),
    scripts: withChecks(byGates.scripts, byAcceptance.scripts),
  };
}

async function textsOf(root: string, changes: Change[]): Promise<(blob: Blob | undefined) => string> {
  const ids = changes
    .flatMap(({ before, after }) => [before, after])
    .flatMap((blob) => (blob && blob.mode !== "160000" ? blob.id : []));
  const objects = await readObjects(root, ids);
  const texts = new Map(
    objects.flatMap((object) =>
      object && object.content.length < LARGEST_TEXT ? [[object.id, object.content] as const] : [],
    ),
  );
  return (blob) => texts.get(blob?.id ?? "")?.toString() ?? "";
}

function partChange(
  change: Change,
  partly: PartlyProtected,
  before: string,
  after: string,
): Omit<ProtectedChange, "allowed" | "founding"> | undefined {
  const [oldText, newText] = [partly.part(before), partly.part(after)];
  if (oldText === newText && !partly.narrows?.(before, after)) return undefined;
  const isSource = change.path.endsWith(".rs");
  // A file that comes or goes as a whole is left so, as is source that had no tests before.
  const restorable = change.before && change.after && !(isSource && oldText === "");
  return {
    ...change,
    kind: isSource ? "test" : "config",
    oldText,
    newText,
    restored: restorable ? partly.restore(before, after) : after,
  };
}

/** What a merged candidate does to tests, runner config and the scripts that judge it. */
export async function protectedChanges(
  project: Project,
  candidate: Candidate,
  merged: Merged,
): Promise<ProtectedChange[]> {
  const byName = protectionByName(project.config.protect);
  const isAllowed = pathMatcher(candidate.task.mayChange);
  const called = await calledScripts(project, merged.below, candidate);
  const kindOf = ({ path, before }: Change): Protection | undefined => {
    const isCalled = called.files.has(path) && (before !== undefined || /makefile$/i.test(path));
    // `go test ./...` leaves out a folder that becomes a module of its own.
    const splitsOff = !before && path.endsWith("/go.mod");
    return byName(path) ?? (isCalled || splitsOff ? "config" : undefined);
  };
  const relevant = merged.changes.filter(
    (change) => kindOf(change) || partlyProtected(change.path, called.scripts) || isBuildFile(change.path),
  );
  const textOf = await textsOf(project.root, relevant);
  const isInNewPackage = await inNewPackage(project.root, merged, (path) => byName(path) === "test");
  const isExempt = pathMatcher(project.config.protect.flatMap((glob) => (glob.startsWith("!") ? glob.slice(1) : [])));
  const switchesOf = switchedOff(
    relevant
      .filter(({ path, before }) => isBuildFile(path) && !isExempt(path) && (before || !isInNewPackage(path)))
      .map(({ path, before, after }) => ({ path, oldText: textOf(before), newText: textOf(after) })),
  );
  return relevant.flatMap((change) => {
    const switches = switchesOf.get(change.path);
    const [oldText, newText] = [textOf(change.before), textOf(change.after)];
    const steers = switches || (change.path.endsWith("_test.go") && /^func TestMain\(/m.test(newText));
    const kind = steers ? "config" : kindOf(change);
    const partly = partlyProtected(change.path, called.scripts);
    const found = kind
      ? { ...change, kind, oldText, newText, switches }
      : partly && partChange(change, partly, oldText, newText);
    return found
      ? { ...found, allowed: isAllowed(change.path), founding: !change.before && isInNewPackage(change.path) }
      : [];
  });
}

/** Whether a change could weaken what the base already checks. A new test cannot. */
export function touchesOldChecks(change: ProtectedChange): boolean {
  if (change.restored !== undefined && change.kind === "test") return change.oldText !== "";
  return change.before !== undefined || (change.kind === "config" && !change.founding);
}

/** The changes that put protected files back as the base has them. */
export async function undoing({ root }: Project, changes: ProtectedChange[]): Promise<Change[]> {
  const undone: Change[] = [];
  for (const change of changes) {
    const { after, restored: input } = change;
    if (input === undefined) undone.push(reversed(change));
    else if (after) {
      const id = await git(root, ["hash-object", "-w", "--stdin"], { input });
      undone.push({ ...change, after: { ...after, id } });
    }
  }
  return undone;
}
