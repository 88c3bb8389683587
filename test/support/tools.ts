import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { which } from "../../src/system/exec.ts";

// All that a test may run by name. No agent CLI of this machine is among them.
const TOOLS = `awk basename bash cat chmod cksum cmp cp cut date dd diff dirname env false find flock git git-receive-pack
  git-upload-pack grep gzip head id kill ln ls make mkdir mkfifo mktemp mount mv nohup nsenter npm npx od printf ps pwd readlink rm
  rmdir sed seq setsid sh sleep sort ssh-keygen stat stty tail tar tee test tmux touch tr true uname uniq unshare wc xargs yes
  zsh fish`;

export default function linkTools() {
  const folder = mkdtempSync(join(tmpdir(), "team-tools-"));
  for (const name of TOOLS.split(/\s+/)) {
    const program = which(name);
    if (program) symlinkSync(program, join(folder, name));
  }
  symlinkSync(process.execPath, join(folder, "node"));
  symlinkSync(join(import.meta.dirname, "../../bin/team.mjs"), join(folder, "team"));
  process.env.TEST_TOOLS = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
