// Paths are relative to the checkout and always use "/", as git and Markdown links do.

export const CONFIG_FILE = ".team/config.yaml";
export const PLAYBOOKS_FOLDER = ".team/playbooks";
export const HOOKS_FOLDER = ".team/hooks";
export const SCHEDULES_FOLDER = ".team/schedules";
export const DOCS_FOLDER = "docs/team";
export const TASKS_FOLDER = `${DOCS_FOLDER}/tasks`;
export const REPORTS_FOLDER = `${DOCS_FOLDER}/reports`;
export const REVIEWS_FOLDER = `${DOCS_FOLDER}/reviews`;
export const THREADS_FOLDER = `${DOCS_FOLDER}/threads`;
export const BOARD_FILE = `${DOCS_FOLDER}/BOARD.md`;
export const DECISIONS_FILE = `${DOCS_FOLDER}/DECISIONS.md`;

export const LEDGER_PATHS: string[] = [".team", DOCS_FOLDER];

export function isLedgerPath(path: string): boolean {
  return LEDGER_PATHS.some((folder) => path === folder || path.startsWith(`${folder}/`));
}
