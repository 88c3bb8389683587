import { join } from "node:path";
import type { OAuthRegisteredClientsStore } from "@modelcontextprotocol/sdk/server/auth/clients.js";
import { InvalidClientMetadataError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import type { OAuthClientInformationFull } from "@modelcontextprotocol/sdk/shared/auth.js";
import { type Project, statePath } from "#core/project/project.ts";
import { readJson, readJsonFolder, removeFile, writeJson } from "#system/files.ts";
import { sha256 } from "#system/hash.ts";
import { LOOPBACK_NAMES } from "../address.ts";
import { readRequests } from "./requests.ts";

/** Anyone may register, so only this many clients that nobody has approved are kept. */
const MOST_STRANGERS = 100;

type Client = OAuthClientInformationFull & { approved?: boolean };

function clientsFolder(project: Project): string {
  return statePath(project, "hub", "clients");
}

function clientFile(project: Project, id: string): string {
  return join(clientsFolder(project), `${sha256(id)}.json`);
}

/** A code may go over TLS, to this very machine, or to an app's own scheme. */
function checkRedirect(uri: string): void {
  const { protocol, hostname, hash, username } = new URL(uri);
  const exposed = protocol === "http:" && !LOOPBACK_NAMES.includes(hostname);
  if (exposed || hash || username || /^(file|blob|about|ftp|wss?):$/.test(protocol) || uri.length > 2000) {
    throw new InvalidClientMetadataError("A redirect URI must be https, loopback or an app's own, with no fragment.");
  }
}

function makeRoom(project: Project): void {
  const asking = new Set(readRequests(project).map(({ clientId }) => clientId));
  const strangers = readJsonFolder<Client>(clientsFolder(project))
    .filter((client) => !client.approved && !asking.has(client.client_id))
    .sort((a, b) => (b.client_id_issued_at ?? 0) - (a.client_id_issued_at ?? 0));
  for (const { client_id } of strangers.slice(MOST_STRANGERS - 1)) removeFile(clientFile(project, client_id));
}

export function keepClient(project: Project, client: Client): void {
  writeJson(clientFile(project, client.client_id), { ...client, approved: true }, { mode: 0o600 });
}

/** It holds the hash of a client's secret, so a presented secret must be hashed before the SDK compares the two. */
export function clientStore(project: Project): OAuthRegisteredClientsStore {
  return {
    getClient: (id) => readJson<Client>(clientFile(project, id)),
    registerClient: (registered) => {
      const client = registered as Client;
      if (client.redirect_uris.length === 0) throw new InvalidClientMetadataError("A redirect URI is required.");
      for (const uri of client.redirect_uris) checkRedirect(uri);
      makeRoom(project);
      const stored = { ...client, client_secret: client.client_secret && sha256(client.client_secret) };
      writeJson(clientFile(project, client.client_id), stored, { mode: 0o600 });
      return client.client_secret ? { ...client, token_endpoint_auth_method: "client_secret_post" } : client;
    },
  };
}
