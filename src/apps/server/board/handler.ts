import type { Context } from "hono";
import { z } from "zod";
import type { Project } from "#core/project/project.ts";
import { Refusal, refuse, USAGE } from "#system/problems.ts";

export interface Handler<Input, Answer> {
  takes: { [Key in keyof Input]-?: z.ZodType<Input[Key]> };
  run: (project: Project, input: Input) => Answer | Promise<Answer>;
}

export type Handlers<Table extends { [Name in keyof Table]: { input: unknown; answer: unknown } }> = {
  [Name in keyof Table]: Handler<Table[Name]["input"], Table[Name]["answer"]>;
};

export const text = z.string();
export const optional = text.optional();
export const flag = z.boolean();
export const list = z.array(text);

export function jsonBody({ req }: Context): Promise<unknown> {
  return req.json().catch(() => refuse(USAGE, "The body is not JSON.", "Send a JSON object."));
}

/** A body with these fields and no others, or a refusal that names each wrong one. */
export function parseInput<Shape extends z.ZodRawShape>(takes: Shape, body: unknown): z.output<z.ZodObject<Shape>> {
  const { data, error } = z.strictObject(takes).safeParse(body);
  if (!error) return data;
  const fix = `Send a JSON object with: ${Object.keys(takes).join(", ") || "no fields"}.`;
  throw new Refusal(
    error.issues.map(({ path, message }) => ({
      code: USAGE,
      message: `${path.join(".") || "The body"}: ${message}.`,
      fix,
    })),
  );
}
