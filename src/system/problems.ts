export interface Problem {
  code: string;
  message: string;
  /** What to do about it. Ends with the command, where there is one. */
  fix: string;
  file?: string;
  line?: number;
}

/** An expected failure: shown without a stack trace. */
export class Refusal extends Error {
  readonly problems: Problem[];

  constructor(problems: Problem[]) {
    super(problems.map((problem) => problem.message).join("\n"));
    this.problems = problems;
  }
}

/** The code of a problem with how a command was called, as opposed to what it found. */
export const USAGE = "usage";

export function refuse(code: string, message: string, fix: string): never {
  throw new Refusal([{ code, message, fix }]);
}

/** Refuses with every blocker at once, if there is any. */
export function refuseAny(problems: Problem[]): void {
  if (problems.length > 0) throw new Refusal(problems);
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** A problem in running text, for a message or a log. */
export function problemText({ message, fix }: Problem): string {
  return `${message} ${fix}`;
}

/** As `errorMessage`, with a refusal's fixes. */
export function errorText(error: unknown, separator = "\n"): string {
  return error instanceof Refusal ? error.problems.map(problemText).join(separator) : errorMessage(error);
}

export function isWriteDenied(error: unknown): boolean {
  return ["EACCES", "EPERM", "EROFS"].includes(errorCode(error) ?? "");
}

export function diskFull(message: string): Problem {
  const fix = "Free some space where the repository and team's state folder are, then run the same command again.";
  return { code: "disk-full", message, fix };
}

export function isDiskFull(error: unknown): boolean {
  if (error instanceof Refusal) return error.problems.some(({ code }) => code === "disk-full");
  return ["ENOSPC", "EDQUOT", "EFBIG"].includes(errorCode(error) ?? "");
}

/** Describes any thrown value in the one shape that every front end shows. */
export function problemsOf(error: unknown): Problem[] {
  if (error instanceof Refusal) return error.problems;
  const message = errorMessage(error);
  if (isDiskFull(error)) return [diskFull(message)];
  if (isWriteDenied(error)) {
    return [{ code: "no-access", message, fix: "Give your user access to that path, then run the command again." }];
  }
  if (error instanceof Error && "syscall" in error) {
    return [{ code: "system", message, fix: "Check the path or program named above, then run: team doctor" }];
  }
  return [
    { code: "internal", message, fix: "This is a bug in team. Run again with TEAM_DEBUG=1 and report the trace." },
  ];
}

/** Says in which file a reader's problems are. `linesBefore` counts the lines above the part that it was given. */
export function inFile<T>(file: string, read: () => T, linesBefore = 0): T {
  try {
    return read();
  } catch (error) {
    throw new Refusal(
      problemsOf(error).map((problem) => ({ ...problem, file, line: (problem.line ?? 1) + linesBefore })),
    );
  }
}
