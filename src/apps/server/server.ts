import { lookup } from "node:dns/promises";
import type { Server } from "node:http";
import { registerProcess } from "#core/project/processes.ts";
import { lockPath, type Project } from "#core/project/project.ts";
import { authorize } from "#core/project/rights.ts";
import { nonce } from "#system/ids.ts";
import { withLock } from "#system/lock.ts";
import { errorMessage, problemsOf, refuse } from "#system/problems.ts";
import { thisProcess } from "#system/processes.ts";
import { httpUrl, LOOPBACK, recordServer, runningServer, type ServerRecord, usualPort } from "../hub/address.ts";
import { Admissions } from "./admissions.ts";
import { mountBoard } from "./board/mount.ts";
import { type App, followProject, frame, type Site } from "./frame.ts";
import { type Door, mountGuests } from "./guests.ts";
import { BODY_LIMITS, limitBody, RATE_LIMITS, rateLimiter } from "./limits.ts";
import { listen, portOf } from "./listen.ts";
import { issueOwnerToken, signIn, signInLink } from "./owner.ts";
import { resumePush } from "./push/routes.ts";
import { guardUpgrades } from "./upgrades.ts";

export interface ServeOptions {
  port?: number;
  host?: string;
}

export interface Serving {
  url: string;
  /** The owner's bearer token. */
  token: string;
  /** Signs one browser in, once. */
  link: string;
  /** The same for each address beside loopback. */
  otherLinks: string[];
  pid: number;
  /** Another process was serving the project already. */
  alreadyRunning: boolean;
}

function ownersApp(site: Site, admissions: Admissions): App {
  const count = rateLimiter(RATE_LIMITS.stranger);
  const countStranger: Door["countStranger"] = ({ env }) => count(env.incoming.socket.remoteAddress ?? "");
  return mountGuests(frame(site), site, { admitsOwner: true, admissions, countStranger })
    .get("/login/:code", (context) => {
      countStranger(context);
      return signIn(context);
    })
    .use((context, next) => {
      try {
        admissions.admitOwner(context.var.project, context.env.incoming, context.env.outgoing);
      } catch (error) {
        countStranger(context);
        context.header("WWW-Authenticate", "Bearer");
        throw error;
      }
      return next();
    })
    .use(limitBody(BODY_LIMITS.owner));
}

/** The address to bind for `--host`, unless loopback covers it. */
async function secondAddress(host: string | undefined): Promise<string | undefined> {
  if (!host || host === "localhost") return undefined;
  const { address } = await lookup(host).catch(() => ({ address: host }));
  if (/^(::ffff:)?[0.:]+$/.test(address)) {
    refuse(
      "bad-address",
      `${host} would open the board to every network that this machine is on.`,
      "Name the one private address that you need: team serve --host ADDRESS",
    );
  }
  return address === LOOPBACK ? undefined : address;
}

async function listenOnLoopback(project: Project, app: App, port: number | undefined): Promise<Server> {
  try {
    return await listen(app, LOOPBACK, port ?? usualPort(project));
  } catch (error) {
    if (port !== undefined || problemsOf(error)[0]?.code !== "port-in-use") throw error;
    project.observer.notice(`Port ${usualPort(project)} is in use, so the server has a new address.`);
    return listen(app, LOOPBACK, 0);
  }
}

async function start(project: Project, { port, host }: ServeOptions): Promise<ServerRecord> {
  const second = await secondAddress(host);
  const ownUrls: string[] = [];
  const site: Site = { project: followProject(project), urls: ({ config }) => [config.publicUrl, ...ownUrls] };
  const admissions = new Admissions(site);
  const app = ownersApp(site, admissions);
  const onUpgrade = guardUpgrades(site, admissions, mountBoard(app));
  const local = (await listenOnLoopback(project, app, port)).on("upgrade", onUpgrade);
  const record = { port: portOf(local), host, process: thisProcess() };
  try {
    if (second) (await listen(app, second, record.port)).on("upgrade", onUpgrade);
  } catch (error) {
    local.close();
    throw error;
  }
  for (const name of [host, second]) if (name) ownUrls.push(httpUrl(name, record.port));
  process.on("exit", registerProcess(project, { root: record.process, mark: nonce() }));
  recordServer(project, record);
  resumePush(project).catch((error) => project.observer.notice(errorMessage(error)));
  return record;
}

function checkSameAddress(running: ServerRecord, { port, host }: ServeOptions): void {
  if ((!port || port === running.port) && (!host || host === running.host)) return;
  refuse(
    "already-serving",
    `This project is served at ${httpUrl(LOOPBACK, running.port)} already.`,
    `To serve it at another address, first end that server: kill ${running.process.pid}`,
  );
}

/** Serves the project from this process, unless another does already. Either way it gives the owner a way in. */
export async function serve(project: Project, options: ServeOptions): Promise<Serving> {
  authorize(project, "own");
  return withLock(lockPath(project, "server"), async () => {
    const running = runningServer(project);
    if (running) checkSameAddress(running, options);
    const { port, host, process: server } = running ?? (await start(project, options));
    const url = httpUrl(LOOPBACK, port);
    const others = [host && httpUrl(host, port), project.config.publicUrl];
    return {
      url,
      token: issueOwnerToken(project, server),
      link: signInLink(project, url),
      otherLinks: others.flatMap((other) => (other && other !== url ? signInLink(project, other) : [])),
      pid: server.pid,
      alreadyRunning: running !== undefined,
    };
  });
}
