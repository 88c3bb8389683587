import {
  type Document,
  isCollection,
  isMap,
  isScalar,
  isSeq,
  type Node,
  type Pair,
  parseDocument,
  stringify,
} from "yaml";
import { newlineOf } from "./text.ts";
import { findPair, findPairAnySpelling, readYaml } from "./yaml-read.ts";

const STYLE = { lineWidth: 0, flowCollectionPadding: false } as const;

/** A value on one line, quoted where YAML would read it as something else. */
export function flowYaml(value: unknown): string {
  if (typeof value === "string" && /[\n\r]|^(---|\.\.\.|%)/.test(value)) return JSON.stringify(value);
  return stringify(value, { ...STYLE, collectionStyle: "flow" }).trimEnd();
}

export function blockYaml(value: unknown): string {
  return stringify(value, STYLE);
}

function nest(path: readonly string[], value: unknown): unknown {
  return path.reduceRight((inner, key) => ({ [key]: inner }), value);
}

/** Sets a path in a parsed field. Items of a list that stay keep their comments. */
function setInField(field: Document, path: readonly string[], value: unknown): void {
  let holder: unknown = field.contents;
  for (const [depth, step] of path.entries()) {
    if (!isCollection(holder)) return;
    const pair = findPair(holder, step);
    const key = isSeq(holder) ? Number(step) : (pair?.key ?? step);
    const old = isSeq(holder) ? holder.items[Number(step)] : pair?.value;
    const rest = path.slice(depth + 1);
    if (rest.length > 0 && isCollection(old)) {
      holder = old;
      continue;
    }
    if (value === undefined) {
      if (rest.length === 0) holder.delete(key);
    } else if (isSeq(old) && Array.isArray(value) && value.length > 0 && rest.length === 0) {
      const { items } = old;
      old.items = value.map((item) => items.find((node) => isScalar(node) && node.source === item) ?? item);
    } else {
      holder.set(key, field.createNode(nest(rest, value)));
    }
    return;
  }
}

function endOfLine(text: string, offset: number): number {
  if (text[offset - 1] === "\n") return offset;
  const newline = text.indexOf("\n", offset);
  return newline < 0 ? text.length : newline + 1;
}

/** A map that ends in a comment takes in the next field's comments too, and would indent them as its own. */
function ownLength(field: string, indent: string): number {
  const lines = field.split(/(?<=\n)/);
  const lastValue = lines.findLastIndex((line) => !/^\s*(#|$)/.test(line));
  const foreign = lines.findIndex((line, at) => at > lastValue && line.startsWith(`${indent}#`));
  if (foreign < 0) return field.length;
  return lines
    .slice(0, foreign)
    .join("")
    .replace(/\n\s*$/, "\n").length;
}

function fitsOneLine(text: string, pair: Pair<Node, Node | null> | undefined, value: unknown): boolean {
  const range = pair?.value?.range;
  const simple = [value].flat().every((item) => typeof item !== "object");
  if (!pair || !range || value === undefined || !simple) return false;
  return !text.slice(pair.key.range?.[0], range[1]).includes("\n");
}

/**
 * Sets one field, or removes it when the value is undefined, and leaves the bytes of every other top-level field alone.
 * The first key matches in any spelling. `wholeLine` also replaces what YAML takes for a comment after the old value.
 */
export function editYaml(text: string, path: readonly string[], value: unknown, wholeLine = false): string {
  const newline = newlineOf(text);
  const { contents } = readYaml(text).document;
  const [name = "", ...rest] = path;
  const pair = findPairAnySpelling(contents, name);
  const key = isScalar(pair?.key) ? String(pair.key.value) : name;
  const firstOffset = contents?.range[0] ?? 0;
  const indent = /(?:^|\n)( *)$/.exec(text.slice(0, firstOffset))?.[1] ?? "";
  const block = (lines: string): string => lines.replace(/^(?=.)/gm, indent).replaceAll("\n", newline);

  if (isMap(contents) && contents.flow) {
    const whole = parseDocument(text, { schema: "failsafe" });
    whole.setSchema("1.2", { schema: "core" });
    setInField(whole, [key, ...rest], value);
    return whole.toString(STYLE).replaceAll("\n", newline);
  }
  if (!pair) {
    if (value === undefined) return text;
    const simple = rest.length === 0 && [value].flat().every((item) => typeof item !== "object");
    const added = simple ? `${key}: ${flowYaml(value)}\n` : blockYaml(nest(path, value));
    // A line of three dots ends the document.
    const [fields = "", ...ending] = text.split(/^(?=\.{3}(?:\s|$))/m);
    return fields + (fields === "" || fields.endsWith("\n") ? "" : newline) + block(added) + ending.join("");
  }

  const leaf = rest.reduce<typeof pair | undefined>((outer, inner) => findPair(outer?.value, inner), pair);
  const insideFlow = rest.length > 0 && text.slice(pair.key.range?.[0], leaf?.key.range?.[0]).includes("{");
  if (leaf?.value?.range && !insideFlow && fitsOneLine(text, leaf, value)) {
    const [start, valueEnd] = leaf.value.range;
    const end = wholeLine ? valueEnd + text.slice(valueEnd).search(/\r?\n|$/) : valueEnd;
    const before = text[start - 1] === ":" ? " " : "";
    const after = text[end] === "#" ? " " : "";
    return text.slice(0, start) + before + flowYaml(value) + after + text.slice(end);
  }

  const start = (pair.key.range?.[0] ?? 0) - indent.length;
  const parsedEnd = endOfLine(text, (pair.value ?? pair.key).range?.[1] ?? start);
  const end = start + ownLength(text.slice(start, parsedEnd), indent);
  if (value === undefined && rest.length === 0) return text.slice(0, start) + text.slice(end);
  const field = parseDocument(text.slice(start, end));
  setInField(field, [key, ...rest], value);
  return text.slice(0, start) + block(field.toString(STYLE)) + text.slice(end);
}
