import { which } from "#system/exec.ts";
import type { Folder, Toolchain } from "./toolchain.ts";

const PACKAGE = "@fission-ai/openspec";
const VALIDATE = "validate --all --strict --no-interactive";

/** A way to start OpenSpec that works in a fresh checkout: the project's own copy, the machine's, or one that npx fetches. */
function program(folder: Folder): string {
  if (folder.read("package.json").includes(`"${PACKAGE}"`)) {
    return folder.has("yarn.lock") ? "yarn run openspec" : "node_modules/.bin/openspec";
  }
  const installed = which("openspec");
  // `npx team` and `npm run` put folders on PATH that will not be there later.
  return installed && !installed.includes("/node_modules/.bin/") ? "openspec" : `npx --yes -p ${PACKAGE}@1 openspec`;
}

export function detectOpenSpec(folder: Folder): Toolchain | undefined {
  const marker = folder.files.find((file) => /^openspec\/(config\.ya?ml$|specs\/|changes\/)/.test(file));
  if (!marker) return undefined;
  return { name: "openspec", gates: [`OPENSPEC_TELEMETRY=0 ${program(folder)} ${VALIDATE}`], manifests: [marker] };
}

/** Gates that the user named for a new config, with OpenSpec's validation where that was found and they lack it. */
export function withSpecGate(gates: string[], detected: { gates: string[] }): string[] {
  if (gates.some((gate) => gate.includes("openspec"))) return gates;
  return [...gates, ...detected.gates.filter((gate) => gate.endsWith(VALIDATE))];
}
