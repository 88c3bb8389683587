import { type Document, isMap, isNode, isScalar, isSeq, type Node, type Pair, parseDocument, visit } from "yaml";
import { errorMessage, Refusal, refuse } from "./problems.ts";

export type YamlPath = readonly (string | number)[];

/** YAML as people type it. Every scalar is a string, so that `1.10` stays what it is. */
export interface YamlSource {
  text: string;
  document: Document.Parsed;
  value: Record<string, unknown>;
}

/** `May_Change`, `mayChange` and `may-change` are one key. */
export function foldKey(key: string): string {
  return key.toLowerCase().replace(/[-_\s]/g, "");
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}

export function findPair(
  map: unknown,
  key: string,
  sameKey: (a: string, b: string) => boolean = Object.is,
): Pair<Node, Node | null> | undefined {
  if (!isMap<Node, Node | null>(map)) return undefined;
  return map.items.find((pair) => isScalar(pair.key) && sameKey(String(pair.key.value), key));
}

export function findPairAnySpelling(map: unknown, key: string): Pair<Node, Node | null> | undefined {
  return findPair(map, key) ?? findPair(map, key, (a, b) => foldKey(a) === foldKey(b));
}

/** The line of the deepest part of a path that the text has. */
export function lineOf({ text, document }: YamlSource, path: YamlPath): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = findPairAnySpelling(node, String(step));
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const marker = pair?.key ?? node;
    if (isNode(marker)) offset = marker.range?.[0] ?? offset;
  }
  return lineAt(text, offset);
}

function syntaxFix(line: string, code: string): string {
  if (code === "DUPLICATE_KEY") return "Keep one of the two lines.";
  if (/^(<{7}|={7}|>{7})/.test(line)) return "Resolve the merge conflict and remove its markers.";
  if (/^\s*```/.test(line)) return "Remove the lines of the Markdown code fence.";
  if (/^\s*\t/.test(line)) return "Indent with spaces, not tabs.";
  if (/[\u00a0\u3000\uff1a]/.test(line)) return "Retype the line with a plain colon and plain spaces.";
  if (/^\s*[\w-]+:\S/.test(line)) return `Put a space after the colon: ${line.trim().replace(":", ": ")}`;
  const [, key, value] = /^\s*([\w-]+:|-)\s+(\S.*)$/.exec(line.trimEnd()) ?? [];
  if (!key || !value) return "Write one `key: value` per line, and indent nested lines alike.";
  if (/^\[.*\]$/.test(value)) return `Put each item of the list in quotes: ${key} ["one", "two"]`;
  return `Check the indentation, or put the value in quotes: ${key} ${JSON.stringify(value)}`;
}

function invalid(text: string, offset: number, message: string, code = ""): Refusal {
  const line = lineAt(text, Math.min(offset, text.trimEnd().length));
  const fix = syntaxFix(text.split("\n")[line - 1] ?? "", code);
  return new Refusal([{ code: "invalid-yaml", message: `${message.replace(/\.$/, "")}.`, fix, line }]);
}

export function readYaml(text: string): YamlSource {
  if (/\r(?!\n)./.test(text)) {
    refuse("line-ends", "The file has lines that end in CR alone.", "Save it with LF or CRLF line ends.");
  }
  const document = parseDocument(text, {
    schema: "failsafe",
    prettyErrors: false,
    logLevel: "error",
  });
  const [error] = document.errors;
  if (error) throw invalid(text, error.pos[0], error.message, error.code);
  visit(document, {
    Node(_key, node) {
      // YAML would drop the "!" of `! grep TODO` and with it the meaning.
      if (node.tag) throw invalid(text, node.range?.[0] ?? 0, "A value that starts with ! needs quotes");
      if (isScalar(node) && node.type === "PLAIN" && /^(|~|null)$/.test(String(node.value))) node.value = null;
    },
  });
  if (document.contents !== null && !isMap(document.contents)) {
    throw invalid(text, document.contents.range[0], "Expected lines of the form `key: value`");
  }
  try {
    return { text, document, value: document.toJS() ?? {} };
  } catch (cause) {
    throw invalid(text, Math.max(0, text.search(/[\s[,]\*/) + 1), errorMessage(cause));
  }
}
