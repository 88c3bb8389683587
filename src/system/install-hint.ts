import { which } from "./exec.ts";
import managers from "./package-managers.json" with { type: "json" };

/** The command that installs a system package on this machine. */
export function installCommand(name: string): string {
  const usual = process.platform === "darwin" ? managers.brew : managers["apt-get"];
  const command = Object.entries(managers).find(([program]) => which(program))?.[1] ?? usual;
  return `${process.getuid?.() === 0 ? command.replace(/^sudo /, "") : command} ${name}`;
}
