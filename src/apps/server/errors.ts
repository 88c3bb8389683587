import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { type Problem, problemsOf, USAGE } from "#system/problems.ts";
import { problemPage, wantsPage } from "../hub/page.ts";

const STATUSES: Record<string, ContentfulStatusCode> = {
  [USAGE]: 400,
  "no-token": 401,
  "bad-link": 401,
  "not-allowed": 403,
  "bad-host": 403,
  "bad-origin": 403,
  "no-route": 404,
  "bad-method": 405,
  "too-large": 413,
  "rate-limited": 429,
  internal: 500,
  system: 500,
  engine: 502,
  "push-service": 502,
};

/** Any other refusal is about the state of the project. */
export function statusOf([{ code } = { code: "internal" }]: Pick<Problem, "code">[]): ContentfulStatusCode {
  return STATUSES[code] ?? (code.startsWith("unknown-") ? 404 : 409);
}

/** Answers whatever a route threw as the CLI's `--json` would, or as a page where a person is looking. */
export function answerError(error: Error, context: Context): Response | Promise<Response> {
  const problems =
    error instanceof HTTPException
      ? [{ code: USAGE, message: error.message, fix: "Correct the request." }]
      : problemsOf(error);
  const status = error instanceof HTTPException ? error.status : statusOf(problems);
  if (status === 500) context.get("project")?.observer.notice(error.stack ?? error.message);
  if (status === 429) context.header("Retry-After", "60");
  return wantsPage(context) ? problemPage(context, problems, status) : context.json({ ok: false, problems }, status);
}
