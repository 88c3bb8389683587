import { ifPermitted, listFolder, readRecord, remove, writeJson } from "#system/files.ts";
import { endTree, type ProcessTree } from "#system/process-tree.ts";
import { isAlive } from "#system/processes.ts";
import { type Project, statePath } from "./project.ts";

type Home = Pick<Project, "stateDir">;

/** Makes a tree one of those that `team down` ends, until the function returned is called. The mark names its file. */
export function registerProcess(project: Home, tree: ProcessTree): () => void {
  const file = statePath(project, "processes", `${tree.mark}.json`);
  writeJson(file, tree);
  return () => remove(file);
}

/** Ends every registered tree, and says how many were still running. */
export async function endRegisteredProcesses(project: Home): Promise<number> {
  const ended = listFolder(statePath(project, "processes")).map(async (name) => {
    const file = statePath(project, "processes", name);
    const tree = readRecord<ProcessTree>(file, "mark");
    const running = isAlive(tree?.root);
    if (tree) await endTree(tree);
    ifPermitted(() => remove(file));
    return running;
  });
  return (await Promise.all(ended)).filter(Boolean).length;
}
