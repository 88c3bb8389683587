import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { acceptanceScript } from "#core/ledger/acceptance.ts";
import type { Status } from "#core/ledger/task.ts";
import { sameId } from "#core/ledger/task-id.ts";
import { CONFIG_FILE, DOCS_FOLDER, REPORTS_FOLDER, TASKS_FOLDER } from "#core/project/ledger-paths.ts";
import { currentBranch } from "#core/project/repository.ts";
import { authorize } from "#core/project/rights.ts";
import { actorFromEnvironment } from "#core/project/seats.ts";
import { findStateFolder } from "#core/project/state-folder.ts";
import { listFolder } from "#system/files.ts";
import { tryGit } from "#system/git.ts";
import { readObjects } from "#system/git-objects.ts";
import { inFile, refuse } from "#system/problems.ts";
import { checkSize, shellQuote } from "#system/text.ts";
import { withSpecGate } from "../detect/openspec.ts";
import { agentsFileChanges } from "../init/agents-file.ts";
import { planInit } from "../init/plan.ts";
import { type Survey, surveyProject } from "../init/survey.ts";
import { refuseForeignLedger } from "../init/templates.ts";
import { briefText, type Converted, convertTask, isFinished } from "./convert-task.ts";
import { leftBehind } from "./left-behind.ts";
import { findWork, type Work } from "./old-branches.ts";
import { OldConfig, oldSeats, withOldSettings } from "./old-config.ts";
import { OldLedger } from "./old-ledger.ts";
import { ARCHIVE, hasOwnBoard, OLD_CONFIG, plainText, readOldFile, type Unmapped } from "./old-project.ts";
import { addReport, byAge, type Records, readRecords } from "./old-records.ts";

/** All that an import will do, as plain data, so that one which is killed can go on from its journal. */
export interface ImportPlan extends Records {
  tasks: { id: string; title: string; status: Status; file: string }[];
  /** Originals, each with its place in the archive. */
  moves: [from: string, to: string][];
  /** New files with their text, the config last. */
  files: [path: string, text: string][];
  work: Work[];
  unmapped: Unmapped[];
}

async function checkRoom({ checkout, defaults: { base } }: Survey, folder: string): Promise<void> {
  const { root } = checkout;
  if ((await currentBranch(checkout)) !== base) {
    const fix = `Go there, and import again: git switch ${shellQuote(base)} && team import`;
    refuse("base-not-checked-out", `The ledger is kept on ${base}, which ${root} does not have checked out.`, fix);
  }
  const taken = [ARCHIVE, ...(hasOwnBoard(root) ? [TASKS_FOLDER] : [])].find(
    (path) => listFolder(join(root, path)).length > 0,
  );
  if (taken) {
    const fix = `Move it away, and import again: mv ${taken} ${taken}-old && team import`;
    refuse("ledger-in-use", `${taken} holds files that are not the bash teamsmith's. Nothing was changed.`, fix);
  }
  if (folder !== DOCS_FOLDER) refuseForeignLedger(root, "team import");
}

async function newConfig(survey: Survey, config: OldConfig, tasks: Converted[]): Promise<string> {
  const roster = oldSeats(config);
  for (const { agent, id } of tasks.filter((task) => !isFinished(task)).map(({ fields }) => fields)) {
    if (!agent || agent === "pm" || roster.some((seat) => sameId(seat, agent))) continue;
    roster.push(agent);
    config.remark("AGENTS", `lacks ${agent}, who has ${id}, so that seat was added.`);
  }
  const [gate, setup] = [config.command("GATES"), config.command("INSTALL_CMD")];
  const agents = roster.filter((seat, at) => roster.findIndex((other) => sameId(other, seat)) === at);
  const asked = {
    harness: "pi",
    models: Object.fromEntries(config.pairs("TASK_MODELS")),
    pmModel: config.text("PM_MODEL"),
    ...(agents.length > 0 && { agents }),
    ...(gate && { gates: withSpecGate([gate], survey.detected) }),
    ...(setup && { setup: { run: setup } }),
  };
  // Planning init also finds what would stop it, such as broken markers, while nothing has changed yet.
  const planned = await planInit({ ...survey, existing: undefined }, { asked, skills: "none" });
  const state = findStateFolder(survey.checkout);
  authorize({ actor: actorFromEnvironment(state?.id ?? "", planned.config, state?.path ?? "") }, "configure");
  return withOldSettings(planned.configText, config);
}

/** A report stayed on its task's branch until that was merged. */
async function reportsOnBranches(old: OldLedger, records: Records, work: Work[]): Promise<ImportPlan["files"]> {
  const files: ImportPlan["files"] = [];
  for (const { task, oldBranch, ledgerChanges } of work) {
    const reports = ledgerChanges.filter(({ path, after }) => after && path === join(REPORTS_FOLDER, basename(path)));
    const pages = reports.filter(({ path }) => path.endsWith(".md"));
    const blobs = await readObjects(
      old.root,
      pages.map(({ after }) => after?.id ?? ""),
    );
    for (const [at, { path }] of pages.entries()) {
      const [file, text] = [`${ARCHIVE}/branches/${task}/${basename(path)}`, blobs[at]?.content.toString() ?? ""];
      files.push([file, text]);
      addReport(old, records, file, plainText(text));
    }
    for (const { path } of ledgerChanges.filter((change) => !pages.includes(change))) {
      old.unmapped.push({ file: path, message: `The change to it is on ${oldBranch} only, and will not land.` });
    }
  }
  return files;
}

/** What git was told to leave out must not get into the next landing. */
async function stillIgnored(old: OldLedger): Promise<ImportPlan["files"]> {
  const inbox = old.folder === DOCS_FOLDER ? old.list("inbox").pages : [];
  const input = [...old.moves.keys(), ...inbox].map((path) => `${path}\0`).join("");
  const ignored = (await tryGit(old.root, ["check-ignore", "-z", "--stdin"], { input })).stdout.toString().split("\0");
  const rules = ignored
    .filter((path) => old.moves.has(path))
    .map((path) => `${path.slice(DOCS_FOLDER.length).replace(/[\\*?[ ]/g, "\\$&")}\n`);
  const files: ImportPlan["files"] = rules.length > 0 ? [[`${ARCHIVE}/.gitignore`, rules.join("")]] : [];
  // Init may add exceptions for the whole ledger to the root's ignore file.
  if (inbox.some((path) => ignored.includes(path))) files.push([`${DOCS_FOLDER}/inbox/.gitignore`, "*\n"]);
  return files;
}

function copiedPages(old: OldLedger): ImportPlan["files"] {
  const pages = ["DECISIONS.md", "ROADMAP.md"].flatMap((name): ImportPlan["files"] => {
    const file = old.folder !== DOCS_FOLDER && old.find(name);
    return file ? [[`${DOCS_FOLDER}/${name}`, readOldFile(old.root, file)]] : [];
  });
  const block = agentsFileChanges(old.root)[0]?.replaces;
  return block ? [...pages, [`${ARCHIVE}/agents-block.md`, `${block}\n`]] : pages;
}

/** Writes nothing. */
export async function planImport(root: string): Promise<ImportPlan> {
  const config = new OldConfig(root);
  const folder = config.docsFolder();
  const survey = await surveyProject(root, config.text("PROTECTED_BRANCH"), true);
  await checkRoom(survey, folder);

  const old = new OldLedger(root, folder);
  const records = readRecords(old);
  const protocol = old.find("PROTOCOL.md");
  if (protocol) old.unmapped.push({ file: old.keep(protocol), message: "Copy your own rules to the new PROTOCOL.md." });
  const tasks = [...old.tasks.values()].map((task) => convertTask(old, task));
  const open = tasks.filter((task) => !isFinished(task));
  const work = await findWork(
    old,
    config,
    survey.defaults.base,
    open.map(({ source }) => source),
  );
  const fromBranches = await reportsOnBranches(old, records, work);
  for (const { fields, file } of open) {
    fields.branch = work.find(({ task }) => task === fields.id)?.branch;
    if (fields.status !== "review" || fields.branch) continue;
    const fix = `Name its work: team review ${fields.id} --branch BRANCH`;
    old.unmapped.push({ file, message: `${fields.id} is in review, and no branch has commits of it. ${fix}` });
  }

  const unproved = open
    .filter(({ source }) => !acceptanceScript(source.briefs[0]?.body ?? ""))
    .map(({ fields }) => fields.id);
  if (unproved.length > 0) {
    const fix = `Add some, as in: team set ${unproved[0]} --accept COMMAND`;
    old.unmapped.push({ file: TASKS_FOLDER, message: `${unproved.join(", ")}: no acceptance commands. ${fix}` });
  }

  const briefs = tasks.map((task): [string, string] => [task.file, briefText(task)]);
  for (const [file, text] of briefs) inFile(file, () => checkSize("brief", Buffer.byteLength(text)));
  const files = [...(await stillIgnored(old)), ...fromBranches, ...briefs, ...copiedPages(old)];
  files.push([CONFIG_FILE, await newConfig(survey, config, tasks)]);
  const others = await leftBehind(survey.checkout, old, config);
  if (existsSync(join(root, CONFIG_FILE))) {
    files.pop();
    others.push({ file: OLD_CONFIG, message: `${CONFIG_FILE} was there already, so no setting was taken.` });
  }
  return {
    tasks: tasks.map(({ fields: { id, title, status }, file }) => ({ id, title, status, file })),
    moves: [...old.moves],
    files,
    reports: records.reports.sort((a, b) => byAge(a.report, b.report)),
    notes: records.notes.sort((a, b) => byAge(a.entry, b.entry)),
    work,
    unmapped: [...config.unmapped(), ...others, ...old.unmapped],
  };
}
