import { existsSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { findTask } from "#core/ledger/ledger.ts";
import { writeReport } from "#core/ledger/reports.ts";
import { appendToThread } from "#core/ledger/threads.ts";
import { writeLedger } from "#core/ledger/write.ts";
import { LEDGER_PATHS } from "#core/project/ledger-paths.ts";
import { projectRedactor } from "#core/project/local-files.ts";
import { type Observer, openProject, ownersCheckouts, type Project } from "#core/project/project.ts";
import { enclosingCheckouts } from "#core/project/repository.ts";
import { findStateFolder } from "#core/project/state-folder.ts";
import {
  createAtomic,
  makeFolder,
  readJson,
  removeFile,
  removeStaleDrafts,
  writeAtomic,
  writeJson,
} from "#system/files.ts";
import { withLock } from "#system/lock.ts";
import { code, inline, table } from "#system/markdown.ts";
import { type Problem, refuse } from "#system/problems.ts";
import { count } from "#system/text.ts";
import { applyInit, commitAdvice, defaultSkillsMode, planInit, surveyProject } from "../init/init.ts";
import { adoptWork } from "./old-branches.ts";
import { IMPORT_PAGE, isImported, isOldProject, JOURNAL, OLD_CONFIG } from "./old-project.ts";
import { type ImportPlan, planImport } from "./plan.ts";

export interface Imported {
  root: string;
  /** Missing where the project was imported before. */
  plan?: ImportPlan;
  /** What still stands between this project and a landed task. */
  missing: Problem[];
  /** The command that commits the import. */
  commit?: string;
}

function importPage({ tasks, work, unmapped }: ImportPlan): string {
  const branches = work.filter(({ branch, oldBranch }) => branch !== oldBranch);
  const remarks = unmapped.map(({ file, line, message }) => [code(file + (line ? `:${line}` : "")), inline(message)]);
  const continued = branches.map(({ task, oldBranch, branch }) => [inline(task), code(oldBranch), code(branch)]);
  const blocks = [
    "# Imported from the bash teamsmith",
    `\`team import\` converted ${count(tasks.length, "task")}. The originals here are unchanged. \`team\` reads none of them, and no review among them counts as evidence.`,
    continued.length > 0 && `## Branches\n\n${table(["Task", "Old branch", "Goes on as"], continued)}`,
    remarks.length > 0 && `## Not carried over\n\n${table(["Where", "What"], remarks)}`,
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

/** Nothing is ever replaced, so a step that was taken before is passed over. */
function placeFiles(root: string, { moves, files }: ImportPlan): void {
  const ignoreRules = files.filter(([path]) => path.endsWith(".gitignore"));
  for (const [path, text] of ignoreRules) createAtomic(join(root, path), text);
  for (const [from, to] of moves) {
    if (existsSync(join(root, to)) || !existsSync(join(root, from))) continue;
    makeFolder(dirname(join(root, to)));
    renameSync(join(root, from), join(root, to));
  }
  for (const [path, text] of files) createAtomic(join(root, path), text);
}

async function writeRecords(project: Project, { tasks, work, reports, notes }: ImportPlan): Promise<void> {
  for (const each of work) {
    const inReview = tasks.some(({ id, status }) => id === each.task && status === "review");
    const commit = await adoptWork(project, each, inReview);
    const latest = inReview && reports.findLast(({ task }) => task === each.task);
    if (latest) Object.assign(latest.report, { commit, branch: each.branch });
  }
  const redact = projectRedactor(project);
  await writeLedger(project, (writer) => {
    for (const path of LEDGER_PATHS) removeStaleDrafts(join(project.root, path), { recursive: true });
    for (const { task: id, report } of reports) {
      const task = findTask(writer.ledger, id);
      if (task) writeReport(writer, task, { ...report, summary: redact(report.summary) });
    }
    for (const { task: id, entry } of notes) {
      const task = findTask(writer.ledger, id);
      if (task) appendToThread(writer, task, { ...entry, text: redact(entry.text) });
    }
  });
}

async function carryOut(root: string, plan: ImportPlan, observer: Observer): Promise<Imported> {
  writeJson(join(root, JOURNAL), plan);
  placeFiles(root, plan);
  const project = await openProject({ cwd: root, observer });
  await writeRecords(project, plan);
  const setUp = await planInit(await surveyProject(root, undefined, true), { asked: {}, skills: defaultSkillsMode() });
  await applyInit(setUp, observer);
  writeAtomic(join(root, IMPORT_PAGE), projectRedactor(project)(importPage(plan)));
  removeFile(join(root, JOURNAL));
  const written = [IMPORT_PAGE, ...plan.files.slice(-1).map(([path]) => path)];
  const changes = [...setUp.changes, ...written.map((path) => ({ path, action: "create" as const }))];
  return { root, plan, missing: setUp.missing, commit: await commitAdvice({ root, changes }, process.cwd()) };
}

/** Converts a project of the bash teamsmith in place. With `print`, it only plans. */
export async function importProject(cwd: string, print: boolean, observer: Observer): Promise<Imported> {
  const [here] = enclosingCheckouts(cwd);
  const checkout = [...ownersCheckouts(here, findStateFolder(here))].find(
    ({ root }) => isImported(root) || isOldProject(root),
  );
  if (!checkout) {
    refuse(
      "nothing-to-import",
      `${here.root} is not a project of the bash teamsmith: it has neither ${OLD_CONFIG} nor its board.`,
      "Set a new project up with team init, or take tasks from OpenSpec: team import --openspec CHANGE",
    );
  }
  const { root, commonDir } = checkout;
  const run = async (): Promise<Imported> => {
    if (isImported(root)) return { root, missing: [] };
    const plan = readJson<ImportPlan>(join(root, JOURNAL)) ?? (await planImport(root));
    return print ? { root, plan, missing: [] } : carryOut(root, plan, observer);
  };
  return print || isImported(root) ? run() : withLock(join(commonDir, "team-import-lock"), run);
}
