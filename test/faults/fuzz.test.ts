import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { acceptanceScript } from "../../src/core/ledger/acceptance.ts";
import { parseReviewRecord } from "../../src/core/ledger/review-record.ts";
import { parseConfig } from "../../src/core/project/config-file.ts";
import { parseSchedule } from "../../src/features/schedule/schedule-file.ts";
import { readOldBoard } from "../../src/features/setup/import/old-board.ts";
import { readOldBrief } from "../../src/features/setup/import/old-brief.ts";
import { readShellSettings } from "../../src/features/setup/import/shell-settings.ts";
import { Refusal } from "../../src/system/problems.ts";
import { brief } from "../support/sandbox.ts";
import { OLD_FILES } from "../upkeep/old-project.ts";

const stored = (file: string) => readFileSync(join(import.meta.dirname, "../fixtures/format-1/ledger", file), "utf8");

const WORDS = ["", ": ", "- ", "---\n", "```", "&a ", "*a", "__proto__", "null", "$(", "99999999999999999999"];
const slips = fc.array(fc.tuple(fc.nat(), fc.nat(12), fc.constantFrom(...WORDS, ..."\n\r\t\0 []{}|#'\"\\~😀")), {
  minLength: 1,
  maxLength: 4,
});

test.each<[string, string | undefined, (text: string, file: string) => unknown]>([
  ["the config", stored(".team/config.yaml"), parseConfig],
  ["a schedule", "cron: 0 9 * * mon\ntimezone: UTC\nto: pm\ntext: Look\n", parseSchedule],
  ["a review record", stored("docs/team/reviews/T1.md"), parseReviewRecord],
  ["acceptance", brief({ id: "T1", title: "One" }, "$ make check\nok"), acceptanceScript],
  ["an old board", OLD_FILES["docs/team/BOARD.md"], readOldBoard],
  ["an old brief", "# T1 · One\n\n```\nagent: dev\ndeps: T0\n```\n\n## 验收\n", readOldBrief],
  ["an old config", OLD_FILES[".pi/team/config.sh"], readShellSettings],
])("%s with slips of the hand is read or refused, and crashes nothing", (_, clean = "", read) => {
  read(clean, "file");
  const property = fc.property(slips, (edits) => {
    const text = edits.reduce((whole, [place, cut, typed]) => {
      const at = place % (whole.length + 1);
      return whole.slice(0, at) + typed + whole.slice(at + cut);
    }, clean);
    try {
      read(text, "file");
    } catch (error) {
      expect(error).toBeInstanceOf(Refusal);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});
