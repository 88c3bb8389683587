// Init surveys the repository, plans its changes, and only then makes them.
export { withSpecGate } from "../detect/openspec.ts";
export { commitAdvice } from "./commit-advice.ts";
export { applyInit, planInit } from "./plan.ts";
export { defaultSkillsMode } from "./skills.ts";
export { surveyProject } from "./survey.ts";
