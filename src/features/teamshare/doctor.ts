import { Refusal } from "#system/problems.ts";
import { count } from "#system/text.ts";
import { identify, type Login } from "./account.ts";
import type { Route } from "./api/connection.ts";
import { documentShape, taskShape } from "./api/shapes.ts";
import { listLinks } from "./links.ts";

export interface Check {
  call: string;
  /** `untried` where there was nothing to try it on, or where trying would change something. */
  result: "ok" | "refused" | "untried";
  detail: string;
}

const WRITES = {
  "PATCH /tasks/:id": "tasks:update",
  "POST /tasks, subtasks": "tasks:create",
  "POST /comments": "comments:create",
  "POST /chat/messages": "chat:write",
};

/** Tries each call that only reads. The inbox is left out, since a read may empty it. */
export async function checkAccess(login: Login): Promise<{ checks: Check[]; usable: boolean }> {
  const { connection } = login.api;
  const checks: Check[] = [];
  const check = async <T>(
    call: string,
    run: (() => Promise<T>) | undefined,
    describe = (_: T): string => "",
  ): Promise<T | undefined> => {
    try {
      const value = await run?.();
      checks.push(
        run
          ? { call, result: "ok", detail: describe(value as T) }
          : { call, result: "untried", detail: "nothing to try it on" },
      );
      return value;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      checks.push({ call, result: "refused", detail: error.message.replace(/^TeamShare: .*? failed: /, "") });
      return undefined;
    }
  };
  const get = (call: string, id: string | undefined, query?: Route["query"]): Promise<unknown> =>
    check(
      `GET ${call}`,
      id ? () => connection.call({ path: call.replace(":id", id).replace(/\?.*/, ""), query }) : undefined,
    );

  await get("/agents/:id", login.agentId);
  const account = await check(
    "the agent's identity",
    () => identify(login),
    ({ name }) => name,
  );
  const assigneeId = account?.userId;
  await get("/tasks", assigneeId, { assigneeId, pageSize: 1 });
  const tool: Route["tool"] = ["list_tasks", { "assigneeId?": assigneeId }];
  const listing = { path: "/tasks", query: { assigneeId }, tool };
  const tasks = await check(
    "finding work",
    account && (async () => (await connection.page(taskShape, listing, 1)).rows),
  );
  const taskId = tasks?.[0]?.id;
  for (const call of ["/tasks/:id", "/tasks/:id/subtasks", "/tasks/:id/checklist-items"]) await get(call, taskId);
  await get("/comments?taskId", taskId, { taskId });
  const projectId = listLinks()[0]?.projectId ?? tasks?.[0]?.projectId;
  for (const call of ["/projects/:id", "/projects/:id/build/queue"]) await get(call, projectId);
  await get("/chat/channels", projectId, { projectId });
  const documents = await check(
    "GET /documents",
    projectId ? () => connection.page(documentShape, { path: "/documents", query: { projectId } }, 1) : undefined,
  );
  const documentId = documents?.rows.find(({ type }) => type === "file")?.id;
  await get("/documents/:id/extract", documentId);
  await get("/comments?documentId", documentId, { documentId });
  await check(
    "MCP tools/list",
    async () => (await connection.mcp()).toolNames(),
    (names) => `${count(names.length, "tool")}: ${names.join(", ")}`,
  );
  const capabilities = account?.profile?.capabilities;
  for (const [call, needed] of Object.entries(WRITES)) {
    const lacks = capabilities && !capabilities.includes(needed);
    checks.push({
      call,
      result: lacks ? "refused" : "untried",
      detail: `the agent ${lacks ? "lacks" : capabilities ? "has" : "needs"} ${needed}`,
    });
  }
  return { checks, usable: tasks !== undefined };
}
