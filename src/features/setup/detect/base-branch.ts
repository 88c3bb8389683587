import { type Checkout, currentBranch } from "#core/project/repository.ts";
import { git, gitOptional } from "#system/git.ts";

const USUAL_NAMES = ["main", "master", "trunk", "develop"];

/** The remote's default branch, else a branch with a usual name, else the one that is checked out. */
export async function detectBase(checkout: Checkout): Promise<string> {
  const [current, listing, remoteHead] = await Promise.all([
    currentBranch(checkout),
    git(checkout.root, ["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"]),
    gitOptional(checkout.root, ["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]),
  ]);
  const branches = listing.split("\n").filter(Boolean);
  const candidates = [
    remoteHead?.replace("refs/remotes/origin/", ""),
    USUAL_NAMES.find((name) => name === current),
    ...USUAL_NAMES,
  ];
  return candidates.find((name) => name && branches.includes(name)) ?? current ?? branches[0] ?? "main";
}
