import type { Field } from '../source/field.ts';
import type { LoadedStep } from '../steps/load-context.ts';
import type { WorkspaceSpec } from '../workflow.ts';

export function loadWorkspace(field: Field | undefined): WorkspaceSpec | undefined {
  if (!field || field.value === false) return undefined;
  for (const entry of field.at('copy').items()) {
    if (/^[/~]|(^|\/)\.\.(\/|$)/.test(entry.text)) entry.error('workspace.copy takes paths inside the repository');
  }
  return {
    repo: field.trimmed('repo'),
    base: field.trimmed('base'),
    branch: field.trimmed('branch'),
    copy: field.at('copy').texts(),
    setup: field.trimmed('setup'),
  };
}

/** Only a top-level step can follow an approval, and send work back. */
export function checkLandings(
  steps: readonly LoadedStep[],
  handlers: readonly LoadedStep[],
  hasWorkspace: boolean,
): void {
  const lands = ({ step: { body } }: LoadedStep): boolean => body.kind === 'action' && body.action === 'git.land';
  const withBody = (loaded: LoadedStep): LoadedStep[] => [loaded, ...loaded.inner.flatMap(withBody)];
  for (const loaded of [...steps, ...handlers].flatMap(withBody).filter(lands)) {
    if (!hasWorkspace) loaded.field.error("git.land lands a workspace's change: add `workspace: true` at the root");
    else if (!steps.includes(loaded)) loaded.field.error('git.land cannot be used in a handler or a foreach');
  }
}
