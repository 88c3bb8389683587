import { isDeepStrictEqual } from "node:util";
import { git } from "#system/git.ts";
import { sha256 } from "#system/hash.ts";
import { count, timestamp } from "#system/text.ts";
import type { Hold, Review } from "../ledger/reviews.ts";
import { covers, grantedFor } from "./approvals.ts";
import type { Batch, Layer } from "./batch.ts";
import type { Candidate } from "./candidate.ts";
import type { Finding } from "./findings.ts";
import { touchesOldChecks } from "./tamper/protected-changes.ts";
import { commandList, type Trial } from "./trial.ts";

const MOST_FILES = 50;

async function diffstatOf({ project }: Batch, layer: Layer | undefined): Promise<Pick<Review, "diffstat" | "files">> {
  if (!layer) return { diffstat: { files: 0, added: 0, removed: 0 }, files: "" };
  const args = ["diff-tree", "-r", "-M", "--stat=100", `--stat-count=${MOST_FILES}`, layer.below, layer.codeTree];
  const lines = (await git(project.root, args, { config: { "core.quotePath": "false" } })).split("\n");
  const totals = lines.pop() ?? "";
  const total = (pattern: RegExp): number => Number(pattern.exec(totals)?.[1] ?? 0);
  const diffstat = { files: total(/(\d+) file/), added: total(/(\d+) insertion/), removed: total(/(\d+) deletion/) };
  return { diffstat, files: lines.map((line) => line.trim()).join("\n") };
}

function greenFinding(holds: Hold[], commands: Review["commands"], trial: Trial | undefined): Finding {
  const [hold] = holds;
  if (hold) return { verdict: "HOLD", reason: hold.reason, summary: hold.summary };
  const ran = (kind: string, noun: string): string[] => {
    const amount = commands.filter((command) => command.kind === kind).length;
    return amount > 0 ? [count(amount, noun)] : [];
  };
  const what = [...ran("gate", "gate"), ...ran("acceptance", "acceptance command")].join(" and ");
  const tests = trial?.testsPassed === undefined ? "" : ` (${count(trial.testsPassed, "test")})`;
  return {
    verdict: "PASS",
    reason: null,
    summary: what ? `${what} passed${tests}.` : "It merges cleanly; the gates run when it lands.",
  };
}

export interface Outcome {
  layer?: Layer;
  /** The tree that was tested, where that is not the layer's own. */
  tree?: string;
  trial?: Trial;
  /** Missing when all was green. */
  finding?: Finding;
  holds?: Hold[];
}

export async function composeReview(batch: Batch, candidate: Candidate, outcome: Outcome): Promise<Review> {
  const { project, base, gates } = batch;
  const { task, commit, acceptance, rules, previous } = candidate;
  const { layer, trial, holds = [] } = outcome;
  const { setup } = project.config;
  const planned = [
    ...(setup ? [{ kind: "setup" as const, run: setup.run }] : []),
    ...gates.map(({ run }) => ({ kind: "gate" as const, run })),
    ...acceptance.commands.map((run) => ({ kind: "acceptance" as const, run })),
  ];
  const commands = [...(trial?.commands ?? []), ...(trial?.acceptance.get(task.id) ?? [])];
  const { verdict, reason, summary, ...explanation } = outcome.finding ?? greenFinding(holds, commands, trial);
  const changedTests = layer?.guarded.flatMap((change) =>
    change.allowed && touchesOldChecks(change) ? change.path : [],
  );
  const granted = grantedFor(project, task.id, commit);
  const tree = outcome.tree ?? layer?.codeTree ?? null;
  // Evidence that was reused is the same attempt, and the record shows it once.
  const isReused = !outcome.finding && previous?.tree === tree && isDeepStrictEqual(previous.commands, commands);
  return {
    task: task.id,
    verdict,
    reason,
    summary,
    time: isReused ? previous.time : timestamp(),
    commit,
    base: base.commit,
    tree,
    commandsHash: sha256(commandList(planned)),
    commands,
    ...(await diffstatOf(batch, layer)),
    changedTests: changedTests?.length ? changedTests : undefined,
    approval: holds.length > 0 && covers(granted, holds) ? granted.approval : undefined,
    pullRequest: previous?.pullRequest,
    holds,
    rules,
    ...explanation,
  };
}
