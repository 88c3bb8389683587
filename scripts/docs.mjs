// Prints docs/commands.md: the built CLI's own reference, as the project's formatter wants it.
import { execFileSync } from "node:child_process";
import { join } from "node:path";

const options = { cwd: join(import.meta.dirname, ".."), encoding: "utf8" };
const input = execFileSync(process.execPath, ["bin/team.mjs", "commands"], options);
const format = ["format", "--stdin-file-path=docs/commands.md"];
process.stdout.write(execFileSync("node_modules/.bin/biome", format, { ...options, input }));
