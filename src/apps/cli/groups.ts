import type { Command } from "commander";

export interface CommandGroup {
  heading: string;
  /** The top-level commands that the file registers, aliases and hidden ones too. */
  names: string[];
  load: () => Promise<{ register: (program: Command) => void }>;
}

// One entry per file in commands/, in the order that help lists them.
export const GROUPS: CommandGroup[] = [
  { heading: "Set up", names: ["init", "bootstrap"], load: () => import("./commands/init.ts") },

  { heading: "Set up", names: ["doctor"], load: () => import("./commands/doctor.ts") },

  { heading: "Set up", names: ["config"], load: () => import("./commands/config.ts") },

  { heading: "Set up", names: ["demo"], load: () => import("./commands/demo.ts") },

  { heading: "Set up", names: ["import"], load: () => import("./commands/import.ts") },

  { heading: "Set up", names: ["gc", "restore"], load: () => import("./commands/upkeep.ts") },

  { heading: "Set up", names: ["completion", "complete"], load: () => import("./commands/completion.ts") },

  { heading: "Set up", names: ["version", "commands"], load: () => import("./commands/about.ts") },

  { heading: "Plan", names: ["task", "set"], load: () => import("./commands/tasks.ts") },

  { heading: "Plan", names: ["show"], load: () => import("./commands/show.ts") },

  { heading: "Plan", names: ["board"], load: () => import("./commands/board.ts") },

  { heading: "Plan", names: ["note", "decide", "commit"], load: () => import("./commands/records.ts") },

  { heading: "Plan", names: ["reconcile"], load: () => import("./commands/reconcile.ts") },

  { heading: "Plan", names: ["playbooks", "run-hooks"], load: () => import("./commands/playbooks.ts") },

  { heading: "Work", names: ["dispatch", "rework", "resume"], load: () => import("./commands/dispatch.ts") },

  { heading: "Work", names: ["report", "wait", "close"], load: () => import("./commands/report.ts") },

  { heading: "Work", names: ["run"], load: () => import("./commands/run.ts") },

  { heading: "Prove", names: ["review", "approve"], load: () => import("./commands/review.ts") },

  { heading: "Prove", names: ["merge", "revert"], load: () => import("./commands/landing.ts") },

  { heading: "Prove", names: ["follow-pull-requests"], load: () => import("./commands/pull-requests.ts") },

  { heading: "Prove", names: ["audit"], load: () => import("./commands/audit.ts") },

  { heading: "Crew", names: ["status", "digest"], load: () => import("./commands/status.ts") },

  { heading: "Crew", names: ["peek", "attach", "stop", "down"], load: () => import("./commands/seats.ts") },

  { heading: "Crew", names: ["up", "pulse", "standby", "pulse-loop"], load: () => import("./commands/pulse.ts") },

  { heading: "Crew", names: ["pulse-job"], load: () => import("./commands/pulse-job.ts") },

  { heading: "Crew", names: ["run-seat"], load: () => import("./commands/run-seat.ts") },

  { heading: "Talk", names: ["say", "ask", "inbox", "context"], load: () => import("./commands/mail.ts") },

  { heading: "Talk", names: ["meeting"], load: () => import("./commands/meeting.ts") },

  { heading: "Talk", names: ["agent-hook"], load: () => import("./commands/agent-hook.ts") },

  { heading: "Connect", names: ["schedule"], load: () => import("./commands/schedule.ts") },

  { heading: "Connect", names: ["serve"], load: () => import("./commands/serve.ts") },

  { heading: "Connect", names: ["mcp"], load: () => import("./commands/mcp.ts") },

  { heading: "Connect", names: ["hub"], load: () => import("./commands/hub.ts") },

  { heading: "Connect", names: ["teamshare"], load: () => import("./commands/teamshare.ts") },

  { heading: "Connect", names: ["check-outside"], load: () => import("./commands/check-outside.ts") },

  { heading: "Connect", names: ["run-agent"], load: () => import("./commands/run-agent.ts") },
];

/** Only the group that the command line needs is loaded. Help and a mistyped command need them all. */
export function groupsFor(words: string[]): CommandGroup[] {
  if (words[0] === "--version" || words[0] === "-V") return [];
  const name = words.find((word) => !word.startsWith("-")) ?? "";
  const group = GROUPS.find(({ names }) => names.includes(name));
  return group ? [group] : GROUPS;
}
