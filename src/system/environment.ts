/** A git hook sets these for its children, and they would point git at the wrong repository. */
const GIT_LOCATION = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|OBJECT_DIRECTORY|NAMESPACE|CONFIG)$/;

/** Who this process is within a team. A child gets its own identity, or none. */
const IDENTITY = /^(TEAM_(?!HOME$|DEBUG$)\w+|TEAMSHARE_\w*KEY|TMUX|TMUX_PANE)$/;

function without(pattern: RegExp, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !pattern.test(name)));
}

/** The user's environment as any program that we start should see it. */
export function childEnvironment(extra: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  return { ...without(IDENTITY, without(GIT_LOCATION, process.env)), ...extra };
}
