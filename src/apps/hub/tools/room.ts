import { z } from "zod";
import { type ContextNote, readContext, requireNote, writeContext } from "#core/mail/context.ts";
import { SAID_STATES, setStatus, teamPresence } from "../presence.ts";
import { hubName } from "../settings.ts";
import { type HubTool, tool } from "./tool.ts";

function shown({ revision: _, ...note }: ContextNote): object {
  return note;
}

export const ROOM_TOOLS: HubTool[] = [
  tool("hub_whoami", {
    description: "Your seat, who else is here, and whether you have mail.",
    effect: "reads",
    run: async ({ project }) => {
      const { name, role } = project.actor;
      const team = await teamPresence(project);
      const { unread, task, trusted } = team.find((seat) => seat.name === name) ?? {};
      const others = (online: boolean): string[] =>
        team.filter((seat) => seat.name !== name && seat.online === online).map((seat) => seat.name);
      return { hub: hubName(project), name, role, trusted, task, unread, online: others(true), away: others(false) };
    },
  }),

  tool("hub_team", {
    description: "Every seat, with its presence, state and task.",
    effect: "reads",
    run: async ({ project }) => ({ seats: await teamPresence(project) }),
  }),

  tool("hub_status", {
    description: "Tell the team what you are doing.",
    input: { state: z.enum(SAID_STATES), text: z.string().optional().describe("one line") },
    effect: "adds",
    run: ({ project }, { state, text }) => setStatus(project, state, text),
  }),

  tool("hub_context_get", {
    description: "Read one shared note, or all.",
    input: { key: z.string().optional() },
    effect: "reads",
    run: ({ project }, { key }) =>
      key ? { note: shown(requireNote(project, key)) } : { notes: readContext(project).map(shown) },
  }),

  tool("hub_context_set", {
    description: "Write a short note that every seat can read. An empty text removes it.",
    input: { key: z.string(), text: z.string() },
    run: ({ project }, { key, text }) => ({ key: writeContext(project, key, text).key }),
  }),
];
