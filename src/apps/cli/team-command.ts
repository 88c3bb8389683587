import { Command, type ParseOptionsResult } from "commander";

/** No option's name holds a space, so `- fix this` and `--force is risky` are text. */
function looksLikeOption(word: string): boolean {
  return /^-[^\s=]+(=|$)/.test(word);
}

/** A command that takes text which starts with a dash. */
export class TeamCommand extends Command {
  override createCommand(name?: string): Command {
    return new TeamCommand(name);
  }

  override parseOptions(words: string[]): ParseOptionsResult {
    const { operands, unknown } = super.parseOptions(words);
    const end = unknown.includes("--") ? unknown.indexOf("--") : unknown.length;
    if (this.commands.length > 0 || unknown.slice(0, end).some(looksLikeOption)) return { operands, unknown };
    return { operands: [...operands, ...unknown.toSpliced(end, 1)], unknown: [] };
  }
}
