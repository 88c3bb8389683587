#!/usr/bin/env node
// The bundle is CommonJS because Node loads its chunks several milliseconds faster than ES modules.
process.getBuiltinModule("node:module").createRequire(import.meta.url)("../dist/cli.cjs");
