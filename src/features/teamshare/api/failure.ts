import { type Problem, Refusal } from "#system/problems.ts";

/** A call that TeamShare refused, or that never got a proper answer. */
export class RemoteFailure extends Refusal {
  /** The HTTP status. Zero where there was none, or where the body was not TeamShare's. */
  readonly status: number;
  readonly remoteCode: string | undefined;

  constructor(message: string, status: number, remoteCode?: string) {
    super([{ message, ...adviceFor(status) }]);
    this.status = status;
    this.remoteCode = remoteCode;
  }
}

function mayPass(status: number): boolean {
  return status === 0 || status === 408 || status === 429 || status >= 500;
}

function adviceFor(status: number): Omit<Problem, "message"> {
  if (mayPass(status)) {
    return { code: "teamshare-unavailable", fix: "Nothing is lost. Run the same command again later." };
  }
  if (status === 401) {
    return { code: "teamshare-key", fix: "Give the agent's key again: team teamshare connect --agent ID --key -" };
  }
  return { code: "teamshare-refused", fix: "Check the id, and see what this key may do: team teamshare doctor" };
}

/** The same call may well work later. */
export function isOutage(error: unknown): boolean {
  return error instanceof RemoteFailure && mayPass(error.status);
}

/** The route may not be open to an agent's key at all. */
export function isDenied(error: unknown): error is RemoteFailure {
  return error instanceof RemoteFailure && [401, 403, 404].includes(error.status);
}

/** For a `catch`, where the work can go on without what the key may not read. */
export function unlessDenied(error: unknown): undefined {
  if (!isDenied(error)) throw error;
}
