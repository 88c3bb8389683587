import { readRecord, writeJson } from "#system/files.ts";
import type { Approval, Hold } from "../ledger/reviews.ts";
import { idKey } from "../ledger/task-id.ts";
import { type Project, statePath } from "../project/project.ts";

/** An approval, with the holds that its giver saw. It covers those and no others. */
export interface Granted {
  approval: Approval;
  holds: Hold[];
}

function approvalFile(project: Project, id: string): string {
  return statePath(project, "approvals", `${idKey(id)}.json`);
}

export function grantedFor(project: Project, id: string, commit: string): Granted | undefined {
  const granted = readRecord<Granted>(approvalFile(project, id), "approval", "holds");
  return granted?.approval.commit === commit ? granted : undefined;
}

export function storeGranted(project: Project, id: string, granted: Granted): void {
  writeJson(approvalFile(project, id), granted);
}

export function covers(granted: Granted | undefined, holds: Hold[]): granted is Granted {
  return granted !== undefined && holds.every((hold) => granted.holds.some(({ reason }) => reason === hold.reason));
}
