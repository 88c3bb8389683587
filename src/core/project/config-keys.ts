import { z } from "zod";
import { refuse } from "#system/problems.ts";
import { didYouMean } from "#system/suggest.ts";
import { foldKey } from "#system/yaml-read.ts";
import { configSchema } from "./config-schema.ts";
import { duration, durationText, isRecord } from "./config-values.ts";

type Schema = z.core.$ZodType;

/** The schema under its defaults and tidying steps. */
function bare(schema: Schema): Schema {
  if (schema === duration) return schema;
  if (schema instanceof z.ZodPipe) return bare(schema.out);
  const { innerType } = schema._zod.def as { innerType?: Schema };
  return innerType ? bare(innerType) : schema;
}

/** A section's keys match in any spelling. Names that the user chose, such as seats and variables, match exactly. */
function child(parent: Schema, step: string): { name: string; schema: Schema } | undefined {
  const schema = bare(parent);
  if (schema instanceof z.ZodRecord) return { name: step, schema: schema.valueType };
  if (schema instanceof z.ZodArray) return /^\d+$/.test(step) ? { name: step, schema: schema.element } : undefined;
  const shape: z.ZodRawShape = schema instanceof z.ZodObject ? schema.shape : {};
  const [name, inner] = Object.entries(shape).find(([key]) => foldKey(key) === foldKey(step)) ?? [];
  return name && inner ? { name, schema: inner } : undefined;
}

export interface KeyStep {
  name: string;
  /** Whether the file may spell the name another way. */
  folds: boolean;
}

/** Follows a dotted key through the schema. */
export function resolveKey(key: string): { steps: KeyStep[]; schema: Schema } {
  const steps: KeyStep[] = [];
  let schema: Schema = configSchema;
  for (const parts = key.split("."); parts.length > 0; ) {
    const holder = bare(schema);
    // A name with nothing below it takes the rest of the key, as the model in limits.models.gpt-4.1 does.
    const last = holder instanceof z.ZodRecord && !(bare(holder.valueType) instanceof z.ZodObject);
    const step = parts.splice(0, last ? parts.length : 1).join(".");
    const found = step ? child(schema, step) : undefined;
    if (!found) {
      const hint = didYouMean(step, holder instanceof z.ZodObject ? Object.keys(holder.shape) : []);
      refuse("unknown-key", `There is no setting ${key}.`, `${hint}See them all: team config get`);
    }
    steps.push({ name: found.name, folds: holder instanceof z.ZodObject });
    schema = found.schema;
  }
  return { steps, schema };
}

/** A value in force as one would type it, so that it reads back the same. */
export function asTyped(value: unknown, schema: Schema = configSchema): unknown {
  if (typeof value === "number" && bare(schema) === duration) return durationText(value);
  const inner = (step: string, item: unknown): unknown => asTyped(item, child(schema, step)?.schema ?? z.unknown());
  if (Array.isArray(value)) return value.map((item, at) => inner(String(at), item));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, inner(name, item)]));
}
