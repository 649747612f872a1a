import { cliFlagsPage } from './cli-flags.ts';
import { settingsPage } from './settings.ts';
import { workflowKeysPage } from './workflow-keys.ts';

/** The pages that are made from the source, by their paths below docs/. */
export const generatedPages: Readonly<Record<string, () => string>> = {
  'reference/cli-flags.md': cliFlagsPage,
  'reference/settings.md': settingsPage,
  'reference/workflow-keys.md': workflowKeysPage,
};
