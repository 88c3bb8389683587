import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import type { Project } from "#core/project/project.ts";
import { knownProjects } from "#core/project/state-folder.ts";
import { errorMessage } from "#system/problems.ts";
import { projectNamed } from "../board/projects.ts";
import { SceneWatch } from "../board/scene.ts";
import { deliver, payloadOf } from "./deliver.ts";
import { type Device, readDevice, readDevices, saveDevice } from "./devices.ts";
import { announcementsOf, seenAfter } from "./news.ts";
import { type Notice, noticesOf } from "./notices.ts";

/** Time for a message to be read on an open page, and for a batch of landings to arrive whole. */
const SETTLE_MS = 600;
const RETRY_MS = 60_000;

/** Tells each device what is new in this machine's projects. With no device it watches nothing. */
export class PushMirror {
  #home: Project;
  readonly #watches = new Map<string, SceneWatch | undefined>();
  /** By endpoint, for devices whose push service has failed. */
  readonly #retryAt = new Map<string, number>();
  readonly #inTurn = pLimit(1);
  #timer?: NodeJS.Timeout;
  readonly #reported = new Set<string>();

  constructor(home: Project) {
    this.#home = home;
  }

  /** Compares every project with what each device was last told, and sends the difference. Never rejects. */
  look(): Promise<void> {
    return this.#inTurn(() => this.#look().catch(this.#report));
  }

  readonly #changed = (): void => {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      if (this.#inTurn.pendingCount === 0) this.look();
    }, SETTLE_MS);
  };

  readonly #report = (error: unknown): void => {
    const fault = `Push notifications: ${errorMessage(error)}`;
    if (!this.#reported.has(fault)) this.#home.observer.notice(fault);
    this.#reported.add(fault);
  };

  async #follow(ids: Set<string>): Promise<void> {
    for (const [id, watch] of this.#watches) {
      if (ids.has(id)) continue;
      watch?.stop();
      this.#watches.delete(id);
    }
    for (const id of ids) {
      if (this.#watches.has(id)) continue;
      // Opening a project may run git, so one that cannot be opened is tried again only after a while.
      const project = await projectNamed(this.#home, id).catch(() => {
        setTimeout(() => this.#watches.get(id) ?? this.#watches.delete(id), 10 * RETRY_MS);
      });
      this.#watches.set(id, project ? new SceneWatch(project, this.#changed) : undefined);
    }
  }

  async #look(): Promise<void> {
    const wanted = readDevices(this.#home).length > 0;
    await this.#follow(new Set(wanted ? [this.#home, ...knownProjects()].map(({ id }) => id) : []));
    for (const watch of this.#watches.values()) if (watch) await this.#lookAt(watch).catch(this.#report);
  }

  async #lookAt(watch: SceneWatch): Promise<void> {
    const scene = await watch.scene();
    if (scene.project.id === this.#home.id) this.#home = scene.project;
    const notices = noticesOf(scene);
    await Promise.all(readDevices(this.#home).map((device) => this.#tell(device, scene.project, notices)));
  }

  async #tell({ subscription, categories, seen: all }: Device, project: Project, notices: Notice[]): Promise<void> {
    const { endpoint } = subscription;
    const seen = all[project.id];
    const announcements = seen ? announcementsOf(notices, seen, categories) : [];
    const unsent = new Set(announcements.flatMap(({ keys }) => keys));
    try {
      for (const announcement of Date.now() < (this.#retryAt.get(endpoint) ?? 0) ? [] : announcements) {
        if ((await deliver(this.#home, subscription, payloadOf(project, announcement))) === "expired") return;
        for (const key of announcement.keys) unsent.delete(key);
      }
    } catch (error) {
      this.#retryAt.set(endpoint, Date.now() + RETRY_MS);
      this.#report(error);
    }
    const next = seenAfter(notices, seen ?? {}, unsent, Date.now());
    // Read again, since the device may have changed its mind meanwhile.
    const device = !isDeepStrictEqual(next, seen) && readDevice(this.#home, endpoint);
    if (device) saveDevice(this.#home, { ...device, seen: { ...device.seen, [project.id]: next } });
  }
}
