import { RemoteFailure } from "../api/failure.ts";
import type { TeamShare } from "../api/teamshare.ts";

/** The moves that TeamShare allows. */
const MOVES: Record<string, string[]> = {
  open: ["in_progress"],
  in_progress: ["in_review", "open"],
  in_review: ["resolved", "in_progress", "open"],
  resolved: ["closed", "open"],
  closed: ["open"],
};

/** The shortest way, without its start. Empty from a status that we do not know. */
export function stepsBetween(from: string, to: string): string[] {
  const ways = new Map<string, string[]>([[from, []]]);
  for (const [status, way] of ways) {
    for (const next of MOVES[status] ?? []) if (!ways.has(next)) ways.set(next, [...way, next]);
  }
  return ways.get(to) ?? [];
}

export async function moveStatus(api: TeamShare, id: string, from: string, to: string): Promise<void> {
  for (const status of stepsBetween(from, to)) {
    try {
      await api.setStatus(id, status);
    } catch (error) {
      // A move whose answer was lost is refused when it is repeated.
      const repeated = error instanceof RemoteFailure && error.remoteCode === "INVALID_TRANSITION";
      if (!repeated || (await api.task(id)).status !== status) throw error;
    }
  }
}
