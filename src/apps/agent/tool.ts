import type { z } from "zod";
import type { ToolSpec } from "#core/harness/model/client.ts";
import type { Project } from "#core/project/project.ts";

/** What the tools of one launch share. They act as `project.actor`, so they have that seat's rights and no more. */
export interface Workplace {
  project: Project;
  /** The worktree, as a real path. */
  cwd: string;
  /** Set by the tool that ends the work. */
  finished: boolean;
}

export interface Tool<Input = unknown> extends ToolSpec {
  input: z.ZodType<Input>;
  /** What it throws is shown to the model. */
  run(input: Input, place: Workplace): string | Promise<string>;
}

export function tool<Input>(name: string, description: string, input: z.ZodType<Input>, run: Tool<Input>["run"]): Tool {
  return { name, description, input, run };
}
