import { type Assignment, type Command, parse, type Statement, type Word, type WordPart } from "unbash";
import { refuseAny } from "#system/problems.ts";
import { lineAt } from "#system/yaml-read.ts";

export interface Variable {
  /** Missing where only running the script would tell. A variable of the environment stays as `${NAME}`. */
  value?: string;
  line: number;
}

export interface ShellSettings {
  variables: Map<string, Variable>;
  /** The lines of statements that do more than set variables. */
  code: number[];
}

type Variables = ShellSettings["variables"];

const DECLARING = ["export", "readonly", "declare", "typeset"];

function joined(pieces: (string | undefined)[]): string | undefined {
  return pieces.includes(undefined) ? undefined : pieces.join("");
}

function variable(name: string, known: Variables): string | undefined {
  if (known.has(name)) return known.get(name)?.value;
  return /^(?!TEAM_|BASH|PWD$)[a-z_]\w*$/i.test(name) ? `\${${name}}` : undefined;
}

function partValue(part: WordPart, known: Variables): string | undefined {
  switch (part.type) {
    case "Literal":
    case "Glob":
    case "SingleQuoted":
    case "AnsiCQuoted":
      return part.value;
    case "DoubleQuoted":
      return joined(part.parts.map((inner) => partValue(inner, known)));
    case "SimpleExpansion":
      return variable(part.text.slice(1), known);
    case "ParameterExpansion": {
      const { parameter, prefix, index, operation } = part;
      if (prefix || index) return undefined;
      if (!operation) return variable(parameter, known);
      if (operation.type !== "Default" || !/[-=]$/.test(operation.operator)) return undefined;
      const earlier = known.get(parameter);
      const isSet = earlier && (earlier.value !== "" || !operation.operator.startsWith(":"));
      return isSet ? earlier.value : wordValue(operation.operand, known);
    }
    default:
      return undefined;
  }
}

function wordValue(word: Word, known: Variables): string | undefined {
  return word.parts ? joined(word.parts.map((part) => partValue(part, known))) : word.value;
}

function assignedValue({ name, value, append, index }: Assignment, known: Variables): string | undefined {
  if (index || value.type !== "Word") return undefined;
  return joined([append && known.has(name) ? known.get(name)?.value : "", wordValue(value, known)]);
}

/** The assignment in `: "${NAME:=value}"`. */
function defaulted({ args }: Command): Extract<WordPart, { type: "ParameterExpansion" }> | undefined {
  const [word] = args;
  const parts = word?.type === "Word" && args.length === 1 ? (word.parts ?? []) : [];
  const [part] = parts.flatMap((outer): readonly WordPart[] => (outer.type === "DoubleQuoted" ? outer.parts : [outer]));
  const assigns = part?.type === "ParameterExpansion" && /^\$\{\w+:?=/.test(part.text);
  return assigns ? part : undefined;
}

/** Takes in a statement that only sets variables, and says whether it was one. */
function absorb({ command, background }: Statement, known: Variables, line: number): boolean {
  if (command.type !== "Command" || background || command.redirects.length > 0) return false;
  const program = command.name?.value;
  const fallback = program === ":" && defaulted(command);
  if (fallback) known.set(fallback.parameter, { value: partValue(fallback, known), line });
  else if (program === "unset") for (const { text } of command.args) known.delete(text);
  else if (program && !DECLARING.includes(program)) return false;
  for (const item of program ? command.args : command.prefix) {
    if (item.type === "Assignment") known.set(item.name, { value: assignedValue(item, known), line });
  }
  return true;
}

/** What a bash script sets, as far as reading it can tell. Nothing in it is run. */
export function readShellSettings(script: string, file: string): ShellSettings {
  const { commands, errors = [] } = parse(script);
  refuseAny(
    errors.slice(0, 1).map(({ message, pos }) => ({
      code: "invalid-config",
      message: `This is not valid bash: ${message}.`,
      fix: "Correct it, then run: team import",
      file,
      line: lineAt(script, pos),
    })),
  );
  const settings: ShellSettings = { variables: new Map(), code: [] };
  let [line, at] = [1, 0];
  for (const statement of commands) {
    line += lineAt(script.slice(at, statement.pos), statement.pos) - 1;
    at = statement.pos;
    if (absorb(statement, settings.variables, line)) continue;
    settings.code.push(line);
  }
  return settings;
}
