import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import type { CommandReference, GroupReference } from "../src/apps/cli/reference.ts";
import { TEAM } from "./support/sandbox.ts";
import { codeIn, faultsIn, flagsOf, invocationsIn } from "./support/shown-commands.ts";

const ROOT = join(import.meta.dirname, "..");
const read = (file: string) => readFileSync(join(ROOT, file), "utf8");
const node = (...args: string[]) => execFileSync(process.execPath, args, { cwd: ROOT, encoding: "utf8" });

const groups: GroupReference[] = JSON.parse(node(TEAM, "commands", "--json")).groups;
const team = {
  usage: "team",
  options: [{ names: ["--version", "-V"] }],
  commands: groups.flatMap(({ commands }) => commands),
} as CommandReference;

const pagesIn = (folder: string) =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name));
const forAgents = ["skills", "templates"].flatMap(pagesIn);
const pages = [...readdirSync(ROOT).filter((name) => name.endsWith(".md")), ...pagesIn("docs"), ...forAgents].filter(
  (page) => !page.startsWith("docs/team/"),
);

const faultsOf = (markdown: string) =>
  codeIn(markdown)
    .flatMap(invocationsIn)
    .flatMap((words) => faultsIn(words, team));

test("the check finds a wrong command, subcommand or flag, and takes text for text", () => {
  const sample =
    '`team bord`, `team config get|put`\n\n```sh\nteam task --title "a --b" && team init [--yse] # --c\n```';
  expect(faultsOf(sample)).toEqual([
    'no command "team bord"',
    'no command "team config put"',
    'no --yse on "team init"',
  ]);
});

test("every command and flag that a page, skill or template shows exists", () => {
  expect(pages.flatMap((page) => faultsOf(read(page)).map((fault) => `${page}: ${fault}`))).toEqual([]);
  const known = [...flagsOf(team), "--json", "--help"];
  const loneFlags = forAgents.flatMap((page) => codeIn(read(page)).filter((text) => /^--\w[\w-]*$/.test(text)));
  expect(loneFlags.filter((flag) => !known.includes(flag))).toEqual([]);
});

test("every link between pages leads somewhere", () => {
  const broken = pages
    .filter((page) => !page.startsWith("templates/"))
    .flatMap((page) => {
      const prose = read(page).replace(/^(`{3,})[\s\S]*?^\1|`[^`\n]*`/gm, "");
      const links = [...prose.matchAll(/\]\((?![a-z]+:|#)([^)#]+)/g)].map(([, path]) => path as string);
      return links.filter((path) => !existsSync(join(ROOT, dirname(page), path))).map((path) => `${page}: ${path}`);
    });
  expect(broken).toEqual([]);
});

test("the table of groups names just what each file registers", () => {
  for (const { declared, commands } of groups) {
    expect(commands.flatMap(({ names }) => names).sort()).toEqual([...declared].sort());
  }
  const names = groups.flatMap(({ declared }) => declared);
  expect(names).toEqual([...new Set(names)]);
});

test("the PM's skill stays short enough to load in every session", () => {
  expect(read("skills/teamsmith/SKILL.md").length).toBeLessThan(6000);
});

test.runIf(process.env.CI)("docs/commands.md is up to date; if not, run: npm run docs", () => {
  expect(read("docs/commands.md")).toBe(node(TEAM, "commands"));
});
