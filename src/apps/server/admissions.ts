import type { IncomingMessage } from "node:http";
import type { Writable } from "node:stream";
import { guestsFolder } from "#core/project/guests.ts";
import type { Project } from "#core/project/project.ts";
import { makeFolder } from "#system/files.ts";
import { watchFolders } from "#system/watch.ts";
import { TOKENS_IN_USE } from "../hub/passes.ts";
import type { Site } from "./frame.ts";
import { requireOwner, SESSIONS } from "./owner.ts";

const POLL_MS = 5000;

/** Refuses once the credential that a connection came in with has been revoked. */
type Check = (project: Project) => void;

/** The responses and sockets that are open. A credential is revoked by another process, so its files are watched. */
export class Admissions {
  readonly #site: Site;
  readonly #open = new Set<{ check: Check; end: (refusal: unknown) => void }>();
  #watching = false;

  constructor(site: Site) {
    this.#site = site;
  }

  /** Calls `end` if `check` comes to refuse before the connection has closed. */
  hold(project: Project, connection: Writable, check: Check, end: (refusal: unknown) => void): void {
    if (connection.destroyed) return;
    const admission = { check, end };
    this.#open.add(admission);
    connection.once("close", () => this.#open.delete(admission));
    if (this.#watching) return;
    this.#watching = true;
    const folders = [guestsFolder(project), SESSIONS.folder(project), TOKENS_IN_USE.folder(project)];
    for (const folder of folders) makeFolder(folder);
    watchFolders({ folders: () => folders, pollMs: POLL_MS }, () => void this.#review());
  }

  /** Lets the owner in, and cuts the connection when they are signed out. */
  admitOwner(project: Project, request: IncomingMessage, connection: Writable): void {
    const check: Check = (now) => requireOwner(now, request);
    check(project);
    this.hold(project, connection, check, () => connection.destroy());
  }

  async #review(): Promise<void> {
    if (this.#open.size === 0) return;
    const { project } = await this.#site.project();
    for (const admission of this.#open) {
      try {
        admission.check(project);
      } catch (refusal) {
        this.#open.delete(admission);
        admission.end(refusal);
      }
    }
  }
}
