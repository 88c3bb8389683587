import { homedir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { numberFrom } from "#core/harness/model/settings.ts";
import { PRIORITIES } from "#core/ledger/task.ts";
import { teamHome } from "#core/project/state-folder.ts";
import { ifPresent, makeFolder, readUserFile, writeAtomic } from "#system/files.ts";
import { withLock } from "#system/lock.ts";
import { inFile, refuse, refuseAny } from "#system/problems.ts";
import { remoteId } from "./api/shapes.ts";

const time = z
  .string()
  .trim()
  .regex(/^([01]?\d|2[0-3]):[0-5]\d$/, "must be a time such as 22:00");

/** What the vendor's config can say as well. In ours, null turns off what that one sets. */
const preferences = z.object({
  port: z.coerce.number().int().min(0).max(65_535).nullish(),
  harness: z.string().nullish(),
  quietHours: z.object({ start: time, end: time }).nullish(),
  wakeRules: z
    .object({ priorities: z.array(z.string().trim().toLowerCase().pipe(z.enum(PRIORITIES))).nullish() })
    .nullish(),
});

const vendorShape = preferences.extend({
  agents: z.array(z.object({ agentId: remoteId, apiKey: z.string().trim() })).nullish(),
});

const agentShape = z.object({
  name: z.string().optional(),
  userId: z.string().optional(),
  apiUrl: z.string(),
  socketUrl: z.string().optional(),
  mention: z.string().optional(),
});

const settingsShape = preferences.extend({
  agents: z.record(remoteId, agentShape).default({}),
  /** By the id of the TeamShare project. `clone` finds a repository again after it has moved. */
  links: z.record(remoteId, z.object({ path: z.string(), clone: z.string(), autoLand: z.boolean() })).default({}),
  pollSeconds: z.number().positive().optional(),
  /** Whether teamshare:// links are handled, and so whether the probe is served. */
  registered: z.boolean().optional(),
});

export type Settings = z.output<typeof settingsShape>;
export type KnownAgent = z.output<typeof agentShape>;

/** A path in the folder that serves all of the user's projects. */
export function userPath(...parts: string[]): string {
  return join(teamHome(), "teamshare", ...parts);
}

export function makeUserFolder(...parts: string[]): void {
  makeFolder(userPath(...parts), 0o700);
}

function checked<T>(shape: z.ZodType<T>, value: unknown): T {
  const { data, error } = shape.safeParse(value);
  const fix = "Correct that setting, or leave it out.";
  refuseAny(
    (error?.issues ?? []).map(({ path, message }) => ({
      code: "bad-setting",
      message: `${path.join(".")}: ${message}.`,
      fix,
    })),
  );
  return data as T;
}

function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text.trim() || "{}");
  } catch {
    // The parser's message quotes the text around the fault, which may be a key.
    return refuse("bad-setting", "It is not valid JSON.", "Look for a missing quote, or a comma too many.");
  }
}

function readChecked<T>(file: string, shape: z.ZodType<T>): T {
  return inFile(file, () => checked(shape, jsonOf(ifPresent(() => readUserFile(file, "config")) ?? "")));
}

/** The config of the vendor's own bridge. It is only ever read. */
export function readVendorConfig(): z.output<typeof vendorShape> {
  return readChecked(join(homedir(), ".teamshare", "config.json"), vendorShape);
}

export function readSettings(): Settings {
  const { agents: _, ...inherited } = readVendorConfig();
  return { ...inherited, ...readChecked(userPath("settings.json"), settingsShape) };
}

export function changeSettings(change: (settings: Settings) => void): Promise<void> {
  makeUserFolder();
  return withLock(userPath("locks", "settings"), () => {
    const settings = readChecked(userPath("settings.json"), settingsShape);
    change(settings);
    writeAtomic(userPath("settings.json"), `${JSON.stringify(checked(settingsShape, settings), null, 2)}\n`, {
      mode: 0o600,
    });
  });
}

/** With jitter, so that many bridges do not poll in step. */
export function pollMs({ pollSeconds = 30 }: Pick<Settings, "pollSeconds">): number {
  return pollSeconds * 1000 * (1 + Math.random() / 5);
}

/** How long a question is waited on. */
export function askTimeoutMs(): number {
  return (numberFrom(process.env, "TEAMSHARE_ASK_TIMEOUT") ?? 900) * 1000;
}
