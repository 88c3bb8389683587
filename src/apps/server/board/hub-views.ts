import { guestNames } from "#core/project/guests.ts";
import type { Project } from "#core/project/project.ts";
import { runningServer } from "../../hub/address.ts";
import { listConnections } from "../../hub/connections/store.ts";
import { teamPresence } from "../../hub/presence.ts";
import { hubSettings } from "../../hub/settings.ts";
import { CLIENT_KINDS } from "../../hub/snippets.ts";
import { tunnelStatus } from "../../hub/tunnel.ts";
import type { Hub, Seat } from "./contract.ts";
import type { Scene } from "./scene.ts";

export function hubView(project: Project): Hub {
  return {
    ...hubSettings(project),
    served: runningServer(project) !== undefined,
    tunnel: tunnelStatus(project).url ?? null,
    kinds: CLIENT_KINDS,
    connections: listConnections(project),
  };
}

export async function guestSeats({ project, ledger }: Scene): Promise<Omit<Seat, "unread">[]> {
  if (guestNames(project).length === 0) return [];
  return (await teamPresence(project, ledger))
    .filter(({ guest }) => guest)
    .map(({ name, kind = "", role, trusted = false, online, state, doing, task, lastSeen }) => ({
      ...{ name, doing, harness: kind, since: lastSeen, task: task ?? undefined },
      state: online ? (state as Seat["state"]) : "away",
      guest: { admin: role === "admin", trusted },
    }));
}
