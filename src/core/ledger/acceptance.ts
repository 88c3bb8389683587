import MarkdownIt from "markdown-it";
import { fence } from "#system/markdown.ts";
import { refuse } from "#system/problems.ts";
import { newlineOf } from "#system/text.ts";

const SHELL_LANGUAGES = ["", "sh", "bash", "shell", "zsh", "console"];

/** `**Acceptance**`, `Acceptance:` and `##Acceptance` are no headings to Markdown, but are meant as one. */
const TYPED_HEADING = /^[#*_\s]*acceptance(\s\w+)?[*_:\s]*$/imu;

const markdown = new MarkdownIt("commonmark").disable("inline");

interface AcceptanceSection {
  scripts: string[];
  /** The line after the section's last, when the brief has one. */
  end?: number;
}

/** In a `console` fence only the lines behind a prompt are commands; the rest is their output. */
function scriptOf(language: string, content: string): string {
  const prompted = content.match(/(?<=^\$ )(?:.*\\\n)*.*\n/gm);
  return prompted && (language === "console" || content.startsWith("$ ")) ? prompted.join("") : content;
}

function findAcceptance(brief: string): AcceptanceSection {
  const tokens = markdown.parse(brief, {});
  const section: AcceptanceSection = { scripts: [] };
  let level: string | undefined;
  let quoteDepth = 0;
  for (const [at, token] of tokens.entries()) {
    // What is quoted is someone else's text, and never a command of ours.
    if (token.type.startsWith("blockquote_")) quoteDepth += token.nesting;
    if (quoteDepth > 0) continue;
    const text = tokens[at + 1]?.content ?? "";
    if (!level && token.type === "paragraph_open" && TYPED_HEADING.test(text)) {
      level = "h6";
      section.end = Number.POSITIVE_INFINITY;
    }
    if (token.type === "heading_open") {
      if (level && token.tag <= level) {
        level = undefined;
        section.end = token.map?.[0];
      }
      if (!level && /^[^\p{L}]*acceptance/iu.test(text)) {
        level = token.tag;
        section.end = Number.POSITIVE_INFINITY;
      }
    }
    const language = token.info.trim().split(/\s/)[0]?.toLowerCase() ?? "";
    if (level && token.type === "fence" && SHELL_LANGUAGES.includes(language)) {
      section.scripts.push(scriptOf(language, token.content));
    }
  }
  return section;
}

/** The shell fences under the heading that starts with "Acceptance", as one script. Empty when they hold no command. */
export function acceptanceScript(brief: string): string {
  const script = findAcceptance(brief).scripts.join("").trimEnd();
  return /^\s*[^#\s]/m.test(script) ? script : "";
}

/** The brief with more acceptance commands at the end of that section, unless it ends with just those already. */
export function addAcceptance(brief: string, commands: string[]): string {
  const { end, scripts } = findAcceptance(brief);
  if (scripts.at(-1)?.trim() === commands.join("\n").trim()) return brief;
  const newline = newlineOf(brief);
  const lines = brief.split(/(?<=\n)/);
  const before = lines.slice(0, end).join("").trimEnd();
  const after = end === undefined ? "" : lines.slice(end).join("");
  const added = `\n\n${end === undefined ? "## Acceptance\n\n" : ""}${fence(commands.join("\n"), "sh")}\n${after && "\n"}`;
  const result = before + added.replaceAll("\n", newline) + after;
  if (findAcceptance(result).scripts.length <= scripts.length) {
    refuse(
      "unclosed-block",
      "The brief has a code fence or an HTML comment that is never closed, and would swallow the command.",
      "Close it, then run the same command again.",
    );
  }
  return result;
}
