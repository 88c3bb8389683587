import { join } from "node:path";
import type { readLedger } from "#core/ledger/ledger.ts";
import type { Need } from "#core/overview/need.ts";
import { needsOf } from "#core/overview/needs.ts";
import { readSnapshot, type Snapshot } from "#core/overview/snapshot.ts";
import { type Status, statusOf } from "#core/overview/status.ts";
import { baseRef, type Project } from "#core/project/project.ts";
import { resolveCommit } from "#system/git.ts";
import { stampAt } from "#system/stat-cache.ts";
import { pruned } from "./plan/memory.ts";
import { plan } from "./plan/plan.ts";
import type { Action, Plan, State } from "./plan/state.ts";
import { type PmWork, pmStateOf, pmWorkOf } from "./pm-work.ts";
import { readState } from "./read-state.ts";

/** One reading of the project, and what follows from it. */
export interface Look {
  snapshot: Snapshot;
  status: Status;
  pmWork: PmWork;
  state: State;
  plan: Plan;
}

export interface Brief {
  mode: State["mode"];
  /** The tasks that a run drives. It is read again at every look. Without it, all. */
  ids?: readonly string[];
  /** Whether a run tells the PM what needs it, even with no pulse. */
  tellsPm?: boolean;
}

/** A dead worker whose task is about to be blocked is no news, since the block will be. */
function unattended(needs: Need[], state: State): Need[] {
  const moving = needs.some(({ kind }) => kind === "dead") ? plan(state).moving : undefined;
  return needs.filter(({ kind, task = "" }) => kind !== "dead" || !moving?.has(task));
}

/** Reads and plans, and changes nothing. */
export class Lookout {
  readonly #brief: Brief;
  readonly #read: typeof readLedger | undefined;
  #base = { stamp: "", tip: "" };
  #seen = new Map<string, number>();

  constructor(brief: Brief, read?: typeof readLedger) {
    this.#read = read;
    this.#brief = brief;
  }

  async look(project: Project, busy: Action[], amend = (snapshot: Snapshot) => snapshot): Promise<Look> {
    const snapshot = amend(await readSnapshot(project, this.#read));
    const before = this.#seen;
    this.#seen = new Map();
    const firstSeen = (key: string): number => {
      this.#seen.set(key, before.get(key) ?? snapshot.now);
      return this.#seen.get(key) as number;
    };
    const read = await readState(snapshot, { ...this.#brief, base: await this.#baseTip(project), busy, firstSeen });
    const status = statusOf(snapshot, unattended(needsOf(snapshot), read));
    const pmWork = pmWorkOf(status, this.#brief);
    if (!snapshot.pulse.running) pmWork.chores = [];
    const tendsPm = snapshot.pulse.running || this.#brief.tellsPm;
    const pm = tendsPm ? pmStateOf(snapshot, status, pmWork, firstSeen) : undefined;
    const state = { ...read, pm, memory: pruned({ ...read, pm }) };
    return { snapshot, status, pmWork, state, plan: plan(state) };
  }

  /** git is asked only after one of the files that can hold the branch has changed. */
  async #baseTip(project: Project): Promise<string> {
    const ref = baseRef(project);
    const stamps = [ref, "packed-refs", "reftable"].map((name) => stampAt(join(project.commonDir, name)));
    const stamp = `${ref} ${stamps}`;
    if (stamp !== this.#base.stamp) this.#base = { stamp, tip: (await resolveCommit(project.root, ref)) ?? "" };
    return this.#base.tip;
  }
}
