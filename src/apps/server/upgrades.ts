import { type IncomingMessage, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import type { Project } from "#core/project/project.ts";
import { problemsOf } from "#system/problems.ts";
import type { Admissions } from "./admissions.ts";
import { statusOf } from "./errors.ts";
import type { Site } from "./frame.ts";
import { checkAddress } from "./origins.ts";

/** Takes over a socket of the owner's. A refusal thrown before it does becomes the HTTP answer. */
export type UpgradeHandler = (
  request: IncomingMessage,
  socket: Duplex,
  head: Buffer,
  project: Project,
) => void | Promise<void>;

/** Upgrades pass by the routes, so they get the same checks here. */
export function guardUpgrades(
  site: Site,
  admissions: Admissions,
  handler: UpgradeHandler,
): (request: IncomingMessage, socket: Duplex, head: Buffer) => Promise<void> {
  return async (request, socket, head) => {
    socket.on("error", () => socket.destroy());
    try {
      const { project } = await site.project();
      checkAddress(request.headers, site.urls(project));
      admissions.admitOwner(project, request, socket);
      await handler(request, socket, head, project);
    } catch (error) {
      const problems = problemsOf(error);
      const status = statusOf(problems);
      const head = `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\nContent-Type: application/json`;
      socket.end(`${head}\r\n\r\n${JSON.stringify({ ok: false, problems })}`, () => socket.destroy());
    }
  };
}
