import { existsSync } from "node:fs";
import { basename, join, relative } from "node:path";
import MarkdownIt from "markdown-it";
import { addTasks, type NewTask } from "#core/ledger/create-task.ts";
import { findTask, type Ledger, readLedger } from "#core/ledger/ledger.ts";
import { isOpen, type Task } from "#core/ledger/task.ts";
import { idKey, slugOf } from "#core/ledger/task-id.ts";
import { reservedIds } from "#core/ledger/used-ids.ts";
import { writeLedger } from "#core/ledger/write.ts";
import { TASKS_FOLDER } from "#core/project/ledger-paths.ts";
import type { Project } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { listFolder } from "#system/files.ts";
import { uncommittedPaths } from "#system/git.ts";
import { code, inline, link, quote } from "#system/markdown.ts";
import { refuse } from "#system/problems.ts";
import { didYouMean } from "#system/suggest.ts";
import { oneLine, shellQuote } from "#system/text.ts";
import { readOldFile } from "./old-project.ts";

const CHANGES = "openspec/changes";

/** As OpenSpec reads a box: only `x` ticks it, and a link is none. */
const BOX = /^\[\s*([^\]\s]?)\s*\](?![([])\s*(?:(\d+(?:\.\d+)*[a-z]?)[.):]?\s+(?=\S))?/i;

interface Item {
  number: string;
  title: string;
  group: string;
  /** Its lines, with all that is nested in it. */
  text: string;
  ticked: boolean;
}

export interface ChangeStep {
  id: string;
  title: string;
  deps: string[];
  /** `changed` is a task from an earlier run whose item now reads otherwise; its brief is left alone. */
  state: "new" | "present" | "changed" | "ticked";
}

export function openChanges(root: string): string[] {
  return listFolder(join(root, CHANGES)).filter((name) => existsSync(join(root, CHANGES, name, "tasks.md")));
}

function itemsOf(text: string): Item[] {
  const lines = text.split("\n");
  const tokens = new MarkdownIt("commonmark").disable("inline").parse(text, {});
  const items: Item[] = [];
  let [group, end] = ["", 0];
  for (const [at, { type, map }] of tokens.entries()) {
    if (type === "heading_open" && map && map[0] >= end) group = tokens[at + 1]?.content ?? "";
    const content = tokens[at + 2]?.content ?? "";
    const box = type === "list_item_open" && BOX.exec(content);
    if (!box || !map) continue;
    const ticked = box[1]?.toLowerCase() === "x";
    const outer = map[0] < end ? items.at(-1) : undefined;
    if (outer) outer.ticked &&= ticked;
    if (outer) continue;
    end = map[1];
    const number = box[2] ?? String(items.length + 1);
    const title = oneLine(content.slice(box[0].length), 120) || `Item ${number}`;
    items.push({ number, title, group, text: lines.slice(...map).join("\n"), ticked });
  }
  return items;
}

function briefOf(root: string, folder: string, { group, text }: Item): string {
  const parts = ["proposal.md", "design.md", "specs", "tasks.md"].filter((name) =>
    existsSync(join(root, folder, name)),
  );
  const links = parts.map((name) => link(name, relative(TASKS_FOLDER, join(folder, name))));
  return `${[
    "## Context",
    `One step of the OpenSpec change in ${code(folder)}${group ? `, under "${inline(group)}"` : ""}. First read ${links.join(", ")}.`,
    "## Deliverables",
    quote(text),
    `Tick this item in ${code(`${folder}/tasks.md`)}, and commit that with the work.`,
    "## Boundaries",
    "Each other item is a task of its own. Do not archive the change.",
  ].join("\n\n")}\n`;
}

/** Finds each item's task from an earlier run by its wording, which outlasts renumbering, and then by its number. */
function earlierTasks(ledger: Ledger, label: string, items: Item[], idOf: (item: Item) => string): Map<Item, Task> {
  const free = new Set(ledger.tasks.filter(({ labels }) => labels.includes(label)));
  const found = new Map<Item, Task>();
  const sameTitle = (item: Item, task: Task): boolean => task.title === item.title;
  const sameNumber = (item: Item, task: Task): boolean => idKey(task.id) === idKey(idOf(item));
  for (const tests of [[sameTitle, sameNumber], [sameTitle], [sameNumber]]) {
    for (const item of items.filter((each) => !found.has(each))) {
      const task = [...free].find((each) => tests.every((test) => test(item, each)));
      if (task && free.delete(task)) found.set(item, task);
    }
  }
  return found;
}

function planSteps(ledger: Ledger, taken: Set<string>, change: string, items: Item[]): ChangeStep[] {
  const idOf = ({ number }: Item): string => `${slugOf(change) || "change"}-${number.slice(0, 16)}`;
  const earlier = earlierTasks(ledger, `openspec:${change}`, items, idOf);
  let deps: string[] = [];
  return items.map((item) => {
    const { title } = item;
    const task = earlier.get(item);
    if (task) {
      if (isOpen(task)) deps = [task.id];
      return { id: task.id, title, deps: task.deps, state: task.title === title ? "present" : "changed" };
    }
    let id = idOf(item);
    if (item.ticked) return { id, title, deps: [], state: "ticked" };
    for (let copy = 2; taken.has(idKey(id)) || findTask(ledger, id); copy++) id = `${idOf(item)}-${copy}`;
    taken.add(idKey(id));
    const step = { id, title, deps, state: "new" as const };
    deps = [id];
    return step;
  });
}

/** Makes a task of each open item in a change's tasks.md, waiting for the one before it. Items that have one are left. */
export async function importChange(project: Project, typed: string, print: boolean): Promise<ChangeStep[]> {
  if (!print) authorize(project, "plan");
  const { root, observer } = project;
  const changes = openChanges(root);
  const change = basename(typed.replace(/\/tasks\.md$/, ""));
  const folder = `${CHANGES}/${change}`;
  if (!changes.includes(change)) {
    const known = changes.length > 0 ? `These have one: ${changes.join(", ")}.` : "Write it with OpenSpec first.";
    refuse("unknown-change", `There is no ${folder}/tasks.md.`, didYouMean(change, changes) + known);
  }
  const items = itemsOf(readOldFile(root, `${folder}/tasks.md`));
  if (items.length === 0) {
    refuse("no-tasks", `${folder}/tasks.md has no checkboxes.`, "Write each step as: - [ ] 1.1 What to do");
  }
  if ((await uncommittedPaths(root, [`:(literal)${folder}`])).length > 0) {
    const path = shellQuote(folder);
    observer.notice(`Workers see only what is committed: git add ${path} && git commit -m "Propose a change" ${path}`);
  }
  if (print) return planSteps(await readLedger(project), new Set(), change, items);
  return writeLedger(project, async (writer) => {
    const steps = planSteps(writer.ledger, await reservedIds(project, writer.ledger), change, items);
    const requests = steps.flatMap(({ id, title, deps, state }, at): NewTask[] => {
      const brief = briefOf(root, folder, items[at] as Item);
      return state === "new" ? [{ id, title, deps, labels: [`openspec:${change}`], brief }] : [];
    });
    await addTasks(writer, requests);
    return steps;
  });
}
