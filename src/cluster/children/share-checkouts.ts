import { realpath } from 'node:fs/promises';
import { timeoutSignal } from '../../process/clock.ts';
import { mayOverlap } from '../../run/file-locations.ts';
import { type SharedTree, type TreeStart, treeStartOf } from '../../run/shared-trees.ts';
import type { OwnedRun } from '../../runtime/context/owned-run.ts';
import { withParentRuns } from '../../runtime/context/owned-run.ts';
import type { StepAttempt } from '../../runtime/context/step-attempt.ts';
import type { Work } from '../../runtime/context/work.ts';
import { evidenceSecrets } from '../../runtime/steps/evidence-secrets.ts';
import { isInWorkspace } from '../../runtime/steps/workspace/owner.ts';
import { recordEvidence } from '../../workspace/evidence/record-evidence.ts';
import { secretDigests, stillWithheld } from '../../workspace/storage/known-secrets.ts';
import { knownStarts } from '../files/gather-evidence.ts';
import { OwnedFiles } from '../files/owned-files.ts';
import { packEvidence } from '../files/pack-evidence.ts';
import type { PushOptions } from '../files/push.ts';
import { treesKnownTo } from './inheritance.ts';

const AFTER_STOP_MS = 5000;

/** After a step of a child run, records each checkout under review that the step may have changed. */
export async function shareCheckouts(attempt: StepAttempt): Promise<void> {
  const { work, step, context, agentDirs, sharedTrees, foundDrift } = attempt;
  const { run } = work;
  const { files } = run;
  const filesystem = run.engine.cluster?.site.filesystem;
  const drifted = foundDrift?.filesystem === filesystem ? foundDrift?.checkout : undefined;
  const mayHaveChanged = drifted !== undefined || ['run', 'exec', 'action'].includes(step.body.kind);
  if (!filesystem || !(files instanceof OwnedFiles) || !work.state.origin.parent) return;
  if (!mayHaveChanged || isVisibleToReviews(run) || isInWorkspace(run, context.cwd)) return;
  const known = new Map(
    treesKnownTo(run).flatMap((tree) => (tree.filesystem === filesystem ? [[tree.checkout, tree] as const] : [])),
  );
  const cwd = await realpath(context.cwd).catch(() => context.cwd);
  const dirs = new Set([...known.keys()].filter((checkout) => mayOverlap([checkout], [cwd])));
  if (agentDirs.has(context.cwd)) dirs.add(cwd);
  if (drifted) dirs.add(drifted);
  // A step that works outside all known checkouts may still have changed one that its run recorded earlier.
  for (const { checkout } of dirs.size === 0 ? ownTrees(work) : []) dirs.add(checkout);

  for (const dir of dirs) {
    for (const tree of await shareCheckoutsAt(work, files.options, dir, known))
      sharedTrees.push({ ...tree, filesystem, run: run.journal.key, at: run.engine.clock.now() });
  }
}

/** Whether an ancestor's review can read the run's checkouts directly, and knows every secret they may hold. */
function isVisibleToReviews(run: OwnedRun): boolean {
  const line = withParentRuns(run);
  return (
    line.every(({ journal }) => !journal.state.inheritance) &&
    run.journal.secrets.size === line.at(-1)?.journal.secrets.size
  );
}

function ownTrees({ state }: Work): SharedTree[] {
  return [...(state.sharedTrees?.values() ?? [])].filter(({ run }) => run === state.origin.key);
}

type Recorded = Omit<SharedTree, 'filesystem' | 'run' | 'at'>;

async function shareCheckoutsAt(
  work: Work,
  options: PushOptions,
  directory: string,
  known: ReadonlyMap<string, TreeStart>,
): Promise<Recorded[]> {
  const { run } = work;
  const signal = work.signal.aborted ? timeoutSignal(run.engine.clock, AFTER_STOP_MS) : work.signal;
  const request = { dir: options.run.places.evidenceDir, secrets: evidenceSecrets(run), signal };
  const near = [...known.values()].filter(({ checkout }) => mayOverlap([checkout], [directory]));
  const starts = await work.driver.withStoreRetry(() => knownStarts(run.engine, run.journal.key, request, near));
  const recorded = await recordEvidence({
    ...request,
    paths: [],
    checkouts: [directory],
    starts,
    dataDir: run.engine.host.settings.paths.data,
  });
  const shared: Recorded[] = [];
  for (const found of recorded.trees) {
    const last = ownTrees(work).find(({ checkout }) => checkout === found.checkout);
    const before = known.get(found.checkout);
    if (last?.tree === found.tree && last.head === found.head && last.branch === found.branch) {
      shared.push(last);
      continue;
    }
    const { secrets = [] } = stillWithheld(before, request.secrets);
    const { trees, problems } = await packEvidence(
      options,
      { ...recorded, trees: [found] },
      before ? [before] : [],
      signal,
    );
    const [packed = found] = trees;
    shared.push({
      ...packed,
      secrets: packed.withheld && [...new Set([...secrets, ...secretDigests(request.secrets, found.checkout)])],
      problems,
    });
  }
  // The directory itself is no checkout, or could not be read. The review above has to say so.
  const problems = recorded.unrecorded
    ? [`${directory} is not a git checkout`]
    : shared.length > 0
      ? undefined
      : recorded.problems;
  const unread = shared.length > 0 ? undefined : known.get(directory);
  if (problems || unread) shared.push({ ...(unread && treeStartOf(unread)), checkout: directory, problems });
  return shared;
}
