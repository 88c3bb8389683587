import { mkdirSync } from "node:fs";
import { writeAtomic } from "../../src/system/files.ts";
import type { Files, Sandbox } from "./sandbox.ts";

/** Stands in for `gh pr` and `gh api`. It keeps pull requests in ~/forge.json, and logs each call to ~/gh-calls. */
const GH = `#!/usr/bin/env node
const fs = require("node:fs");
const { execFileSync } = require("node:child_process");
const args = process.argv.slice(2);
const file = process.env.HOME + "/forge.json";
const requests = JSON.parse(fs.readFileSync(file, "utf8"));
const flag = (name) => args[args.indexOf(name) + 1];
fs.appendFileSync(process.env.HOME + "/gh-calls", JSON.stringify(args) + "\\n");
if (args[0] === "api") {
  const [, repository, kind, name] = /^repos\\/(\\w+\\/\\w+)\\/(pulls|collaborators)\\/([^/]+)\\/(comments|permission)$/.exec(args[1]);
  const { lines = [], permissions = {} } = requests.findLast(({ url }) => url.includes(flag("--hostname") + "/" + repository));
  if (kind === "pulls") for (const line of lines) console.log(JSON.stringify(line));
  else if (permissions[name]) console.log(JSON.stringify({ permission: permissions[name] }));
  else console.error("gh: " + name + " is not a user (HTTP 404)");
  process.exit(kind === "pulls" || permissions[name] ? 0 : 1);
}
let request = requests.findLast(({ url, headRefName }) => args[2] === url || args[2] === headRefName);
if (args[1] === "create") {
  request = { url: "https://forge.example/acme/app/pull/" + (requests.length + 1), state: "OPEN", mergeCommit: null };
  Object.assign(request, { statusCheckRollup: [], reviews: [], comments: [] });
  requests.push(Object.assign(request, { headRefName: flag("--head"), baseRefName: flag("--base"), title: flag("--title") }));
  console.log(request.url);
}
if (!request) {
  console.error('no pull requests found for branch "' + args[2] + '"');
  process.exit(1);
}
if (request.state === "OPEN") request.headRefOid = String(execFileSync("git", ["ls-remote", "origin", request.headRefName])).split("\\t")[0];
if (args[1] === "view") console.log(JSON.stringify(Object.fromEntries(flag("--json").split(",").map((key) => [key, request[key]]))));
else request.body = fs.readFileSync(0, "utf8");
if (args[1] !== "view") fs.writeFileSync(file, JSON.stringify(requests));
`;

/** A bare remote named origin, a second clone that stands for everyone else, and a stand-in `gh`. */
export class Forge {
  readonly remote: string;
  readonly clone: string;
  readonly #box: Sandbox;

  constructor(box: Sandbox) {
    this.#box = box;
    this.remote = box.path("../remote.git");
    this.clone = box.path("../elsewhere");
    mkdirSync(this.clone);
    box.git("clone", "-q", "--bare", ".", this.remote);
    box.git("remote", "add", "origin", this.remote);
    box.git("clone", "-q", this.remote, this.clone);
    box.write({ [`${box.bin}/gh`]: GH, [`${box.home}/forge.json`]: "[]" });
  }

  git(...args: string[]) {
    return this.#box.git("-C", this.clone, ...args);
  }

  tip() {
    return this.#box.git("-C", this.remote, "rev-parse", "main");
  }

  /** Someone else pushes these files to main, after squashing a branch in if one is named. */
  push(files: Files, branch?: string) {
    this.git("pull", "-q", "--ff-only");
    if (branch) this.git("merge", "--squash", `origin/${branch}`);
    this.#box.write(files, this.clone);
    this.git("add", "-A");
    this.git("commit", "-qm", "From elsewhere");
    this.git("push", "-q");
    return this.tip();
  }

  requests() {
    return JSON.parse(this.#box.read(`${this.#box.home}/forge.json`));
  }

  /** Changes fields of the newest pull request. */
  update(fields: object) {
    const requests = this.requests();
    Object.assign(requests.at(-1), fields);
    // A pulse may be reading it.
    writeAtomic(`${this.#box.home}/forge.json`, JSON.stringify(requests), { durable: false });
  }

  /** Squashes the newest pull request into main. */
  merge() {
    const oid = this.push({}, this.requests().at(-1).headRefName);
    this.update({ state: "MERGED", mergeCommit: { oid } });
    return oid;
  }

  calls(): string[][] {
    return this.#box
      .read(`${this.#box.home}/gh-calls`)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
  }
}
