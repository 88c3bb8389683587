import type { Problem } from "#system/problems.ts";
import { count, some } from "#system/text.ts";
import type { Task } from "../ledger/task.ts";
import { sameId } from "../ledger/task-id.ts";
import type { Config } from "../project/config-schema.ts";
import type { Playbook } from "../project/playbooks.ts";

// Pure: whether a task can start, and where, follows from these values alone.

export interface RoomSeat {
  name: string;
  /** The task that holds it. */
  task?: string;
  /** An agent is at work there, and counts against the limits. */
  active: boolean;
  model?: string;
  /** A free seat whose last agent is still open, and would have to be ended. */
  lingering?: boolean;
}

export interface Room {
  seats: RoomSeat[];
  /** Tasks that are started and have not landed, less those on hold. */
  underWay: Pick<Task, "id" | "scope">[];
  /** Reports that have no verdict yet. */
  backlog: number;
  /** In MiB. Missing where the system gives no figure to trust. */
  freeMemory?: number;
  freeDisk?: number;
}

export interface Want {
  task: Pick<Task, "id" | "scope" | "category">;
  /** Only this seat will do. */
  seat?: string;
  /** The seat that has its conversation. */
  prefer?: string;
  /** The harness that its model belongs to. */
  harness?: string;
  model?: string;
  playbook?: Pick<Playbook, "harness" | "model">;
  /** It was started before. Holding it back for the backlog or a scope could make two tasks wait for each other. */
  continuing: boolean;
}

export interface Place {
  seat: string;
  model?: string;
}

export type Placement = { place: Place; blockers?: undefined } | { place?: undefined; blockers: Problem[] };

type Settings = Pick<Config, "agents" | "models" | "limits" | "reviewer">;

/** What an agent that reads another's work asks for: that one seat, whatever the backlog and the scopes. */
export function readerWant(task: string, seat: string): Want {
  return { task: { id: `the review of ${task}`, scope: [], category: null }, seat, continuing: true };
}

/** The folders of a glob before its first wildcard. */
function literalPrefix(glob: string): string[] {
  const parts = glob.split("/").filter((part) => part !== "" && part !== ".");
  const wild = parts.findIndex((part) => /[*?[{(]/.test(part));
  return wild < 0 ? parts : parts.slice(0, wild);
}

/** Each ready task is compared with each that is under way, at every look. */
const knownPrefixes = new WeakMap<string[], string[][]>();

function prefixes(scope: string[]): string[][] {
  const found = knownPrefixes.get(scope) ?? scope.filter((glob) => !glob.startsWith("!")).map(literalPrefix);
  knownPrefixes.set(scope, found);
  return found;
}

export function scopesOverlap(a: string[], b: string[]): boolean {
  return prefixes(a).some((left) =>
    prefixes(b).some((right) => left.every((part, at) => at >= right.length || part === right[at])),
  );
}

function isOwn({ task }: Want, seat: RoomSeat): boolean {
  return sameId(seat.task ?? "", task.id);
}

/** The seats that could take it, busy or not, best first. */
function candidates({ agents, reviewer }: Settings, room: Room, want: Want): RoomSeat[] {
  const seats = room.seats.filter(({ name }) => Object.hasOwn(agents, name));
  if (want.seat) return seats.filter(({ name }) => name === want.seat);
  const own = seats.filter((seat) => isOwn(want, seat));
  if (own.length > 0) return own;
  const narrowed = (from: RoomSeat[], keep: (seat: RoomSeat) => boolean): RoomSeat[] =>
    from.some(keep) ? from.filter(keep) : from;
  const alike = narrowed(seats, ({ name }) => agents[name]?.harness === (want.playbook?.harness ?? want.harness));
  const rank = (seat: RoomSeat): number => (seat.name === want.prefer ? -1 : Number(seat.lingering ?? false));
  return narrowed(alike, ({ name }) => name !== reviewer || name === want.prefer).sort((a, b) => rank(a) - rank(b));
}

function modelOn({ agents, models }: Settings, want: Want, seat: string): string | undefined {
  const own = agents[seat];
  const harness = want.playbook?.harness ?? own?.harness;
  const kept = !want.harness || want.harness === harness ? want.model : undefined;
  const category = want.task.category?.toLowerCase();
  const byCategory = Object.entries(models).find(([name]) => name.toLowerCase() === category)?.[1];
  return kept ?? want.playbook?.model ?? byCategory ?? (harness === own?.harness ? own?.model : undefined);
}

/** The limit that one more agent on this model would pass. A limit without an effort covers every effort. */
function fullModel({ limits }: Settings, active: RoomSeat[], model: string | undefined): [string, number] | undefined {
  const covers = (name: string, used = ""): boolean => used === name || used.startsWith(`${name}:`);
  return Object.entries(limits.models).find(
    ([name, most]) => covers(name, model) && active.filter((seat) => covers(name, seat.model)).length >= most,
  );
}

export function shortages({ limits }: Settings, room: Pick<Room, "freeMemory" | "freeDisk">): Problem[] {
  return (["memory", "disk"] as const).flatMap((kind) => {
    const free = kind === "memory" ? room.freeMemory : room.freeDisk;
    if (free === undefined || free >= limits[kind]) return [];
    const message = `${free} MiB of ${kind} is free, and limits.${kind} asks for ${limits[kind]}.`;
    return [{ code: `low-${kind}`, message, fix: `Free some, or ask for less: team config set limits.${kind} MIB` }];
  });
}

export function findRoom(settings: Settings, room: Room, want: Want): Placement {
  const { limits } = settings;
  const { id, scope } = want.task;
  const blockers: Problem[] = [];
  const block = (code: string, message: string, advice: string): void => {
    const queue = ["team dispatch", want.seat, id, "--queue"].filter(Boolean).join(" ");
    blockers.push({ code, message, fix: `${advice}, or let it wait its turn: ${queue}` });
  };

  const active = room.seats.filter((seat) => seat.active && !isOwn(want, seat));
  const suitable = candidates(settings, room, want);
  const places = suitable
    .filter((seat) => !seat.task || isOwn(want, seat))
    .map(({ name }) => ({ seat: name, model: modelOn(settings, want, name) }));
  const place = places.find(({ model }) => !fullModel(settings, active, model));
  const [model, most] = (!place && fullModel(settings, active, places[0]?.model)) || [];
  if (model) block("model-limit", `${model} is at its limit of ${count(most ?? 0, "agent")}.`, "Raise limits.models");
  else if (!place) {
    const holders = some(suitable.map((seat) => `${seat.name} has ${seat.task}`)) || "the config has no agents";
    block("no-free-seat", `No seat is free for ${id}: ${holders}.`, "Review a seat's task or set it back to todo");
  }
  if (active.length >= limits.workers) {
    block(
      "worker-limit",
      `The limit of ${count(limits.workers, "worker")} at once is reached.`,
      "Raise limits.workers",
    );
  }
  for (const { code, message } of shortages(settings, room)) block(code, message, "Free some");
  if (!want.continuing) {
    if (room.backlog >= limits.backlog) {
      block("review-backlog", `The review backlog has ${count(room.backlog, "report")}.`, "Review them");
    }
    const rivals = room.underWay.filter((other) => scopesOverlap(scope, other.scope) && !sameId(other.id, id));
    const names = some(rivals.map((other) => other.id));
    if (names) block("scope-overlap", `The scope of ${id} overlaps that of ${names}.`, `Land ${names} first`);
  }
  return place && blockers.length === 0 ? { place } : { blockers };
}

/** The room once a task has taken its place, for planning several starts at once. */
export function occupy(room: Room, { task }: Want, { seat, model }: Place): Room {
  return {
    ...room,
    seats: room.seats.map((old) => (old.name === seat ? { name: seat, task: task.id, active: true, model } : old)),
    underWay: [...room.underWay, task],
  };
}
