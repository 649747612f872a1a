import type { RemoteDrift } from '../../run/events.ts';
import type { RunState } from '../../run/state.ts';
import type { OwnedRun } from '../../runtime/context/owned-run.ts';
import type { StepAttempt } from '../../runtime/context/step-attempt.ts';
import { whyOutdated } from '../../runtime/steps/drift.ts';
import { Failure } from '../../values/failure.ts';

// A parent cannot read a checkout on a worker, so a child that follows an approval checks it for drift.

const findings = new WeakMap<OwnedRun, Promise<RemoteDrift | undefined>>();

/** Fails every step of the child if a checkout here is not what was approved. The parent then asks again. */
export async function checkApprovedAbove(attempt: StepAttempt): Promise<void> {
  const { run } = attempt.work;
  if (!attempt.work.state.inheritance?.approved || ['foreach', 'director'].includes(attempt.step.body.kind)) return;
  const finding = findings.get(run) ?? findDrift(attempt);
  findings.set(run, finding);
  attempt.foundDrift = await finding;
  if (attempt.foundDrift) throw new Failure(`the approval before it no longer holds: ${attempt.foundDrift.reason}`);
}

async function findDrift({ work: { run, state, signal } }: StepAttempt): Promise<RemoteDrift | undefined> {
  const { engine } = run;
  const filesystem = engine.cluster?.site.filesystem;
  // An adopted child has already made changes of its own, and a child with its own review is checked by that.
  const isAdopted = (state.attempt?.keepers.length ?? 0) > 1;
  if (isAdopted || [...state.nodes.values()].some(({ rounds }) => rounds.at(-1)?.evidence.trees.length)) return;
  for (const tree of state.inheritance?.approved ?? []) {
    if (tree.filesystem !== filesystem) continue;
    const since = state.createdAt;
    const reason = await whyOutdated(engine, state, tree, { since, isAsExpected: (drift): boolean => !drift, signal });
    if (reason && !(await hasSiblingAhead(run, state))) return { checkout: tree.checkout, filesystem, reason };
  }
  return undefined;
}

/** Of children that run in parallel on one machine only the first checks, since the rest would see its changes. */
async function hasSiblingAhead({ engine }: OwnedRun, { origin, attempt, queuedAt = 0 }: RunState): Promise<boolean> {
  const siblings = await engine.store.listRuns({ parentKey: origin.parent?.key });
  return siblings.some(
    ({ key, placement, startedAt = Number.POSITIVE_INFINITY, endedAt = Number.POSITIVE_INFINITY, status }) =>
      key !== origin.key &&
      placement?.filesystem === engine.cluster?.site.filesystem &&
      startedAt < (attempt?.startedAt ?? 0) &&
      (status === 'running' || (status === 'succeeded' && endedAt > queuedAt)),
  );
}
