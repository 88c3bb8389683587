// Preloaded into the CLI: kills it right after the first file operation whose name and paths match DIE_AFTER.
const fs = require("node:fs");

const pattern = new RegExp(process.env.DIE_AFTER);
for (const name of ["writeFileSync", "renameSync", "linkSync"]) {
  const real = fs[name];
  fs[name] = (...args) => {
    real(...args);
    const paths = args.slice(0, name === "writeFileSync" ? 1 : 2);
    if (pattern.test([name, ...paths].join(" "))) process.kill(process.pid, "SIGKILL");
  };
}
