import { setTimeout as delay } from "node:timers/promises";
import type { Project } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { httpUrl, LOOPBACK } from "../hub/address.ts";
import { runCloudflared } from "../hub/tunnel.ts";
import { Admissions } from "./admissions.ts";
import { followProject, frame, type Site } from "./frame.ts";
import { mountGuests } from "./guests.ts";
import { RATE_LIMITS, rateLimiter } from "./limits.ts";
import { listen, portOf } from "./listen.ts";

/** Lets the answer to a `stop` that came through this very listener go out. */
const PARTING_MS = 200;

/**
 * Serves the tunnel until cloudflared ends. Its traffic arrives from loopback like the owner's, so it gets a listener
 * on which the owner's routes do not exist, and the owner's token is worth nothing.
 */
export async function serveTunnel(project: Project): Promise<void> {
  authorize(project, "manageHub");
  const urls: string[] = [];
  const site: Site = { project: followProject(project), urls: () => urls };
  const count = rateLimiter(RATE_LIMITS.stranger);
  const app = mountGuests(frame(site), site, {
    admitsOwner: false,
    admissions: new Admissions(site),
    // Cloudflare sets this header itself, whatever the caller sent.
    countStranger: ({ req }) => count(req.header("cf-connecting-ip") ?? ""),
  });
  const listener = await listen(app, LOOPBACK, 0);
  await runCloudflared(project, httpUrl(LOOPBACK, portOf(listener)), (url) => urls.push(url));
  await delay(PARTING_MS);
}
