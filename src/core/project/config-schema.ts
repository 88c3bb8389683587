import { normalize } from "node:path";
import { z } from "zod";
import { duration, listOf, mebibytes, oneOf, section, text, wholeNumber, words } from "./config-values.ts";
import { harnessAdvice, isHarnessName } from "./harness-names.ts";
import { findSeat, isSeatName, SEAT_NAME_RULE } from "./seats.ts";

export const CONFIG_FORMAT = 1;

const MINUTE = 60_000;

export const gateSchema = section(
  {
    run: text,
    timeout: duration.default(30 * MINUTE),
    retries: wholeNumber(0).default(0),
    when: oneOf(["always", "land"]).default("always"),
  },
  "run",
);

const setupSchema = section({ run: text, inputs: words.optional(), timeout: duration.default(30 * MINUTE) }, "run");

export const harnessSchema = text.toLowerCase().check((context) => {
  if (isHarnessName(context.value)) return;
  const params = { fix: harnessAdvice(context.value) };
  context.issues.push({ code: "custom", input: context.value, message: "is not a known harness", params });
});

const seatSchema = section(
  {
    harness: harnessSchema.default("pi"),
    model: text.optional(),
    /** The program of a `command` seat, or another way to start an agent CLI. A string is run by bash. */
    command: z.union([text, z.array(z.string()).min(1)], "must be a command, or a list of its words").optional(),
    args: listOf(z.string()).default([]),
    env: z.record(z.string(), z.string("must be text")).default({}),
    permissions: oneOf(["ask", "skip"]).default("ask"),
  },
  "harness",
);

const seatsSchema = z.preprocess(
  (input) => {
    const names = typeof input === "string" ? input.split(/[\s,]+/).filter(Boolean) : input;
    return Array.isArray(names) ? Object.fromEntries(names.map((name) => [name, null])) : names;
  },
  z.record(z.string(), seatSchema, "must give each seat as `name: { harness: … }`").check((context) => {
    const names = Object.keys(context.value);
    for (const name of names) {
      const twin = findSeat(names, name);
      if (isSeatName(name) && twin === name) continue;
      const params = {
        fix: twin === name ? SEAT_NAME_RULE : `Seat names match in any letter case, and ${twin} is one.`,
      };
      context.issues.push({ code: "custom", input: name, path: [name], message: "cannot name a seat", params });
    }
  }),
);

const limitsSchema = section({
  workers: wholeNumber(1).default(4),
  gates: wholeNumber(1).default(1),
  rework: wholeNumber(0).default(3),
  /** For all of one task's acceptance commands together. */
  acceptance: duration.default(30 * MINUTE),
  /** Agents at once on one model. */
  models: z.record(z.string(), wholeNumber(1), "must give each model as `vendor/model: 2`").default({}),
  /** No new task starts while this many reports have no verdict. */
  backlog: wholeNumber(1).default(20),
  /** What must be free for an agent to start. */
  memory: mebibytes.default(200),
  disk: mebibytes.default(200),
  /** For each run of a hook. */
  hook: duration.default(2 * MINUTE),
  /** Between two looks at the open pull requests. */
  watch: duration.default(2 * MINUTE),
  /** An agent that shows no sign of work for this long is stalled. */
  stall: duration.default(20 * MINUTE),
  /** A worker that is idle for this long without a report is nudged. */
  idle: duration.default(20_000),
  /** How often in an hour one task's worker, or the PM, is started again after dying. */
  restarts: wholeNumber(0).default(3),
});

const engine = {
  url: text.refine((url) => /^https?:\/\/[^/?#@\s]+([/?]\S*)?$/i.test(url) && URL.canParse(url), {
    message: "must be an http or https address with no password, such as http://127.0.0.1:8000",
  }),
  /** The longest silence of the engine. */
  timeout: duration.default(30_000),
};

const pushSchema = section({
  subject: text.regex(/^(mailto:\S+@|https:\/\/)[\w.-]+(\/\S*)?$/, "must be a mailto: or https: address").optional(),
});

const settings = {
  format: wholeNumber(1).refine((format) => format <= CONFIG_FORMAT, {
    message: "is that of a newer team",
    params: { fix: "Upgrade team to open this project." },
  }),
  base: text.regex(/^[^-\s][^\s~^:?*[\\]*$/, "must be a branch name").default("main"),
  setup: setupSchema.optional(),
  gates: listOf(gateSchema).default([]),
  protect: words.default([]),
  copy: words
    .refine((paths) => !paths.some((path) => /^(\/|(\.\.?|\.git)(\/|$))/.test(normalize(path))), {
      message: "may list only files and folders inside the repository",
    })
    .default([]),
  agents: seatsSchema.prefault({ dev: null }),
  models: z.record(z.string(), text, "must give each category as `name: vendor/model`").default({}),
  pm: seatSchema.prefault({}),
  reviewer: text.optional(),
  limits: limitsSchema.prefault({}),
  land: oneOf(["local", "push", "pr"]).default("local"),
  remote: text.regex(/^[^-]/, "must be the name of a git remote").default("origin"),
  /** Where others reach the server, through a proxy or a tunnel of the user's own. */
  publicUrl: text
    .refine((url) => /^https?:\/\/[^/?#@\s]+\/?$/i.test(url) && URL.canParse(url), {
      message: "must be an address with no path, such as https://team.example.com",
    })
    .transform((url) => new URL(url).origin)
    .optional(),
  tts: section({ ...engine, model: text.default("tts-1"), voice: text.default("alloy") }, "url").optional(),
  stt: section({ ...engine, model: text.default("whisper-1"), language: text.optional() }, "url").optional(),
  push: pushSchema.prefault({}),
};

export const configSchema = section(settings);

export type Config = z.output<typeof configSchema>;
export type Gate = z.output<typeof gateSchema>;
export type SeatConfig = z.output<typeof seatSchema>;
