import type { z } from "zod";
import { type Problem, Refusal, refuseAny } from "#system/problems.ts";
import { didYouMean } from "#system/suggest.ts";
import { lineOf, readYaml, type YamlPath, type YamlSource } from "#system/yaml-read.ts";
import { CONFIG_FORMAT, type Config, configSchema } from "./config-schema.ts";

function toProblem(source: YamlSource, issue: z.core.$ZodIssue): Problem {
  const path = issue.path as YamlPath;
  const key = path.join(".");
  const missing = issue.code === "invalid_type" && issue.input === undefined;
  const advice = missing ? `Add ${key}${key === "format" ? `: ${CONFIG_FORMAT}` : ""}` : `Correct the value of ${key}.`;
  return {
    code: "invalid-config",
    message: `${key} ${missing ? "is missing" : issue.message}.`,
    fix: (issue.code === "custom" && issue.params?.fix) || advice,
    line: lineOf(source, path),
  };
}

/** Checks YAML against a schema, naming every mistake with its line. */
export function parseSettings<T>(schema: z.ZodType<T>, source: YamlSource): T {
  const result = schema.safeParse(source.value, { reportInput: true });
  if (result.success) return result.data;
  throw new Refusal(result.error.issues.map((issue) => toProblem(source, issue)));
}

function reviewerProblems(source: YamlSource, { reviewer, agents }: Config): Problem[] {
  const seats = [...Object.keys(agents), "pm", "owner"];
  if (!reviewer || seats.includes(reviewer)) return [];
  return [
    {
      code: "invalid-config",
      message: `reviewer names ${reviewer}, which is not a seat.`,
      fix: `${didYouMean(reviewer, seats)}The seats are: ${seats.join(", ")}.`,
      line: lineOf(source, ["reviewer"]),
    },
  ];
}

export function parseConfig(text: string): Config {
  const source = readYaml(text);
  const config = parseSettings(configSchema, source);
  refuseAny(reviewerProblems(source, config));
  return config;
}
