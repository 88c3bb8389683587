import { parse } from "yaml";
import { hasFrontMatter, splitFrontMatter } from "#system/front-matter.ts";
import { code, fence, inertQuote, inline, link, table } from "#system/markdown.ts";
import { count, elapsed, oneLine } from "#system/text.ts";
import { blockYaml } from "#system/yaml-edit.ts";
import { commandOutcome, type RecordedReview, type Review, type ReviewHead, verdictLabel } from "./reviews.ts";
import type { Task } from "./task.ts";

/** Opens each attempt. Output that we quote is fenced or prefixed, and has this line taken out. */
const ATTEMPT_MARK = "<!-- attempt -->";

export function renderAttempt(review: Review): string {
  const { approval, batch, changedTests, commands, diffstat } = review;
  const rows = commands.map((command) => [
    command.kind,
    code(oneLine(command.run, 200)),
    commandOutcome(command),
    elapsed(command.ms),
  ]);
  const blocks = [
    `## ${verdictLabel(review)} · ${review.commit.slice(0, 12)} · ${review.time}`,
    inline(review.summary),
    approval && `Approved by ${inline(approval.by)} at ${approval.time}:\n\n${inertQuote(approval.reason)}`,
    batch && batch.length > 1 && `Tested and landed together: ${batch.map(inline).join(", ")}.`,
    review.pullRequest &&
      `Pull request: <${encodeURI(review.pullRequest)}>${review.landed ? `, merged as ${review.landed}` : ""}.`,
    rows.length > 0 && table(["Kind", "Command", "Result", "Time"], rows),
    review.failure,
    ...review.holds.map((hold) => `### ${hold.reason}\n\n${inline(hold.summary)}\n\n${hold.detail}`.trimEnd()),
    changedTests && `Tests changed as the brief allows: ${changedTests.map(code).join(", ")}.`,
    diffstat.files > 0 && `${count(diffstat.files, "file")} changed:\n\n${fence(review.files)}`,
  ];
  return `${blocks.filter(Boolean).join("\n\n").replaceAll(ATTEMPT_MARK, "")}\n`;
}

/** The Markdown of each attempt in a record, newest first. */
export function attemptsIn(text: string): string[] {
  return text.replaceAll("\r\n", "\n").split(`${ATTEMPT_MARK}\n`).slice(1);
}

/** A record that someone else wrote is kept, as a quotation, below ours. */
function earlierAttempts(previous = ""): string[] {
  const attempts = attemptsIn(previous);
  if (attempts.length > 0 || previous.trim() === "") return attempts;
  return [`## Not written by team\n\n${inertQuote(previous.replaceAll(ATTEMPT_MARK, ""))}`];
}

function headingOf(attempt: string): string {
  return /^## (.*)/m.exec(attempt)?.[1] ?? "";
}

/** The record with this review first. An attempt with the same heading is the same run, and is replaced. */
export function renderReviewRecord(task: Task, review: Review, previous: string | undefined): string {
  const {
    holds: _holds,
    failure: _failure,
    conflicts: _conflicts,
    log: _log,
    files: _files,
    rules: _rules,
    ...head
  } = review;
  const latest = renderAttempt(review);
  const earlier = earlierAttempts(previous).filter((attempt) => headingOf(attempt) !== headingOf(latest));
  const brief = link("brief", `../tasks/${task.file.split("/").at(-1)}`);
  const claim = link("worker's claim", `../reports/${task.id}.md`);
  return [
    `---\n${blockYaml(head)}---\n`,
    `# ${inline(task.id)} · ${inline(task.title)}\n`,
    `What \`team\` ran on its own checkout, newest first. See also the ${brief} and the ${claim}.\n`,
    ...[latest, ...earlier].map((attempt) => `${ATTEMPT_MARK}\n\n${attempt.trim()}\n`),
  ].join("\n");
}

function isReviewHead(head: Partial<ReviewHead> | null): head is ReviewHead {
  const texts = [head?.task, head?.verdict, head?.summary, head?.commit, head?.base, head?.commandsHash];
  return (
    texts.every((text) => typeof text === "string") &&
    Array.isArray(head?.commands) &&
    head.commands.every((command) => typeof command?.run === "string") &&
    typeof head.diffstat?.files === "number"
  );
}

/** Undefined for a file that is not a record of ours, such as one written by hand. */
export function parseReviewRecord(text: string): RecordedReview | undefined {
  if (!hasFrontMatter(text)) return undefined;
  try {
    const head = parse(splitFrontMatter(text).yaml, { logLevel: "error" });
    return isReviewHead(head) ? { ...head, attempts: attemptsIn(text).map(headingOf) } : undefined;
  } catch {
    return undefined;
  }
}
