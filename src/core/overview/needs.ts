import { oneLine, shellQuote } from "#system/text.ts";
import { shortages } from "../crew/room.ts";
import { ledgerProblems } from "../ledger/dependencies.ts";
import { findTask } from "../ledger/ledger.ts";
import type { Task } from "../ledger/task.ts";
import { idKey } from "../ledger/task-id.ts";
import type { Attempt } from "./engine-memory.ts";
import { meetingNeeds } from "./meeting-needs.ts";
import { isDecision, type Need, type Unranked } from "./need.ts";
import { seatNeeds } from "./seat-needs.ts";
import type { Snapshot } from "./snapshot.ts";
import { awaitsAnswer, stillRefused, taskNeed } from "./task-needs.ts";

function questionNeeds(snapshot: Snapshot): Unranked[] {
  return snapshot.questions.map(({ id, from, to, task, text, time }) => {
    const about = task && findTask(snapshot.ledger, task);
    const blocker = about && awaitsAnswer(snapshot, about) ? ` Until then it is blocked: ${about.reason}` : "";
    return {
      ...{ key: `question:${id}`, kind: "question", question: id, seat: from, task, since: time },
      for: to === "owner" ? "owner" : "pm",
      message: `${from} asks ${to}${task ? ` about ${task}` : ""}: ${oneLine(text, 300)}${blocker}`,
      next: `team say ${from} --reply-to ${id} "…"`,
    };
  });
}

/** The client's own name is a stranger's text, and stays out of a message that the PM may read. */
function signInNeeds({ signIns }: Snapshot): Unranked[] {
  return signIns.map((signIn) => ({
    ...{ key: `sign-in:${signIn.id}`, kind: "sign-in", for: "owner", since: signIn.time, signIn },
    message: `An MCP client at ${signIn.redirectHost} asks for a seat.`,
    next: `If you started this yourself: team hub approve ${signIn.id}`,
  }));
}

function ledgerNeeds({ ledger, open }: Snapshot): Unranked[] {
  const faults = ledgerProblems(ledger).map(({ code, message, fix, file, line }): Unranked => {
    const holder = ledger.unreadable.find(({ problems }) => problems.some((problem) => problem.file === file));
    const task = holder?.id ?? open.find((known) => known.file === file)?.id;
    const text = holder ? `${file}:${line ?? 1}: ${message}` : message;
    return { key: `ledger:${code}:${file}:${message}`, kind: "ledger", task, message: text, next: fix };
  });
  for (const { id, deps } of open) {
    for (const dropped of deps.filter((dependency) => findTask(ledger, dependency)?.status === "dropped")) {
      const message = `${id} depends on ${dropped}, which was dropped.`;
      const next = `team set ${id} --remove-dep ${dropped}`;
      faults.push({ key: `ledger:dropped:${id}:${dropped}`, kind: "ledger", task: id, message, next });
    }
  }
  return faults;
}

/** What keeps stored reports out of the ledger stops each of their tasks. */
function standingRefusals(snapshot: Snapshot): Attempt[] {
  return Object.values(snapshot.memory.attempts).flatMap((attempt) => {
    const { action, task } = attempt;
    if (action !== "settle")
      return stillRefused(snapshot, attempt, task ? findTask(snapshot.ledger, task) : undefined) ? [attempt] : [];
    const problems = attempt.problems?.filter(({ code }) => code !== "no-progress");
    return snapshot.stored.filter(({ kind }) => kind === "report").map(({ task }) => ({ ...attempt, task, problems }));
  });
}

function refusalNeeds(snapshot: Snapshot): Unranked[] {
  const needs = standingRefusals(snapshot).flatMap(({ task, seat, at, problems = [] }) => {
    return problems.map(
      ({ code, message, fix }): Unranked => ({
        ...{ key: `refused:${task ?? seat}:${code}:${message}`, kind: "refused", task, seat, next: fix },
        since: new Date(at).toISOString(),
        // These are about the owner's own checkout.
        for: code === "local-changes" || code === "git-busy" ? "owner" : "pm",
        message: `${task ?? seat} cannot go on: ${message}`,
      }),
    );
  });
  return [...new Map(needs.map((need) => [need.key, need])).values()];
}

/** What holds up everything. */
function projectNeeds({ project, baseCheckedOut, open, room }: Snapshot): Unranked[] {
  const { base } = project.config;
  const waiting = open.filter(({ status }) => status === "todo").length;
  const needs = (waiting > 0 ? shortages(project.config, room) : []).map(
    ({ code, message, fix }): Unranked => ({
      key: code,
      kind: "no-room",
      for: "owner",
      message,
      next: fix,
      blocks: waiting,
    }),
  );
  if (baseCheckedOut) return needs;
  const message = `No checkout has ${base}, so nothing can be started, reviewed or landed.`;
  const next = `git -C ${shellQuote(project.root)} switch ${base}`;
  return [{ key: "no-base", kind: "no-base", for: "owner", message, next, blocks: open.length }, ...needs];
}

/** Gives a function that finds the open tasks behind a task, however long the chain. */
function tasksBehind(open: Task[]): (id: string) => Set<string> {
  const dependants = new Map<string, string[]>();
  for (const { id, deps } of open) {
    for (const key of deps.map(idKey)) {
      if (!dependants.has(key)) dependants.set(key, []);
      dependants.get(key)?.push(id);
    }
  }
  return (id) => {
    const found = new Set([id]);
    for (const ahead of found) for (const dependant of dependants.get(idKey(ahead)) ?? []) found.add(dependant);
    found.delete(id);
    return found;
  };
}

/** Most blocking first, and among equals, decisions before repairs. */
export function ranked({ open }: Snapshot, needs: Unranked[]): Need[] {
  const behind = tasksBehind(needs.length > 0 ? open : []);
  return needs
    .map((need): Need => {
      const blocks = need.blocks ?? (need.task ? behind(need.task).size : 0);
      return { ...need, for: need.for ?? "pm", blocks, message: oneLine(need.message, 600) };
    })
    .sort((a, b) => b.blocks - a.blocks || Number(isDecision(b)) - Number(isDecision(a)));
}

/** All that needs a person. What a running pulse or run will see to by itself is left out. */
export function needsOf(snapshot: Snapshot): Need[] {
  return ranked(snapshot, [
    ...projectNeeds(snapshot),
    ...questionNeeds(snapshot),
    ...meetingNeeds(snapshot),
    ...signInNeeds(snapshot),
    ...seatNeeds(snapshot),
    ...snapshot.open.flatMap((task) => taskNeed(snapshot, task) ?? []),
    ...refusalNeeds(snapshot),
    ...ledgerNeeds(snapshot),
  ]);
}
