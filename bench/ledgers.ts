import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { renderReviewRecord } from "../src/core/ledger/review-record.ts";
import type { Review } from "../src/core/ledger/reviews.ts";
import { completeTask, PRIORITIES, type Status, type WrittenFields } from "../src/core/ledger/task.ts";
import { sluggedName } from "../src/core/ledger/task-id.ts";
import type { Files, Sandbox } from "../test/support/sandbox.ts";
import type { Bench, Program } from "./frame.ts";

// The same made-up project for both tools: the older 60% of its tasks are finished, and the rest are mixed.

const VERBS = ["Validate", "Cache", "Document", "Retry", "Paginate", "Translate", "Speed up"];
const NOUNS = ["login form", "invoice export", "search index", "webhook queue", "settings page"];
const LABELS = ["auth", "billing", "search", "api", "ui"];
const OPEN: Status[] = ["todo", "todo", "wip", "todo", "review", "todo", "todo", "blocked", "todo", "todo"];
const PROSE = "Users meet this every day, and the present code handles only the simplest case. ".repeat(6).trim();
const COMMIT = "0123456789abcdef0123456789abcdef01234567";

function pick<T>(items: readonly T[], n: number): T {
  return items[n % items.length] as T;
}

function timeOf(n: number): string {
  return new Date(Date.UTC(2025, 0, 1, n)).toISOString().replace(".000", "");
}

function fieldsOf(n: number, size: number): WrittenFields {
  const status = n > size * 0.6 ? pick(OPEN, n) : n % 17 === 0 ? "dropped" : "done";
  return {
    id: `T${n}`,
    title: `${pick(VERBS, n)} the ${pick(NOUNS, n)}, part ${n}`,
    status,
    priority: pick(PRIORITIES, n),
    agent: status === "todo" ? undefined : "dev",
    deps: n > 5 && n % 3 === 0 ? [`T${n - 1}`, `T${n - 5}`] : undefined,
    labels: [pick(LABELS, n)],
    scope: [`src/${pick(LABELS, n)}/**`],
    finished: status === "done" ? timeOf(n) : undefined,
  };
}

function reviewOf(task: string, n: number): Review {
  return {
    task,
    verdict: "PASS",
    reason: null,
    summary: "All commands passed.",
    time: timeOf(n),
    commit: COMMIT,
    base: COMMIT,
    tree: COMMIT,
    commandsHash: COMMIT,
    commands: [{ kind: "gate", run: "npm test", exitCode: 0, ms: 41_000 }],
    diffstat: { files: 1, added: 40, removed: 7 },
    holds: [],
    files: "40\t7\tsrc/index.ts",
  };
}

/** A project with this many briefs, and a report and a review for each that got so far. */
export function teamLedger(bench: Bench, size: number, config: object = {}): Sandbox {
  const files: Files = {};
  for (let n = 1; n <= size; n++) {
    const fields = fieldsOf(n, size);
    const file = `docs/team/tasks/${sluggedName(fields)}.md`;
    const body = `## Context\n\n${PROSE}\n\n## Deliverables\n\n${PROSE}\n\n## Acceptance\n\n\`\`\`sh\nnpm test\n\`\`\`\n`;
    files[file] = `---\n${stringify(fields)}---\n\n${body}`;
    if (fields.status !== "done" && fields.status !== "review") continue;
    const claim = `## ${timeOf(n)} · dev · done\n\n<!-- r${n} -->\n\nCommit \`${COMMIT}\`.\n\n> ${PROSE}\n`;
    files[`docs/team/reports/T${n}.md`] = `# T${n}\n\n${claim}`;
    files[`docs/team/reviews/T${n}.md`] = renderReviewRecord(completeTask(fields, file), reviewOf(fields.id, n), "");
  }
  return bench.project(config, files);
}

/** The same tasks in Backlog.md. Gives a function that makes its commands, or nothing where rivals are left out. */
export function backlogLedger(bench: Bench, size: number): (args: (run: number) => string[]) => Program | undefined {
  if (!bench.settings.rivals) return () => undefined;
  const folder = join(import.meta.dirname, "..");
  const cli = join(folder, "node_modules/backlog.md/cli.js");
  if (!existsSync(cli))
    execFileSync("npm", ["install", "--no-package-lock", "--ignore-scripts"], { cwd: folder, stdio: ["ignore", 2, 2] });
  // Its look-ups in other branches and remotes are off, which is its fastest setting.
  const settings = 'project_name: "bench"\nremote_operations: false\ncheck_active_branches: false\n';
  const files: Files = { "backlog/config.yml": settings };
  for (let n = 1; n <= size; n++) {
    const { title, status, deps = [], labels } = fieldsOf(n, size);
    const head = {
      id: `TASK-${n}`,
      title,
      status: status === "todo" ? "To Do" : n > size * 0.6 ? "In Progress" : "Done",
      created_date: timeOf(n).slice(0, 10),
      labels,
      dependencies: deps.map((id) => id.replace("T", "TASK-")),
    };
    files[`backlog/tasks/task-${n} - Part-${n}.md`] =
      `---\n${stringify(head)}---\n\n## Description\n\n${PROSE}\n\n${PROSE}\n`;
  }
  const box = bench.project({}, files);
  return (args) => ({ box, argv: (run) => [process.execPath, cli, ...args(run)] });
}
