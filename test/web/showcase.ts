import { readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { brief, sandbox } from "../support/sandbox.ts";

const WAITING = { harness: "command", command: ["bash", "-c", 'echo "Working on $TEAM_TASK"; exec cat'] };

const TAX_TEST = `import assert from "node:assert/strict";
import test from "node:test";
import { withTax } from "../src/tax.mjs";

test("adds tax to the order's total", () => {
  assert.equal(withTax([333, 333, 333], 0.19), 1189);
});
`;

const TAX = `/** Amounts are in cents. */
export function withTax(lines, rate) {
  const net = lines.reduce((sum, line) => sum + line, 0);
  return Math.round(net * (1 + rate));
}
`;

const TAX_BY_LINE = `/** Amounts are in cents. Each line is rounded, as the invoice prints it. */
export function withTax(lines, rate) {
  const gross = lines.map((line) => Math.round(line * (1 + rate)));
  return gross.reduce((sum, line) => sum + line, 0);
}
`;

const TAX_BRIEF = `## Context

An invoice prints each line with its tax, but the total is rounded once. The two can differ by a cent, and accounting
has to correct those by hand.

## Deliverables

- \`withTax\` rounds each line, then adds them up.
- Orders that are already paid keep their total.
`;

const TASKS: [title: string, fields?: object][] = [
  ["Keep the cart when a session expires", { labels: ["cart"] }],
  ["Retry failed payment webhooks", { labels: ["payments"] }],
  ["Index orders by customer", { labels: ["database"] }],
  ["Choose a provider for address lookup"],
  ["Round tax per line, as the invoice does", { priority: "high", labels: ["billing"], agent: "dev", status: "wip" }],
  ["Rate-limit the login endpoint", { priority: "urgent", labels: ["auth"], agent: "api", status: "wip" }],
  ["Export orders as CSV", { labels: ["admin"], agent: "ui", status: "wip" }],
  ["Refund part of an order", { priority: "high", labels: ["payments"] }],
  ["Show delivery dates at checkout", { labels: ["checkout"] }],
  ["Search products by their SKU", { labels: ["search"] }],
  ["Send the receipt from the shop's own domain", { status: "blocked", reason: "Needs the DKIM record in DNS." }],
  ["Print credit notes as PDF", { priority: "high", deps: ["T5"], labels: ["billing"] }],
  ["Let customers save more than one address", { labels: ["account"] }],
  ["Email a link to an abandoned cart", { deps: ["T11"], labels: ["cart"] }],
  ["Report VAT by country", { deps: ["T5"], labels: ["billing"] }],
  ["Drop the old coupon tables", { priority: "low", labels: ["database"] }],
];

const DOING = {
  dev: ["T8", "Running npm test"],
  ui: ["T9", "Editing dates.tsx"],
  api: ["T10", "Reading search.ts"],
};

/** A made-up shop in mid-flight, with something in every column. Reviews and landings are real; the agents only wait. */
export async function showcase() {
  const box = sandbox();
  renameSync(box.root, join(box.dir, "storefront"));
  box.root = join(box.dir, "storefront");
  box.configure({
    gates: ["node --test"],
    agents: { dev: WAITING, ui: WAITING, api: WAITING },
    pm: WAITING,
    reviewer: "owner",
  });
  const briefs = TASKS.map(([title, fields], at) => [
    `docs/team/tasks/T${at + 1}.md`,
    brief({ id: `T${at + 1}`, title, ...fields }) + (at === 4 ? TAX_BRIEF : ""),
  ]);
  box.commit({ "src/tax.mjs": TAX, "test/tax.test.mjs": TAX_TEST, ...Object.fromEntries(briefs) });
  const report = (id: string, files: object, summary = "Done, and all tests pass.") => {
    box.branch(`task/${id}`, files as never);
    return box.ok("report", id, "--branch", `task/${id}`, "--summary", summary, {
      as: TASKS[Number(id.slice(1)) - 1][1]?.agent,
    });
  };
  for (const id of ["T1", "T2", "T3"]) await report(id, { [`src/${id}.mjs`]: "export {};\n" });
  await box.ok("merge", "--all");
  await box.ok("close", "T4", "--reason", "We keep the present one.");
  const held = { "src/tax.mjs": TAX_BY_LINE, "test/tax.test.mjs": TAX_TEST.replace("1189", "1188") };
  await report(
    "T5",
    held,
    "Tax is now rounded per line. **All tests pass.**\n\nI updated the expected total in `tax.test.mjs`.",
  );
  await report("T6", { "src/limit.mjs": "export const LIMIT = 5;\n" });
  await report("T7", { "src/export.mjs": "export {};\n" });
  for (const id of ["T5", "T6", "T7"]) await box.team("review", id);
  for (const [seat, [id]] of Object.entries(DOING)) await box.ok("dispatch", seat, id);
  await box.ok("decide", "Amounts are whole cents", "--why", "Floating point lost a cent on one order in a thousand.");
  return box;
}

/** The talk that real agents would bring. */
export async function enliven(box, act) {
  await act("startPm", {});
  await act("pulse", { on: false });
  await act("writeNote", { key: "goal", text: "Ship refunds and correct invoices before the spring sale." });
  await act("addGuest", { name: "scout", kind: "cursor" });
  const pm = (...words: string[]) => box.ok(...words, { as: "pm" });
  await act("say", {
    to: "pm",
    text: "Invoices and totals differ by a cent now and then. Can we fix that before refunds ship?",
  });
  await pm(
    "say",
    "owner",
    "Yes. I wrote **T5** for the rounding, and two tasks wait on it:\n\n- T12, credit notes\n- T15, the VAT report",
  );
  await act("say", { to: "pm", text: "Good. Where are we?" });
  await pm(
    "say",
    "owner",
    "T1 to T3 have landed. T6 and T7 passed review and land next.\n\nT5 is green but **held**: it changes an expected total in `tax.test.mjs` from 1189 to 1188. That matches the invoice, but it is your call.",
  );
  await pm("inbox", "--ack");
  const question = "Should a partial refund return the shipping fee too?";
  await box.ok("ask", "owner", question, { as: "dev", env: { TEAM_TASK: "T8" } });
}

/** What an agent CLI would say that it is doing. It lasts until the seat's runner next writes. */
export async function pose(box) {
  for (const [seat, doing] of [...Object.entries(DOING).map(([seat, [, doing]]) => [seat, doing]), ["pm"]]) {
    const file = box.state(
      "seats",
      seat,
      readdirSync(box.state("seats", seat)).find((name) => name.startsWith("run-")),
    );
    await expect.poll(() => box.read(file)).toContain('"agent"');
    const activity = { state: doing ? "working" : "idle", doing };
    box.write({ [`${file}.new`]: JSON.stringify({ ...JSON.parse(box.read(file)), activity }) });
    renameSync(`${file}.new`, file);
  }
}
