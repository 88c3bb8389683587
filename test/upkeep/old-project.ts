import { type Files, sandbox } from "../support/sandbox.ts";

const FENCE = "```";

const CONFIG = `#!/usr/bin/env bash
export TEAM_PROJECT="shop"   # shown in the title
TEAM_AGENTS='dev dev-bob'
check="test -f feature.txt"
TEAM_GATES="$check && test -d $HOME # really"
TEAM_INSTALL_CMD=""
: "\${TEAM_PM_MODEL:=vendor/strong:high}"
TEAM_TASK_MODELS="\${TEAM_TASK_MODELS:-routine=vendor/light \\
  verify=vendor/strong}"
TEAM_MODEL_LIMITS="vendor/strong=2 other/*=1"
TEAM_REVIEW_TIMEOUT=600
TEAM_REMOTE="$(touch ran-substitution)"
TEAM_API_TOKEN=hunter2hunter2
touch ran-command
if false; then
  TEAM_AGENTS="nobody"
fi
`;

const BOARD = `# 看板

| ID | 任务 | Agent | 分支 | 依赖 | 状态 | Owner note | Teamsmith Updated UTC |
|---|---|---|---|---|---|---|---|
| — | （空） | - | - | - | dropped |
| T1.1 | Log in | dev | - | - | done | keep me | 2026-08-01T10:00:00Z |
| T1.10 | 支付｜退款 | dev-bob | - | T1.1, v1.22.0,D20 | review |
| API | Old API | pm | - | - | closed |
| API-2 | Fix: bug #12 | dev | - | API，T1.1 | wip |
| REL-0.4.8 | Release | - | - | add-login | todo |
| P18.1 | --title | Real words | - | --agent | blocked |
| M50a | Twice | dev | - | - | done |
| M50a | Twice, again | dev | - | - | todo |
| M7 | Read a | b files | dev | - | - | **Done** |
| bad id! | Lost words | dev | - | - | todo |

| M8 | After a gap | ops | - | - | paused |

## 阻塞与风险

| # | 事项 | 影响 | 处理 |
|---|---|---|---|
| 1 | The disk is small | slow | buy one |
| P332 | Stray row | dev | - | M7 | todo |

${FENCE}
| X1 | An example | dev | - | - | todo |
${FENCE}
`;

export const REPORT = `# T1.10 · 支付｜退款

agent: dev2   status: delivered   time: 2026-08-03T15:2xZ
branch: \`task/T1.10-task\`   PR/MR: -

## Verification evidence
- Verdict: pass
`;

export const OLD_FILES: Record<string, string> = {
  ".gitignore": ".worktrees/\n.pi/team/state/\ndocs/team/inbox/\ndocs/team/reviews/*.log\n",
  ".pi/team/config.sh": CONFIG,
  "AGENTS.md": "# Mine\n\nBefore.\n\n<!-- pi-team:begin -->\nOld rules.\n<!-- pi-team:end -->\n\nAfter.\n",
  "docs/team/BOARD.md": BOARD,
  "docs/team/PROTOCOL.md": "Run team add-agent.\n",
  "docs/team/OWNERSHIP.md": "| Path | Owner | Purpose |\n|---|---|---|\n| `src/**` | agent:dev | code |\n",
  "docs/team/ROADMAP.md": "| 里程碑 | 目标 |\n|---|---|\n| M1 | Ship |\n",
  "docs/team/DECISIONS.md": "## D1 · 2026-07-01 · 决定 — Use SQLite\n- 理由: small\n\n### D20 · Free prose\nWhy not.\n",
  "docs/team/task-labels.tsv": "label\tmoney\t#00ff00\t3\ntask\tT1.10\tmoney\ntask\tGONE\tmoney\n",
  "docs/team/tasks/T1.1-log-in.md": `# T1.1 · Log in

${FENCE}
task: T1.1
agent: dev      # who does it
category: routine   # picks the model
issue: #12
specs: auth#Empty passwords
anchor: none (infra) — no behaviour
status: todo
${FENCE}

## Context

status: this line is prose
`,
  "docs/team/tasks/T1.10.md": `# T1.10 · 支付｜退款
task: T1.10
agent: dev-bob
phase: apply
deps: -

## 验收命令

${FENCE}sh
grep -q refund feature.txt
${FENCE}
`,
  "docs/team/tasks/API-2-fix.md": `---\nid: API-2\ntitle: Fix: bug #12\ngrant: @dev\ndeps:\n  - M7\n---\nNo headings.\n`,
  "docs/team/tasks/P18.1-shifted.md": "#\u00a0P18.1 · The real title\n\ntask: T1.1\nagent: dev\n",
  "docs/team/tasks/V8.md": "# V8 · Finished long ago\n",
  "docs/team/reviews/V8.md": "判定: **PASS**\n",
  "docs/team/tasks/V9-off-board.md": "# V9 · Never on the board\n\nText.\n",
  "docs/team/tasks/V9-second.md": "# V9 · A second brief\n",
  "docs/team/tasks/notes.md": "Loose notes.\n",
  "docs/team/reports/T1.1-dev-bob.md":
    "# T1.1 · Log in\n\nagent: dev   status: DONE   time: 2026-08-01T09:00:00.123Z\n",
  "docs/team/reports/T1.1-dev-bob/screen.txt": "evidence\n",
  "docs/team/reports/API-2-dev.md": "status: PARTIAL\n\nBLOCKED: no key\n",
  "docs/team/reviews/T1.1-done.md": "- 2026-08-01T10:00:00Z · `team board set` · FORCED：in a hurry\n",
  "docs/team/reviews/T1.10.md":
    "# T1.10 · PM 独立复验\n\n时间: 2026-08-04T08:00:00Z · 分支: `task/T1.10-task` · HEAD: `0123abcde` · 判定: **PASS**\n",
  "docs/team/reviews/API.md": "Looks fine to me.\n",
  "docs/team/reviews/add-login-proposal.md": "time: 2026-07-01T00:00:00Z · reviewer: pm · verdict: **ACCEPTED**\n",
  "docs/team/threads/README.md": "How threads work.\n",
  "docs/team/threads/dev-bob.md": `# dev-bob

### 2026-08-02T08:00:00Z · from: pm · re: T1.10
Refund in cents.

### 2026-08-02T09:00:00Z · from: agent:dev-bob · re: -
Good morning.

## Free-form thoughts
None.
`,
};

/** A project of the bash teamsmith with every oddity known from real ones. T1.10 awaits review, its report on its branch. */
export function oldProject(files: Files = {}, saved = (text: string) => text) {
  const box = sandbox();
  box.write(
    Object.fromEntries(
      Object.entries(OLD_FILES).map(([path, text]) => [path, path === ".gitignore" ? text : saved(text)]),
    ),
  );
  box.write({ "docs/team/inbox/pm.md": "- 2026-08-03T15:00:00Z [manual] agent:dev · Done.\n", ...files });
  box.write({ "docs/team/reviews/T1.10-verify.log": "a private log\n" });
  box.git("add", "-A");
  box.git("commit", "-qm", "First commit");
  box.branch("task/T1.10-task", { "feature.txt": "refund\n", "docs/team/reports/T1.10-dev-bob.md": saved(REPORT) });
  return box;
}
