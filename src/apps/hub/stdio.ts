import { once } from "node:events";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CancelledNotificationSchema, isJSONRPCRequest } from "@modelcontextprotocol/sdk/types.js";
import { inboxOwner } from "#core/mail/inbox.ts";
import { readGuest } from "#core/project/guests.ts";
import { type Project, reopenProject } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { actorNamed, requireSeat } from "#core/project/seats.ts";
import { waitFor } from "#system/watch.ts";
import type { Handover } from "./handovers.ts";
import { type Caller, Hub } from "./hub.ts";

/** Naming a seat never gains rights: the owner may be anyone, and the PM anyone but the owner. */
function seatFor(project: Project, named: string | undefined): string {
  const seat = inboxOwner(project, named);
  if (seat === "owner") authorize(project, "own");
  if (seat !== project.actor.name) authorize(project, "configure");
  return seat;
}

/** Serves one client on standard input and output, until it closes them. */
export async function serveStdio(first: Project, named: string | undefined): Promise<void> {
  const seat = seatFor(first, named);
  const isGuest = readGuest(first, seat) !== undefined;
  const task = seat === first.actor.name ? first.actor.task : undefined;
  const hub = new Hub();
  const handovers = hub.handoversOf(seat);
  /** The requests that are still owed an answer. */
  const open = new Map<unknown, { waits: boolean; handover?: Handover }>();
  const caller: Caller = {
    project: async () => {
      const project = await reopenProject(first).catch(() => first);
      caller.check(project);
      return { ...project, actor: { ...actorNamed(project, seat), task } };
    },
    check: (project) => void (isGuest && requireSeat(project, seat)),
    onHandover: (handover, requestId) => {
      const request = open.get(requestId);
      if (request) request.handover = Object.assign(handover, { requestId });
      else handover.cancel();
    },
  };

  // A pipe loses nothing, so mail is read once it is written out, unless the client then says that it had given up.
  const transport = new StdioServerTransport();
  const write = transport.send.bind(transport);
  transport.send = async (message) => {
    await write(message);
    if ("method" in message) return;
    const { handover } = open.get(message.id) ?? {};
    open.delete(message.id);
    if (handover) process.stdout.write("", (error) => error || handover.confirm());
  };
  transport.onmessage = (message) => {
    if (isJSONRPCRequest(message)) {
      open.set(message.id, { waits: message.params?.name === "hub_wait" || message.params?.name === "hub_ask" });
    }
    const cancelled = CancelledNotificationSchema.safeParse(message).data?.params;
    if (!cancelled) return;
    handovers.noteCancellation("", cancelled);
    open.delete(cancelled.requestId);
  };

  const server = hub.server(caller);
  server.oninitialized = () => hub.keepInformed(server, caller, first);
  await server.connect(transport);
  await once(process.stdin, "end");
  // A script that pipes its requests in closes our input before it has its answers. It gets all but those that wait.
  for (const [id, { waits }] of open) if (waits) open.delete(id);
  await waitFor(() => open.size === 0 || undefined, { pollMs: 10, timeoutMs: 60_000 });
  await server.close();
  await hub.pool.close();
}
