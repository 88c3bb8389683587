import { randomBytes } from "node:crypto";
import { unlinkSync } from "node:fs";
import { type Project, statePath } from "#core/project/project.ts";
import { ifPresent, listFolder, readJson, removeFile, writeJson } from "#system/files.ts";
import { sha256 } from "#system/hash.ts";

type Home = Pick<Project, "stateDir">;

interface Stored<Grant> {
  grant: Grant;
  /** In milliseconds since the epoch. */
  expires?: number;
}

export function randomSecret(): string {
  return randomBytes(24).toString("hex");
}

/** Secrets of one kind and what each grants. A file is named by its secret's hash, and the secret is kept nowhere. */
export class Secrets<Grant> {
  readonly #kind: string;
  readonly lifetimeMs: number | undefined;

  constructor(kind: string, lifetimeMs?: number) {
    this.#kind = kind;
    this.lifetimeMs = lifetimeMs;
  }

  #file(home: Home, ...name: string[]): string {
    return statePath(home, "secrets", this.#kind, ...name);
  }

  folder(home: Home): string {
    return this.#file(home);
  }

  #read(file: string): Grant | undefined {
    const stored = readJson<Stored<Grant>>(file);
    return stored && Date.now() < (stored.expires ?? Number.POSITIVE_INFINITY) ? stored.grant : undefined;
  }

  issue(home: Home, grant: Grant, secret = randomSecret()): string {
    if (this.lifetimeMs) this.revoke(home, () => false);
    const expires = this.lifetimeMs && Date.now() + this.lifetimeMs;
    writeJson(this.#file(home, sha256(secret)), { grant, expires }, { mode: 0o600 });
    return secret;
  }

  find(home: Home, secret: string | undefined): Grant | undefined {
    return secret ? this.#read(this.#file(home, sha256(secret))) : undefined;
  }

  grants(home: Home): Grant[] {
    return listFolder(this.#file(home)).flatMap((name) => this.#read(this.#file(home, name)) ?? []);
  }

  /** Uses a secret up. Of two who present it at once, one gets the grant. */
  redeem(home: Home, secret: string): Grant | undefined {
    const grant = this.find(home, secret);
    return ifPresent(() => {
      unlinkSync(this.#file(home, sha256(secret)));
      return grant;
    });
  }

  /** Removes the secrets whose grants match, and those that have expired. */
  revoke(home: Home, matches: (grant: Grant) => boolean): void {
    for (const name of listFolder(this.#file(home))) {
      const grant = this.#read(this.#file(home, name));
      if (grant === undefined || matches(grant)) removeFile(this.#file(home, name));
    }
  }
}
