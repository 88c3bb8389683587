import { createReadStream } from "node:fs";
import { InvalidArgumentError } from "commander";
import { ifPresent, readUserFile } from "#system/files.ts";
import { inFile, refuse } from "#system/problems.ts";
import { checkSize, decodeText, type SizedKind, splitList } from "#system/text.ts";

/** For an option that may be repeated. */
export function each(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** For an option that may be repeated or hold several items between commas. */
export function commaList(value: string, earlier: string[] = []): string[] {
  return [...earlier, ...splitList(value)];
}

/** As `commaList`, for items that hold no spaces, so that spaces part them too. */
export function wordList(value: string, earlier: string[] = []): string[] {
  return commaList(value.replace(/\s+/g, ","), earlier);
}

/** The choices are also left on the function, for shell completion. */
export function choiceOf<T extends string>(choices: readonly T[]): (value: string) => T {
  const parse = (value: string): T => {
    const chosen = choices.find((choice) => choice === value.toLowerCase());
    if (!chosen) throw new InvalidArgumentError(`Use one of: ${choices.join(", ")}.`);
    return chosen;
  };
  return Object.assign(parse, { choices });
}

export function wholeNumber(value: string): number {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError("Give a whole number.");
  return Number(value);
}

export function portNumber(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) > 65_535) throw new InvalidArgumentError("Give a port up to 65535.");
  return Number(value);
}

/** Reads a number of seconds, and gives milliseconds. */
export function seconds(value: string): number {
  if (!/^\d+(\.\d+)?s?$/.test(value)) throw new InvalidArgumentError("Give a number of seconds.");
  return Number.parseFloat(value) * 1000;
}

export function readStandardInput(kind: SizedKind): Promise<string> {
  return readStream(process.stdin, kind);
}

async function readStream(stream: AsyncIterable<Buffer>, kind: SizedKind): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    checkSize(kind, size);
    chunks.push(chunk);
  }
  return decodeText(Buffer.concat(chunks));
}

/** The words of a TEXT argument. A lone `-` stands for standard input. */
export async function textOf(words: string[], kind: SizedKind = "message"): Promise<string> {
  return words.length === 1 && words[0] === "-" ? (await readStandardInput(kind)).trimEnd() : words.join(" ");
}

/** The content of a FILE argument. `-` stands for standard input. */
export async function contentOf(file: string, kind: SizedKind): Promise<string> {
  if (file === "-" || file === "/dev/stdin") return readStandardInput(kind);
  // What a shell gives for <(command).
  if (/^\/(dev|proc\/self)\/fd\/\d+$/.test(file)) return readStream(createReadStream(file), kind);
  const text = inFile(file, () => ifPresent(() => readUserFile(file, kind)));
  return (
    text ?? refuse("no-file", `There is no file ${file}.`, "Check the path, which starts from the current folder.")
  );
}
