import { connectModel, type Model } from "#core/harness/model/client.ts";
import { modelSettings } from "#core/harness/model/settings.ts";
import { projectRedactor } from "#core/project/local-files.ts";
import type { Project } from "#core/project/project.ts";
import type { Account } from "../account.ts";
import { type ChoiceOptions, wishOf } from "./choice.ts";

/** The model that replies and plans. It works in no seat, and gets no shell and no files. */
export function assistantModel(project: Project, account: Account, options: ChoiceOptions): Model {
  const { model, env } = wishOf(account, options);
  return connectModel(modelSettings({ ...process.env, ...env }, model), projectRedactor(project));
}
