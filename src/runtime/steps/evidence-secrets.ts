import type { Variables } from '../../values/scope.ts';
import { type OwnedRun, withParentRuns } from '../context/owned-run.ts';

// A child can write a secret of its own into a checkout that a run above it reviews.

const ofChildren = new WeakMap<OwnedRun['journal'], Map<string, string>>();

export function noteChildSecrets(parent: OwnedRun, secrets: Variables): void {
  for (const run of secrets.size > 0 ? withParentRuns(parent) : []) {
    const names = ofChildren.get(run.journal) ?? new Map<string, string>();
    for (const [name, value] of secrets) names.set(value, name);
    ofChildren.set(run.journal, names);
  }
}

/** What a run's evidence must not hold: its own secrets, and those of the children that this process ran for it. */
export function evidenceSecrets(run: OwnedRun): Variables {
  const more = [...(ofChildren.get(run.journal) ?? [])].map(([value, name], at) => [`${at}/${name}`, value] as const);
  return new Map([...run.journal.secrets, ...more]);
}
