import type { ActionResult } from '../action.ts';
import { defineAction } from '../define-action.ts';
import { nonEmpty, required } from '../inputs.ts';

export const forgeIssues = defineAction({
  name: 'forge.issues',
  description: 'Lists the open issues that have a label, on GitHub, Gitea or Forgejo.',
  inputs: {
    label: required(nonEmpty('The label.')),
    remote: nonEmpty(
      "A repository's URL, or a remote of the one that holds the step's directory. The default is origin.",
    ),
  },
  unresolved: 'fail',
  replayable: true,
  outputNames: () => ['issues'],
  async run({ label, remote }, attempt): Promise<ActionResult> {
    const { cwd, hostVariables: variables, signal } = attempt;
    const forge = await (await import('../../forge/open-forge.ts')).openForge({ cwd, remote, variables, signal });
    const issues = (await forge.issues(label)).map(({ number, title, url, body }) => {
      attempt.stdout(`#${number} ${title}\n`);
      return { number, title, url, task: `${title}\n\n${body}`.trim() };
    });
    return { outputs: { issues } };
  },
});
