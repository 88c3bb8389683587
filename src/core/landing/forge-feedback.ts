import { code, quote } from "#system/markdown.ts";
import { oneLine } from "#system/text.ts";
import type { Project } from "../project/project.ts";
import { gh, type PullRequest } from "./gh.ts";

const LONGEST_REMARK = 8000;
const RED = ["FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE"];

/** A check run, or a commit status, which has other names for the same things. */
type Check = Partial<
  Record<
    "name" | "context" | "workflowName" | "conclusion" | "state" | "detailsUrl" | "targetUrl" | "startedAt",
    string
  >
>;

interface Written {
  /** Null once the account is deleted. */
  author: { login: string } | null;
  body: string;
}

export interface WatchedPullRequest extends PullRequest {
  statusCheckRollup: Check[] | null;
  reviews: (Written & { state: string; submittedAt: string | null })[];
  comments: (Written & { createdAt: string; isMinimized?: boolean })[];
}

interface LineComment {
  id: number;
  user: { login: string } | null;
  body: string;
  path: string;
  line: number | null;
}

/** One thing that the forge or a person has said about a pull request. */
export interface Remark {
  key: string;
  /** Missing for a check. */
  author?: string;
  /** It asks for another attempt. */
  returns: boolean;
  /** Markdown. Empty where there are no words. */
  text: string;
}

export async function watchedPullRequest(project: Project, url: string): Promise<WatchedPullRequest> {
  const fields = "url,state,headRefOid,mergeCommit,statusCheckRollup,reviews,comments";
  return JSON.parse(await gh(project, ["pr", "view", url, "--json", fields]));
}

/** A check that was run again counts by its latest run. */
export function redChecks({ statusCheckRollup, headRefOid }: WatchedPullRequest): Remark[] {
  // A run that has not started has no time, or one in the year 1.
  const startOf = ({ startedAt = "" }: Check): number => Math.max(Date.parse(startedAt) || 0, 0) || Number.MAX_VALUE;
  const runs = (statusCheckRollup ?? []).toSorted((a, b) => startOf(a) - startOf(b));
  const latest = new Map(
    runs.map((run) => [[run.workflowName, run.name ?? run.context].filter(Boolean).join(" / "), run]),
  );
  return [...latest].flatMap(([name, { conclusion, state, detailsUrl, targetUrl }]) => {
    if (!RED.includes(conclusion || state || "")) return [];
    const link = detailsUrl || targetUrl;
    const text = `The check ${code(oneLine(name, 200))} failed.${link ? ` See ${code(oneLine(link, 500))}.` : ""}`;
    return { key: `check ${headRefOid} ${name}`, returns: true, text };
  });
}

function said(who: string, body: string): string {
  const words = body.length > LONGEST_REMARK ? `${body.slice(0, LONGEST_REMARK)}… (the rest is on the forge)` : body;
  return body.trim() && `${who}:\n\n${quote(words)}`;
}

/** A request for changes stands until its author approves, or it is dismissed. */
export function peoplesRemarks({ reviews, comments }: WatchedPullRequest): Remark[] {
  const fromReviews = reviews.flatMap(({ author, body, state, submittedAt }, at): Remark[] => {
    if (!author || state === "PENDING") return [];
    const { login } = author;
    const withdrawn = reviews
      .slice(at)
      .some((later) => later.author?.login === login && /APPROVED|DISMISSED/.test(later.state));
    const returns = state === "CHANGES_REQUESTED" && !withdrawn;
    if (!returns && state !== "COMMENTED") return [];
    const text = returns ? said(`${login} requests changes`, body) || `${login} requests changes.` : said(login, body);
    return [{ key: `review ${login} ${submittedAt}`, author: login, returns, text }];
  });
  const fromComments = comments.flatMap(({ author, body, createdAt, isMinimized }): Remark[] => {
    if (!author || isMinimized) return [];
    const { login } = author;
    return [{ key: `comment ${login} ${createdAt}`, author: login, returns: false, text: said(login, body) }];
  });
  return [...fromReviews, ...fromComments];
}

/** Asks the REST API about the pull request's own repository, on its own host. */
function askRepository(project: Project, url: string, path: string, ...flags: string[]): Promise<string> {
  const { host, pathname } = new URL(url);
  return gh(project, ["api", `repos${pathname.replace(/\/pull\/\d+$/, "")}/${path}`, "--hostname", host, ...flags]);
}

/** Each comes with a review, so they need fetching only when there is a new one. */
export async function lineRemarks(project: Project, url: string): Promise<Remark[]> {
  const path = `pulls/${url.split("/").at(-1)}/comments`;
  const lines = (await askRepository(project, url, path, "--paginate", "--jq", ".[] | @json")).split("\n");
  return lines.filter(Boolean).flatMap((json) => {
    const { id, user, body, path: file, line }: LineComment = JSON.parse(json);
    if (!user) return [];
    const text = said(`${user.login}, on ${code(line ? `${file}:${line}` : file)}`, body);
    return { key: `line ${id}`, author: user.login, returns: false, text };
  });
}

/** Being a member or a collaborator is not enough: either may have no more than read access. */
export async function mayWrite(project: Project, url: string, login: string): Promise<boolean> {
  try {
    const answer = await askRepository(project, url, `collaborators/${encodeURIComponent(login)}/permission`);
    return ["admin", "write"].includes(JSON.parse(answer).permission);
  } catch (error) {
    // The answer for a bot, which is no user.
    if (/HTTP 404/.test(String(error))) return false;
    throw error;
  }
}
