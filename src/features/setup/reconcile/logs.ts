import { withLf } from "#system/text.ts";

/** Joins two versions of a log of Markdown sections: theirs, then what ours has added. Gives both parts. */
function joinSections(heading: RegExp, base: string, ours: string, theirs: string): [kept: string[], added: string[]] {
  const split = (text: string): string[] =>
    withLf(text)
      .split(heading)
      .map((section) => section.trim());
  const [[baseIntro, ...old], [ourIntro, ...our], [theirIntro, ...their]] = [split(base), split(ours), split(theirs)];
  const [inBase, inOurs, inTheirs] = [new Set(old), new Set(our), new Set(their)];
  const intros = new Set([theirIntro, ourIntro].filter((intro) => intro !== baseIntro));
  const kept = their.filter((section) => inOurs.has(section) || !inBase.has(section));
  return [
    [intros.size > 0 ? [...intros].join("\n\n") : (baseIntro ?? ""), ...kept],
    our.filter((section) => !inTheirs.has(section) && !inBase.has(section)),
  ];
}

function pageOf(sections: string[]): string {
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}

export function joinThreads(base: string, ours: string, theirs: string): string {
  return pageOf(joinSections(/^(?=### )/m, base, ours, theirs).flat());
}

/** A decision of ours whose number they have used too gets the next one. */
export function joinDecisions(base: string, ours: string, theirs: string): { text: string; renumbered: string[][] } {
  const [kept, added] = joinSections(/^(?=## )/m, base, ours, theirs);
  const numberOf = (section: string): number => Number(/^## D(\d+)/.exec(section)?.[1] ?? 0);
  const taken = new Set(kept.map(numberOf));
  let highest = [...kept, ...added].reduce((most, section) => Math.max(most, numberOf(section)), 0);
  const renumbered: string[][] = [];
  const ourSections = added.map((section) => {
    const number = numberOf(section);
    if (number === 0 || !taken.has(number)) return section;
    renumbered.push([`D${number}`, `D${++highest}`]);
    return section.replace(/\d+/, String(highest));
  });
  return { text: pageOf([...kept, ...ourSections]), renumbered };
}
