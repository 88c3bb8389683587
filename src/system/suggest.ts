import { distance } from "fastest-levenshtein";

/** "Did you mean …? " when one of the candidates is close to the word, else nothing. */
export function didYouMean(word: string, candidates: readonly string[]): string {
  const typed = word.toLowerCase();
  let best = { candidate: "", cost: Math.max(2, typed.length / 2) + 0.5 };
  for (const candidate of candidates) {
    const known = candidate.toLowerCase();
    // People seldom get the first letter wrong, which settles most ties.
    const cost = distance(typed, known) + (typed[0] === known[0] ? 0 : 0.5);
    if (cost < best.cost) best = { candidate, cost };
  }
  return best.candidate && `Did you mean ${best.candidate}? `;
}
