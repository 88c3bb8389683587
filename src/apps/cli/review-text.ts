import { type CommandResult, commandOutcome, type Review, verdictLabel } from "#core/ledger/reviews.ts";
import { count, elapsed, oneLine } from "#system/text.ts";
import { type Cell, columns, indented, next, paint } from "./output.ts";
import { VERDICT_STYLES } from "./task-style.ts";

type Shown = Omit<Review, "rules">;

export function colouredDiff(diff: string): string {
  return diff.replace(/^[+@-].*/gm, (line) =>
    paint(line[0] === "+" ? "green" : line[0] === "-" ? "red" : "cyan", line),
  );
}

/** Markdown of ours, as a terminal should show it: fences become indentation, and diffs get their colours. */
function unfenced(markdown: string): string {
  return markdown
    .replace(/^(`{3,})(\w*)\n([\s\S]*?)\n\1$/gm, (_all, _ticks, language: string, content: string) =>
      indented(language === "diff" ? colouredDiff(content) : content),
    )
    .replace(/\n{2,}/g, "\n");
}

function verdictLine(review: Shown): string {
  const label = paint(VERDICT_STYLES[review.verdict] ?? "bold", verdictLabel(review));
  return `${label} ${review.task} ${paint("dim", review.commit.slice(0, 12))} ${review.summary}`;
}

export function commandLines(commands: CommandResult[]): string {
  const rows = commands.map((command): Cell[] => [
    command.exitCode === 0 ? ["green", "✓"] : ["red", "✗"],
    ["dim", command.kind],
    oneLine(command.run, 70),
    commandOutcome(command),
    ["dim", elapsed(command.ms)],
  ]);
  return columns(rows);
}

export function reviewText(review: Shown): string {
  const { approval, changedTests, diffstat, failure, holds, log } = review;
  const details = [
    commandLines(review.commands),
    diffstat.files > 0 && `${count(diffstat.files, "file")} changed, +${diffstat.added} −${diffstat.removed}`,
    changedTests && `Tests changed as the brief allows: ${changedTests.join(", ")}`,
    failure && unfenced(failure),
    ...holds.map((hold) =>
      [hold !== holds[0] && `${paint("yellow", hold.reason)}: ${hold.summary}`, unfenced(hold.detail).trimEnd()]
        .filter(Boolean)
        .join("\n"),
    ),
    review.pullRequest && `Pull request: ${review.pullRequest}`,
    approval && `Approved by ${approval.by}: ${approval.reason}`,
    failure && log && `Full log: ${log}`,
  ];
  return `${verdictLine(review)}\n${indented(details.filter(Boolean).join("\n"))}`;
}

export function afterVerdict({ task, verdict, approval }: Shown): string {
  if (verdict === "PASS" || approval) return next(`Land it: team merge ${task}`);
  if (verdict === "FAIL") return next(`Send it back: team rework ${task}`);
  if (verdict === "ERROR") return next(`This says nothing about the work. Fix the cause, then: team review ${task}`);
  return `${next(`If it is wrong: team rework ${task} "…"`)}\n${next(`If it is right: team approve ${task} --reason "…"`)}`;
}
