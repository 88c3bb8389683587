import MarkdownIt from "markdown-it";
import type { CommandReference } from "../../src/apps/cli/reference.ts";

const EVERYWHERE = ["--json", "--help", "-h"];

/** The text of every code span, and every line of every code block. */
export function codeIn(markdown: string) {
  return new MarkdownIt()
    .parse(markdown, {})
    .flatMap((token) => [token, ...(token.children ?? [])])
    .filter(({ type }) => ["fence", "code_block", "code_inline"].includes(type))
    .flatMap(({ content }) => content.replaceAll("\\\n", " ").split("\n"));
}

/** The words after each `team` that stands where a shell, or one of our messages, would run it. */
export function invocationsIn(line: string) {
  const bare = line.replace(/(?<=[\s=])("[^"]*"|'[^']*')/g, "TEXT").replace(/(^|\s)#.*/, "");
  const start = /(?:^\s*(?:\$ )?|&& |\|\| |; |\| |\$\(|: |npx )(?:\w+=\S* )*team +(?=[a-z-])/g;
  return [...bare.matchAll(start)].map((match) => {
    const rest = bare.slice(match.index + match[0].length);
    return (rest.split(/ (?:&&|\|\||[<>]|\d>|--(?= )|\|(?! -)| )|[;)`]/)[0] ?? "").trim().split(" ");
  });
}

export function flagsOf(command: CommandReference): string[] {
  return [...command.options.flatMap(({ names }) => names), ...command.commands.flatMap(flagsOf)];
}

/** What is wrong with these words as arguments of a command. `a|b` offers a choice, and `[--flag]` an option. */
export function faultsIn(words: string[], command: CommandReference): string[] {
  const [first = "", ...rest] = words;
  if (command.commands.length > 0 && /^[a-z]/.test(first)) {
    return first.split("|").flatMap((name) => {
      const below = command.commands.find(({ names }) => names.includes(name));
      if (below) return faultsIn(rest, below);
      // A word that names no subcommand goes to the default one.
      const open = command.takesArguments || name === "help";
      return open ? faultsIn(["TEXT", ...rest], command) : [`no command "${command.usage} ${name}"`];
    });
  }
  const known = [...EVERYWHERE, ...flagsOf(command)];
  const flags = words.join(" ").match(/(?<=^|[\s[|])--?[a-zA-Z][\w-]*/g) ?? [];
  return flags.filter((flag) => !known.includes(flag)).map((flag) => `no ${flag} on "${command.usage}"`);
}
