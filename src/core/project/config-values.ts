import ms from "ms";
import { z } from "zod";
import { didYouMean } from "#system/suggest.ts";
import { splitList } from "#system/text.ts";
import { foldKey } from "#system/yaml-read.ts";

// The kinds of value that settings take. The YAML reader gives every scalar as a string.

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A map with fixed keys, in any spelling. A lone string stands for the `shorthand` key, and an empty value for none. */
export function section<Shape extends z.ZodRawShape>(
  shape: Shape,
  shorthand?: keyof Shape & string,
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const keys = Object.keys(shape);
  const tidy = (input: unknown, context: z.RefinementCtx): unknown => {
    if (typeof input === "string" && shorthand) return { [shorthand]: input };
    if (!isRecord(input)) return input ?? {};
    const known: Record<string, unknown> = {};
    for (const [typed, value] of Object.entries(input)) {
      const key = keys.find((candidate) => foldKey(candidate) === foldKey(typed));
      if (key) {
        const params = { fix: "Keep one of the two lines." };
        if (key in known) context.addIssue({ code: "custom", path: [typed], message: "is set twice", params });
        known[key] = value ?? undefined;
        continue;
      }
      const fix =
        shorthand && typed.includes(" ")
          ? "A command with a colon in it needs quotes around it."
          : `${didYouMean(typed, keys)}The keys here are: ${keys.join(", ")}.`;
      context.addIssue({ code: "custom", path: [typed], message: "is not a setting", params: { fix } });
    }
    return known;
  };
  return z.preprocess(tidy, z.object(shape, "must be a set of `key: value` lines"));
}

/** A list, where one item needs no brackets. */
export function listOf<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.preprocess((input) => [input ?? []].flat().filter((entry) => entry !== null), z.array(item));
}

export const text = z.string("must be text").trim().min(1, "must not be empty");

/** A list of words or globs, where commas do as well as brackets. */
export const words = z.preprocess((input) => (typeof input === "string" ? splitList(input) : input), listOf(text));

export function oneOf<const Values extends readonly [string, ...string[]]>(values: Values): z.ZodType<Values[number]> {
  const lowered = (input: unknown): unknown => (typeof input === "string" ? input.trim().toLowerCase() : input);
  return z.preprocess(lowered, z.enum(values, `must be one of: ${values.join(", ")}`));
}

export function wholeNumber(least: number): z.ZodType<number> {
  const message = `must be a whole number, ${least} or more`;
  return z.string(message).regex(/^\d+$/, message).transform(Number).pipe(z.number().min(least, message));
}

export const flag = z.stringbool({ error: "must be true or false" });

const DURATION = "must be a time such as 90s, 20m or 2h";

/** In milliseconds. A bare number counts seconds. */
export const duration = z
  .string(DURATION)
  .transform((typed) =>
    /^[\d.]+$/.test(typed) ? Number(typed) * 1000 : (ms((typed.slice(0, 100) || "?") as ms.StringValue) ?? 0),
  )
  .pipe(
    z
      .number(DURATION)
      .positive(DURATION)
      .max(2 ** 31 - 1, "must be under 24 days"),
  );

/** Exact, where the library's own wording would round 90s up to 2m. */
export function durationText(milliseconds: number): string {
  const unit = (["h", "m", "s"] as const).find((candidate) => milliseconds % ms(`1${candidate}`) === 0) ?? "ms";
  return `${milliseconds / ms(`1${unit}`)}${unit}`;
}

const SIZE = "must be a size such as 500MB or 2GB";

/** In MiB, which a bare number counts too. */
export const mebibytes = z
  .string(SIZE)
  .regex(/^\d+(\.\d+)? ?([mg](i?b)?)?$/i, SIZE)
  .transform((typed) => Math.round(Number.parseFloat(typed) * (/g/i.test(typed) ? 1024 : 1)));
