import { z } from "zod";
import { claimTask } from "#core/crew/claim.ts";
import { authorizeReport, reportTask } from "#core/crew/report.ts";
import { unmetDependencies } from "#core/ledger/dependencies.ts";
import { readTask } from "#core/ledger/ledger.ts";
import { byUrgency, isOpen, STATUSES } from "#core/ledger/task.ts";
import { addNote } from "#core/mail/notes.ts";
import { currentLedger } from "#core/overview/current-ledger.ts";
import { taskDetail } from "#core/overview/task-detail.ts";
import { deliversReport } from "#core/project/playbooks.ts";
import type { Project } from "#core/project/project.ts";
import { may } from "#core/project/rights.ts";
import { unaskedGuestWork } from "#core/review/guest-work.ts";
import { gitOptional, resolveCommit } from "#system/git.ts";
import { refuse, USAGE } from "#system/problems.ts";
import { type HubTool, tool } from "./tool.ts";
import { shownReview } from "./views.ts";

const MOST_TASKS = 100;
const THREAD_ENTRIES = 20;

const id = z.string();

/** The commit that was pushed to a branch of the shared remote. A guest on this machine may name a local branch. */
async function locateBranch(project: Project, branch: string): Promise<string> {
  const { root, config } = project;
  const local = `refs/heads/${branch}`;
  if ((await gitOptional(root, ["check-ref-format", local])) === undefined) {
    refuse(USAGE, `${branch} cannot name a branch.`, "Give the plain name of the branch that you pushed.");
  }
  const shared = await gitOptional(root, ["remote", "get-url", config.remote]);
  const { fetchBranch } = await import("#core/landing/remote.ts");
  const pushed = shared && (await fetchBranch(project, branch, "Try again, and if it lasts, tell the seat pm."));
  if (pushed) return pushed;
  if (await resolveCommit(root, local)) return local;
  return shared
    ? refuse("unknown-branch", `The shared remote has no branch ${branch}.`, "Push it, then report again.")
    : refuse(
        "unknown-branch",
        `There is no branch ${branch}, and no shared remote to fetch it from.`,
        "Tell the seat pm.",
      );
}

export const WORK_TOOLS: HubTool[] = [
  tool("hub_task_list", {
    description: "Open tasks, most urgent first. One that is `ready` can be claimed.",
    input: { status: z.enum(STATUSES).optional(), agent: z.string().optional() },
    effect: "reads",
    run: async ({ project }, wanted) => {
      const ledger = await currentLedger(project);
      const all = ledger.tasks
        .filter((task) => (wanted.status ? task.status === wanted.status : isOpen(task)))
        .filter((task) => !wanted.agent || task.agent === wanted.agent)
        .sort(byUrgency);
      const tasks = all.slice(0, MOST_TASKS).map((task) => {
        const { id, title, status, priority, agent } = task;
        const free = status === "todo" && (!agent || agent === project.actor.name);
        const ready = (free && unmetDependencies(ledger, task).length === 0) || undefined;
        return { id, title, status, priority, agent: agent ?? undefined, ready };
      });
      return { tasks, more: all.length - tasks.length || undefined };
    },
  }),

  tool("hub_task_show", {
    description: "A task's brief, latest report, verdict and notes.",
    input: { id },
    effect: "reads",
    run: async ({ project }, input) => {
      const { task, brief, report, review, thread } = await taskDetail(project, input.id);
      return { task, brief, report, review: review && shownReview(review), thread: thread.slice(-THREAD_ENTRIES) };
    },
  }),

  tool("hub_task_claim", {
    description: "Take a todo task. Returns its brief and rules.",
    input: { id },
    right: "claim",
    effect: "adds",
    run: ({ project }, input) => claimTask(project, input.id),
  }),

  tool("hub_task_note", {
    description: "Add a note to a task's thread.",
    input: { id, text: z.string() },
    effect: "adds",
    run: async ({ project }, input) => ({ note: await addNote(project, input.id, input.text) }),
  }),

  tool("hub_task_report", {
    description: "Report your task as done, after pushing its branch to the shared remote, or as blocked.",
    input: {
      id,
      branch: z.string().optional(),
      summary: z.string().optional().describe("what you changed and ran, or what is in the way"),
      blocked: z.boolean().optional(),
    },
    effect: "adds",
    run: async ({ project }, { branch, ...input }) => {
      // Checked before the fetch, so that no seat makes us fetch for a task that is not its own.
      const current = await readTask(project, input.id);
      authorizeReport(project, current);
      if (!branch && !input.blocked && may(project, "claim") && !deliversReport(project, current)) {
        refuse(USAGE, "The report names no branch.", "Push your work, and give the branch's name.");
      }
      const { task, report } = await reportTask(project, {
        ...input,
        branch: branch && (await locateBranch(project, branch)),
      });
      const held = !input.blocked && unaskedGuestWork(project, task);
      const note = held ? "Its review starts once the PM or the owner asks for it." : undefined;
      return { id: task.id, status: task.status, commit: report.commit, note };
    },
  }),
];
