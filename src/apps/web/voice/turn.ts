// What a transcript means. No browser API is used here, or in the machine.

export interface Keywords {
  /** Any of these at the end of what was said sends it. */
  send: string[];
  /** Any of these at the end clears it. */
  cancel: string[];
}

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });

/** Engines differ in case, accents and punctuation, and some languages have no spaces. */
function wordsOf(text: string): { word: string; index: number }[] {
  return [...segmenter.segment(text)]
    .filter(({ segment }) => /[\p{L}\p{N}]/u.test(segment))
    .map(({ segment, index }) => ({ word: segment.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase(), index }));
}

function plain(text: string): string {
  return wordsOf(text)
    .map(({ word }) => word)
    .join(" ");
}

/** Drops the marks that engines write for sounds, such as [BLANK_AUDIO] or (coughs). Empty if no word is left. */
export function spokenWords(transcript: string): string {
  const text = transcript.replace(/\[[^\]]*\]|\*[^*]*\*|^\s*\([^)]*\)\s*$/g, " ").replace(/\s+/g, " ");
  return plain(text) && text.trim();
}

/** The text before the phrase that it ends with, if it ends with one. */
export function before(text: string, phrases: string[]): string | undefined {
  const words = wordsOf(text);
  const longestFirst = phrases.map(plain).sort((a, b) => b.length - a.length);
  for (const phrase of longestFirst.filter(Boolean)) {
    const start = words.at(-phrase.split(" ").length)?.index;
    if (start !== undefined && plain(text.slice(start)) === phrase)
      return text.slice(0, start).replace(/[\s,;:、，–—-]+$/, "");
  }
  return undefined;
}

/** What Whisper is known to make of a noise. */
const PHANTOMS = ["you", "thank you", "thanks for watching"];

/** Whether this, heard while `said` was playing, is the loudspeaker or a noise rather than a person. */
export function isStray(heard: string, said: string): boolean {
  const words = plain(heard);
  return PHANTOMS.includes(words) || (words.split(" ").length >= 3 && ` ${plain(said)} `.includes(` ${words} `));
}
