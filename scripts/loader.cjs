// Becomes dist/cli.cjs. It loads the bundle's chunks from V8 bytecode that the build made, where Node's own loader
// would resolve and compile each one afresh at every start.
const { readFileSync } = require("node:fs");
const { Script } = require("node:vm");

const chunks = new Map();

function bytecodeFile(folder, name) {
  return `${folder}/bytecode/${process.version}-${process.arch}/${name}`;
}

/** V8 checks the bytecode against its own version and flags, and compiles the source if they differ. */
function compile(file, cachedData) {
  const source = `(function(exports,require,module,__filename,__dirname){${readFileSync(file, "utf8")}\n})`;
  return new Script(source, { filename: file, cachedData });
}

function readBytecode(name) {
  try {
    return readFileSync(bytecodeFile(__dirname, name));
  } catch {
    // The package was built by another version of Node.
    return undefined;
  }
}

// Commander asks for this module at once, though few commands start a program, and it brings net and stream along.
const childProcess = new Proxy(
  {},
  { get: (_, name) => require("node:child_process")[name], ownKeys: () => Object.keys(require("node:child_process")) },
);

function load(request) {
  if (request === "node:child_process") return childProcess;
  if (!request.startsWith("./") || !request.endsWith(".cjs")) return require(request);
  const name = request.slice(2);
  if (!chunks.has(name)) {
    const chunk = { exports: {} };
    const file = `${__dirname}/${name}`;
    chunks.set(name, chunk);
    compile(file, readBytecode(name)).runInThisContext()(chunk.exports, load, chunk, file, __dirname);
  }
  return chunks.get(name).exports;
}
load.resolve = require.resolve;

if (__filename.endsWith("cli.cjs")) load("./main.cjs");
else module.exports = { bytecodeFile, compile };
