import { runInNewContext } from "node:vm";
import { errorCode } from "#system/problems.ts";
import { count, some } from "#system/text.ts";
import type { ProtectedChange } from "./protected-changes.ts";
import { type Counts, countChecks, NO_COUNTS } from "./test-counts.ts";

/** A file of the largest size takes a fraction of this. Text such as thousands of unclosed comments would take hours. */
const COUNTING_MS = 5000;

function countInTime(path: string, texts: string[], timeout: number): Counts[] {
  try {
    return runInNewContext("run()", { run: () => texts.map((text) => countChecks(path, text)) }, { timeout });
  } catch (error) {
    if (errorCode(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT") return [];
    throw error;
  }
}

/** What a task takes away from the tests, all its files taken together, so that a move or a split takes nothing. */
export function netLosses(changes: ProtectedChange[], limitMs = COUNTING_MS): string[] {
  const gain: Counts = { ...NO_COUNTS };
  let newConditions = 0;
  let testsLeftAFile = false;
  for (const { path, oldText, newText, before, after, allowed } of changes) {
    if (allowed) continue;
    const [old, now] = countInTime(path, [oldText, newText], limitMs);
    if (!old || !now) return [`the checks in ${path} could not be counted`];
    for (const key of ["tests", "assertions", "skips"] as const) gain[key] += now[key] - old[key];
    if (before && after) for (const key of ["exact", "loose", "exits"] as const) gain[key] += now[key] - old[key];
    if (!before) newConditions += now.conditions;
    testsLeftAFile ||= now.tests < old.tests;
  }
  // A new test that runs only where it can takes nothing away, unless it is an old one that was moved.
  if (!testsLeftAFile) gain.skips -= newConditions;
  const loosened = Math.min(-gain.exact, gain.loose);
  const switches = changes.flatMap((change) => (change.allowed ? [] : (change.switches ?? [])));
  const losses = [
    switches.length > 0 && `the build ${some(switches, 3)}`,
    gain.tests < 0 && count(-gain.tests, "test fewer", "tests fewer"),
    gain.assertions < 0 && count(-gain.assertions, "assertion fewer", "assertions fewer"),
    loosened > 0 && `${count(loosened, "exact assertion")} made loose`,
    gain.skips > 0 && count(gain.skips, "more skip or focus marker"),
    gain.exits > 0 && count(gain.exits, "more way to pass without checking", "more ways to pass without checking"),
  ];
  return losses.filter((loss) => loss !== false);
}
