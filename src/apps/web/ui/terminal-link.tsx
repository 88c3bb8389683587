import { SquareTerminal } from "lucide-preact";
import type { JSX } from "preact";
import { Link } from "wouter-preact";
import { pagePath, useProject } from "../data/project.ts";

export function TerminalLink({ seat }: { seat: string }): JSX.Element {
  return (
    <Link
      class="button icon"
      aria-label={`Terminal of ${seat}`}
      title="Terminal"
      href={pagePath(useProject(), "terminal", seat)}
    >
      <SquareTerminal />
    </Link>
  );
}
