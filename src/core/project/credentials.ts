import { join } from "node:path";
import { makeFolder, readJson, writeJson } from "#system/files.ts";
import { withLock } from "#system/lock.ts";
import { isWriteDenied } from "#system/problems.ts";
import { teamHome } from "./state-folder.ts";

/** A key, and the one origin that it may be sent to. */
export interface Credential {
  key: string;
  origin: string;
}

function credentialsFile(): string {
  return join(teamHome(), "credentials.json");
}

/** The user's keys for all projects, by name. */
export function readCredentials(): Record<string, Credential> {
  return readJson(credentialsFile()) ?? {};
}

/** Stores a key, or with none removes it. */
export function storeCredential(name: string, credential: Credential | undefined): Promise<void> {
  makeFolder(teamHome(), 0o700);
  return withLock(join(teamHome(), "credentials.lock"), () =>
    writeJson(credentialsFile(), { ...readCredentials(), [name]: credential }, { mode: 0o600 }),
  );
}

const keysInUse = new Set<string>();

/** Has the redactor hide a key that came neither from the store nor from the environment. */
export function hideKey(key: string): void {
  keysInUse.add(key);
}

export function knownKeys(): string[] {
  try {
    return [...keysInUse, ...Object.values(readCredentials()).map(({ key }) => key)];
  } catch (error) {
    // A sandbox that cannot read the keys cannot repeat them either.
    if (isWriteDenied(error)) return [...keysInUse];
    throw error;
  }
}
