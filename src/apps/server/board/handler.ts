import { z } from "zod";
import type { Project } from "#core/project/project.ts";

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
