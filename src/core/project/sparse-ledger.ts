import { isInside } from "#system/files.ts";
import { gitList, gitOptional } from "#system/git.ts";
import { refuse } from "#system/problems.ts";
import { LEDGER_PATHS } from "./ledger-paths.ts";

/** Git takes a committed file out of a sparse checkout that does not name it, and its task would vanish with it. */
export async function requireWholeLedger(root: string): Promise<void> {
  const listed = await gitOptional(root, ["sparse-checkout", "list"]);
  if (listed === undefined) return;
  const isCone = (await gitOptional(root, ["config", "--type=bool", "core.sparseCheckoutCone"])) === "true";
  const isLeftOut = isCone
    ? LEDGER_PATHS.some((path) => !listed.split("\n").some((folder) => folder && isInside(folder, path)))
    : (await gitList(root, ["ls-files", "-z", "-t", "--", ...LEDGER_PATHS])).some((entry) => entry.startsWith("S"));
  if (!isLeftOut) return;
  refuse(
    "sparse-ledger",
    `The sparse checkout in ${root} leaves out the ledger.`,
    `Add it there: git sparse-checkout add ${LEDGER_PATHS.join(" ")}`,
  );
}
