import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import type { Message } from "#core/mail/mailbox.ts";
import type { Project } from "#core/project/project.ts";
import type { Right } from "#core/project/rights.ts";
import { refuse, USAGE } from "#system/problems.ts";
import type { Handovers } from "../handovers.ts";

/** One call of a tool. */
export interface Call {
  /** With the caller as its actor. */
  project: Project;
  signal: AbortSignal;
  handovers: Handovers;
  /** Says that these messages are in the response. Refuses if the caller has lost its seat meanwhile. */
  hand: (messages: Message[], repeated: boolean) => void;
}

export interface HubTool {
  listed: Tool;
  /** Without it, any seat may call the tool. */
  right?: Right;
  run: (call: Call, input: unknown) => object | Promise<object>;
}

const HINTS = { reads: { readOnlyHint: true }, adds: { destructiveHint: false, openWorldHint: false } };

interface Definition<Shape extends z.ZodRawShape> {
  description: string;
  input?: Shape;
  right?: Right;
  /** Without it, a client takes the tool to be destructive, and Codex asks its user before each call. */
  effect?: keyof typeof HINTS;
  run: (call: Call, input: z.output<z.ZodObject<Shape>>) => object | Promise<object>;
}

/** Declares a tool's input once, for its listing and for checking calls. */
export function tool<Shape extends z.ZodRawShape>(name: string, definition: Definition<Shape>): HubTool {
  const { description, input = {} as Shape, right, effect, run } = definition;
  const { $schema: _, ...inputSchema } = z.toJSONSchema(z.object(input), { io: "input" });
  const schema = z.strictObject(input);
  return {
    listed: { name, description, inputSchema, annotations: effect && HINTS[effect] } as Tool,
    right,
    run: (call, given) => {
      // Models often send null for an argument that they mean to leave out.
      const parsed = schema.safeParse(
        Object.fromEntries(Object.entries(given ?? {}).filter(([, value]) => value !== null)),
      );
      if (parsed.success) return run(call, parsed.data as z.output<z.ZodObject<Shape>>);
      const faults = parsed.error.issues.map(({ path, message }) => [...path, message].join(": "));
      return refuse(USAGE, `${faults.join("; ")}.`, `${name} takes: ${Object.keys(input).join(", ") || "nothing"}.`);
    },
  };
}
