import type { Project } from "#core/project/project.ts";
import { may } from "#core/project/rights.ts";
import { pendingSignIns, type SignIn } from "#core/project/sign-ins.ts";
import { runningServer } from "./address.ts";
import { listConnections, type ShownConnection } from "./connections/store.ts";
import { type Presence, teamPresence } from "./presence.ts";
import { type HubSettings, hubSettings, lastingUrl } from "./settings.ts";
import { type TunnelStatus, tunnelStatus } from "./tunnel.ts";

export interface HubStatus extends HubSettings {
  server: { running: boolean; url?: string; pid?: number };
  tunnel: TunnelStatus;
  agents: Presence[];
  connections: ShownConnection[];
  /** Empty for a seat that does not manage the hub. */
  requests: SignIn[];
}

export async function hubStatus(project: Project): Promise<HubStatus> {
  const server = runningServer(project);
  return {
    ...hubSettings(project),
    server: server ? { running: true, url: lastingUrl(project), pid: server.process.pid } : { running: false },
    tunnel: tunnelStatus(project),
    agents: await teamPresence(project),
    connections: listConnections(project),
    requests: may(project, "manageHub") ? pendingSignIns(project) : [],
  };
}
