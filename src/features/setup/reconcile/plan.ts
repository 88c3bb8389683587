import { isOwnBranch } from "#core/crew/task-branch.ts";
import { landingsIn } from "#core/landing/trailers.ts";
import { readTaskText } from "#core/ledger/brief.ts";
import type { Ledger } from "#core/ledger/ledger.ts";
import { renumberedRecord } from "#core/ledger/renumbered.ts";
import { pinnedRef, reportFile } from "#core/ledger/reports.ts";
import { reviewFile } from "#core/ledger/reviews.ts";
import { completeTask } from "#core/ledger/task.ts";
import { taskFile } from "#core/ledger/task-entry.ts";
import { parseTask, patchTask } from "#core/ledger/task-file.ts";
import { idKey, sameId, sluggedName } from "#core/ledger/task-id.ts";
import { threadFile } from "#core/ledger/threads.ts";
import { nextId, reservedIds } from "#core/ledger/used-ids.ts";
import { BOARD_FILE, DECISIONS_FILE, TASKS_FOLDER, THREADS_FOLDER } from "#core/project/ledger-paths.ts";
import { ledgerPath, type Project } from "#core/project/project.ts";
import { readText } from "#system/files.ts";
import { git, gitList, resolveCommit } from "#system/git.ts";
import { inline } from "#system/markdown.ts";
import { refuseAny } from "#system/problems.ts";
import { shellQuote } from "#system/text.ts";
import { type Clash, findClashes, mergeUnderWay, textAt } from "./clashes.ts";
import { joinDecisions, joinThreads } from "./logs.ts";

export interface Renumbering {
  from: string;
  to: string;
  title: string;
  /** The tasks whose `deps` follow it. */
  dependants: string[];
  /** Whether what this clone's state folder and refs hold under the old id belongs to it. */
  local: boolean;
  branch?: { from: string; to: string };
}

/** All that is to be done, worked out before anything is, so that it can be done again after a kill. */
export interface Plan {
  tasks: Renumbering[];
  decisions: string[][];
  /** New contents by path. Null removes a file. */
  files: Record<string, string | null>;
}

export async function unmergedPaths({ root }: Project): Promise<string[]> {
  return [...new Set(await gitList(root, ["diff", "--name-only", "-z", "--diff-filter=U"]))];
}

/** The commits that landed or reverted our task. */
async function landingsOf(project: Project, ledger: Ledger, { task, sides }: Clash): Promise<string[]> {
  const tip = sides.ours ?? "HEAD";
  const touching = await git(project.root, ["rev-list", "--full-history", tip, "--", `:(literal)${task.file}`]);
  return (await landingsIn(project.root, tip, ledger.tasks))
    .filter((landing) => sameId(landing.task, task.id) && (sides.ours || touching.includes(landing.commit)))
    .map(({ commit }) => commit);
}

/** Gives each of the two tasks its own report, review and thread. */
async function splitRecords(
  project: Project,
  plan: Plan,
  { task, theirs, sides }: Clash,
  id: string,
  brief: string,
): Promise<void> {
  for (const fileOf of [reportFile, reviewFile, threadFile]) {
    const file = fileOf(task.id);
    const now = readText(ledgerPath(project, file));
    const their = await textAt(project, sides.theirs, file);
    const isHeadedAsOurs =
      task.title !== theirs.title && now?.split(/\r?\n/).includes(`# ${inline(task.id)} · ${inline(task.title)}`);
    // After a rebase there is no side of ours: a record is ours by its heading, even where theirs was joined to it.
    const our = sides.ours && their ? await textAt(project, sides.ours, file) : (sides.ours || isHeadedAsOurs) && now;
    if (!our) continue;
    plan.files[fileOf(id)] = renumberedRecord(our, id, brief);
    plan.files[file] = their || null;
  }
}

async function renumber(project: Project, plan: Plan, ledger: Ledger, clash: Clash, id: string): Promise<string> {
  const { task } = clash;
  const file = taskFile(`${sluggedName({ id, title: task.title })}.md`);
  plan.files[task.file] = clash.theirText ?? null;
  if (clash.copied) {
    const fresh = {
      status: "todo",
      reason: null,
      branch: null,
      finished: null,
      doneBy: null,
      remote: null,
      landings: null,
    } as const;
    plan.files[file] = patchTask(clash.text, { id, ...fresh });
    plan.tasks.push({ from: task.id, to: id, title: task.title, dependants: [], local: false });
    return file;
  }
  await splitRecords(project, plan, clash, id, file);
  const pinned = await resolveCommit(project.root, pinnedRef(task.id));
  const local = !pinned || !(await textAt(project, clash.sides.theirs, reportFile(task.id)))?.includes(pinned);
  const branch =
    local && isOwnBranch(task, task.branch)
      ? { from: task.branch, to: `task/${id}${task.branch.slice(`task/${task.id}`.length)}` }
      : undefined;
  const landings = await landingsOf(project, ledger, clash);
  plan.files[file] = patchTask(clash.text, {
    id,
    branch: branch?.to,
    landings: landings.length > 0 ? landings : undefined,
  });
  plan.tasks.push({ from: task.id, to: id, title: task.title, dependants: [], local, branch });
  return file;
}

/** A dependency on the old id means our task, unless their side of the history has it. */
async function followDependencies(
  project: Project,
  plan: Plan,
  ledger: Ledger,
  clashes: Clash[],
  moved: string[],
): Promise<void> {
  const staying = ledger.tasks.filter(({ file }) => !(file in plan.files));
  const briefs = [...staying, ...moved.map((file) => completeTask(parseTask(plan.files[file] ?? "", file), file))];
  for (const brief of briefs) {
    let deps = brief.deps;
    for (const [at, { task, sides, copied }] of clashes.entries()) {
      const isOld = (id: string): boolean => sameId(id, task.id);
      if (copied || !deps.some(isOld)) continue;
      const depends = async (commit: string | undefined): Promise<boolean> => {
        const text = await textAt(project, commit, brief.file);
        return Boolean(text && parseTask(text, brief.file).deps?.some(isOld));
      };
      const onTheirs = await depends(sides.theirs);
      if (onTheirs && !(await depends(sides.ours))) continue;
      const { to, dependants } = plan.tasks[at] as Renumbering;
      deps = onTheirs ? [...deps, to] : deps.map((id) => (isOld(id) ? to : id));
      dependants.push(brief.id);
      plan.files[brief.file] = patchTask(plan.files[brief.file] ?? readTaskText(project, brief), { deps });
    }
  }
}

async function joinLogs(project: Project, plan: Plan, unmerged: string[]): Promise<void> {
  for (const file of unmerged) {
    const isLog = file === DECISIONS_FILE || file.startsWith(`${THREADS_FOLDER}/`);
    if (file === BOARD_FILE) plan.files[file] = null;
    // A conflict that someone has resolved by hand stays as they left it.
    if (!isLog || file in plan.files || !/^<{7} /m.test(readText(ledgerPath(project, file)) ?? "")) continue;
    const [base = "", ours = "", theirs = ""] = await Promise.all(
      [":1", ":2", ":3"].map((stage) => textAt(project, stage, file)),
    );
    if (file === DECISIONS_FILE)
      ({ text: plan.files[file], renumbered: plan.decisions } = joinDecisions(base, ours, theirs));
    else plan.files[file] = joinThreads(base, ours, theirs);
  }
}

export async function planReconciling(project: Project, ledger: Ledger): Promise<Plan> {
  const unmerged = (await mergeUnderWay(project)) ? await unmergedPaths(project) : [];
  const clashes = await findClashes(project, ledger, unmerged);
  const ourOwn = new Set(clashes.map(({ task }) => task.file));
  refuseAny(
    ledger.unreadable
      .map(({ name }) => `${TASKS_FOLDER}/${name}`)
      .filter((file) => unmerged.includes(file) && !ourOwn.has(file))
      .map((file) => ({
        code: "conflict",
        message: "Both sides changed this task.",
        fix: `Keep the right lines and remove the conflict markers, then: git add ${shellQuote(file)} && team reconcile`,
        file,
      })),
  );
  const plan: Plan = { tasks: [], decisions: [], files: {} };
  const used = await reservedIds(project, ledger);
  const moved: string[] = [];
  for (const clash of clashes) {
    const id = nextId(ledger, used);
    used.add(idKey(id));
    moved.push(await renumber(project, plan, ledger, clash, id));
  }
  await followDependencies(project, plan, ledger, clashes, moved);
  await joinLogs(project, plan, unmerged);
  return plan;
}
