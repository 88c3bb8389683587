import {
  BOARD_FILE,
  CONFIG_FILE,
  DOCS_FOLDER,
  REPORTS_FOLDER,
  REVIEWS_FOLDER,
  TASKS_FOLDER,
  THREADS_FOLDER,
} from "#core/project/ledger-paths.ts";
import { tryGit } from "#system/git.ts";
import type { Problem } from "#system/problems.ts";
import { shellQuote } from "#system/text.ts";
import { addLines, type Change } from "./change.ts";

const SAMPLE_FILES = [
  CONFIG_FILE,
  BOARD_FILE,
  ...[TASKS_FOLDER, REPORTS_FOLDER, REVIEWS_FOLDER, THREADS_FOLDER].map((folder) => `${folder}/T1.md`),
];

interface Rule {
  source: string;
  line: number;
  pattern: string;
  path: string;
}

export interface HiddenLedger {
  problem: Problem;
  /** Empty where the rule is in a file that the root's .gitignore cannot overrule. */
  fix: Change[];
}

async function ignoreRules(root: string, paths: string[]): Promise<Rule[]> {
  const input = paths.map((path) => `${path}\0`).join("");
  const { stdout } = await tryGit(root, ["check-ignore", "--no-index", "--verbose", "-z", "--stdin"], { input });
  return [...stdout.toString().matchAll(/([^\0]*)\0([^\0]*)\0([^\0]*)\0([^\0]*)\0/g)]
    .map(([, source = "", line, pattern = "", path = ""]) => ({ source, line: Number(line), pattern, path }))
    .filter(({ pattern }) => !pattern.startsWith("!"));
}

/** Only the ledger's own kinds of file come back, so that nothing else which was ignored gets committed. */
function exceptions(hidden: Rule[], docsIgnored: boolean): string[] {
  const hides = (folder: string): boolean => hidden.some(({ path }) => path.startsWith(folder));
  return [
    ...(hides(".team") ? ["!/.team/", "!/.team/*/", "!/.team/**/*.yaml", "!/.team/**/*.md"] : []),
    ...(docsIgnored ? ["!/docs/", "/docs/*"] : []),
    ...(hides(DOCS_FOLDER) ? ["", "*/", "**/*.md"].map((rest) => `!/${DOCS_FOLDER}/${rest}`) : []),
  ];
}

/** An ignored ledger is never committed, so landings would carry no evidence. */
export async function findHiddenLedger(root: string): Promise<HiddenLedger | undefined> {
  const rules = await ignoreRules(root, [...SAMPLE_FILES, "docs/"]);
  const hidden = rules.filter(({ path }) => path !== "docs/");
  const [rule] = hidden;
  if (!rule) return undefined;
  const docsIgnored = rules.some(({ path, pattern }) => path === "docs/" && !/\/\*+$/.test(pattern));
  const lines = exceptions(hidden, docsIgnored);
  const nested = hidden.find(({ source }) => /^(docs|\.team)\//.test(source));
  const changes = nested ? [] : addLines(root, ".gitignore", "keeps the ledger in git", lines);
  const { source, line, pattern, path } = nested ?? rule;
  // A rule that names the ledger was meant, so only the user may lift it.
  const offer = {
    question: `${source} hides the ledger (${pattern}). Add exceptions to .gitignore?`,
    accepted: !hidden.some((each) => each.pattern.includes("team")),
  };
  return {
    problem: {
      code: "ledger-ignored",
      message: `${source}:${line} (${pattern}) hides ${path} from git, so landings would carry no record.`,
      fix:
        changes.length > 0
          ? `Remove that rule, or run: printf '\\n%s' ${lines.map(shellQuote).join(" ")} '' >> .gitignore`
          : "Remove that rule, then run: team doctor",
    },
    fix: changes.map((change) => ({ ...change, offer })),
  };
}
