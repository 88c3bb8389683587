import { readJson, writeJson } from "#system/files.ts";
import { errorText, problemText, Refusal } from "#system/problems.ts";
import { rework } from "../crew/rework.ts";
import { workFolder } from "../crew/work-record.ts";
import { readTask } from "../ledger/ledger.ts";
import { readReport } from "../ledger/reports.ts";
import { latestReview } from "../ledger/reviews.ts";
import { tellPm } from "../mail/send.ts";
import { projectRedactor } from "../project/local-files.ts";
import type { Project } from "../project/project.ts";
import { authorize } from "../project/rights.ts";
import { takeTurn } from "../project/take-turns.ts";
import { lineRemarks, mayWrite, peoplesRemarks, type Remark, redChecks, watchedPullRequest } from "./forge-feedback.ts";
import { mergeTasks } from "./merge.ts";

const LONGEST_FEEDBACK = 100_000;

/** A laptop that is offline for a moment is no news. */
const FAILURES_TO_TELL = 5;

const SETTLED = "settled";

interface Seen {
  /**
   * By key: SETTLED, or the report that the remark was to send back. That is written first, so while the task is still
   * in review on that report, the return was cut short and is owed.
   */
  remarks: Record<string, string>;
  failures: number;
}

export interface Watched {
  task: string;
  outcome: "open" | "landed" | "returned" | "told" | "unreachable";
}

/** One look at one task's pull request. */
class Look {
  readonly #project: Project;
  readonly #task: string;
  readonly #url: string;
  readonly #report: string;
  readonly #seen: Seen;

  constructor(project: Project, task: string, url: string) {
    this.#project = project;
    this.#task = task;
    this.#url = url;
    this.#report = readReport(project, task)?.id ?? "";
    this.#seen = readJson<Seen>(this.#file()) ?? { remarks: {}, failures: 0 };
  }

  async take(commit: string): Promise<Watched["outcome"]> {
    const { failures } = this.#seen;
    try {
      const outcome = await this.#follow(commit);
      if (failures > 0) this.#store({ failures: 0 });
      return outcome;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.#project.observer.notice(`${this.#url} could not be followed: ${error.message}`);
      if (failures + 1 === FAILURES_TO_TELL) await this.#tell([], `cannot be followed. ${errorText(error)}`);
      this.#store({ failures: failures + 1 });
      return "unreachable";
    }
  }

  #file(): string {
    return workFolder(this.#project, this.#task, "forge.json");
  }

  #store(change: Partial<Seen>): void {
    writeJson(this.#file(), Object.assign(this.#seen, change));
  }

  #mark(remarks: Pick<Remark, "key">[], mark: string): void {
    if (remarks.length === 0) return;
    this.#store({ remarks: { ...this.#seen.remarks, ...Object.fromEntries(remarks.map(({ key }) => [key, mark])) } });
  }

  #isNew = ({ key }: Pick<Remark, "key">): boolean => [undefined, this.#report].includes(this.#seen.remarks[key]);

  async #tell(about: Pick<Remark, "key">[], words: string): Promise<"told"> {
    await tellPm(this.#project, {
      task: this.#task,
      text: `The pull request of ${this.#task}, ${this.#url}, ${words}`,
    });
    this.#mark(about, SETTLED);
    return "told";
  }

  async #follow(commit: string): Promise<Watched["outcome"]> {
    const request = await watchedPullRequest(this.#project, this.#url);
    if (request.state !== "OPEN") return this.#conclude(request.state);
    const people = peoplesRemarks(request).filter(this.#isNew);
    if (people.some(({ key }) => key.startsWith("review"))) {
      people.push(...(await lineRemarks(this.#project, this.#url)).filter(this.#isNew));
    }
    // Checks of a commit that someone else pushed say nothing about the worker's.
    const checks = request.headRefOid === commit ? redChecks(request).filter(this.#isNew) : [];
    return this.#pass([...checks, ...(await this.#fromWriters(people))]);
  }

  /** `merge` proves what the forge merged, and says what to do about one that was closed. */
  async #conclude(state: string): Promise<Watched["outcome"]> {
    const { landed, skipped } = await mergeTasks(this.#project, [this.#task]);
    if (landed.length > 0) return "landed";
    const news = skipped
      .map((problem) => ({ ...problem, key: `${state} ${this.#url} ${problem.code}` }))
      .filter(this.#isNew);
    return news.length > 0
      ? this.#tell(news, `is ${state.toLowerCase()}. ${news.map(problemText).join("\n")}`)
      : "open";
  }

  /** The words of anyone else reach no agent. */
  async #fromWriters(remarks: Remark[]): Promise<Remark[]> {
    const writers = new Set<string | undefined>();
    for (const login of new Set(remarks.flatMap(({ author }) => author ?? []))) {
      if (await mayWrite(this.#project, this.#url, login)) writers.add(login);
    }
    const kept = remarks.filter(({ author, text }) => writers.has(author) && text);
    this.#mark(
      remarks.filter((remark) => !kept.includes(remark)),
      SETTLED,
    );
    return kept;
  }

  /** A comment alone may be praise or a question, so the PM decides what comes of it. */
  async #pass(remarks: Remark[]): Promise<Watched["outcome"]> {
    if (remarks.length === 0) return "open";
    const project = this.#project;
    const id = this.#task;
    const words = projectRedactor(project)(remarks.map(({ text }) => text).join("\n\n")).slice(0, LONGEST_FEEDBACK);
    const byHand = `To pass it on: team rework ${id} "…"`;
    if (!remarks.some(({ returns }) => returns))
      return this.#tell(remarks, `has new comments.\n\n${words}\n\n${byHand}`);
    // The forge is slow, and the task may have moved on meanwhile.
    const { status, agent } = await readTask(project, id);
    if (status !== "review" || (readReport(project, id)?.id ?? "") !== this.#report) return "open";
    if (!agent) return this.#tell(remarks, `needs work, and no worker made it.\n\n${words}\n\n${byHand}`);
    this.#mark(remarks, this.#report);
    try {
      await rework(project, { id, text: `The pull request ${this.#url} needs work.\n\n${words}`, automatic: true });
      return "returned";
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return this.#tell(remarks, `needs work, and could not go back. ${errorText(error)}\n\n${words}`);
    }
  }
}

/** Marks each merged task done, and returns red checks and requested changes to their worker, once each. */
export async function watchPullRequests(project: Project, ids: string[]): Promise<Watched[]> {
  authorize(project, "land");
  return takeTurn(project, ["forge"], "another look at the pull requests", async () => {
    const watched: Watched[] = [];
    for (const id of ids) {
      const task = await readTask(project, id);
      const { pullRequest, commit = "" } = latestReview(project, task.id) ?? {};
      if (task.status !== "review" || !pullRequest) continue;
      watched.push({ task: task.id, outcome: await new Look(project, task.id, pullRequest).take(commit) });
    }
    return watched;
  });
}
