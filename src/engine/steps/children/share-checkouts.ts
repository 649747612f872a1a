import { realpath } from 'node:fs/promises';
import { mayOverlap } from '../../../run/lanes.ts';
import { type SharedTree, secretNames, stillWithheld, type TreeStart } from '../../../run/shared-trees.ts';
import type { OwnedRun } from '../../drive/owned-run.ts';
import { recordEvidence } from '../../evidence/record-evidence.ts';
import type { PushSetting } from '../../mirror/push.ts';
import { packEvidence } from '../../mirror/share-evidence.ts';
import type { StepAttempt } from '../body.ts';
import type { Work } from '../work.ts';
import { lineOf, treesKnownTo } from './inheritance.ts';

const AFTER_STOP_MS = 5000;

/** After a step of a child run, records each checkout under review that the step may have changed. */
export async function shareCheckouts({ work, step, place, agentDirs, sharedTrees }: StepAttempt): Promise<void> {
  const { run } = work;
  const filesystem = run.engine.site?.filesystem;
  if (!filesystem || !run.files || !['run', 'exec', 'action'].includes(step.body.kind) || isInPlainSight(run)) return;
  const known = new Map(
    treesKnownTo(run).flatMap((tree) => (tree.filesystem === filesystem ? [[tree.checkout, tree] as const] : [])),
  );
  const cwd = await realpath(place.cwd).catch(() => place.cwd);
  const dirs = new Set([...known.keys()].filter((checkout) => mayOverlap([checkout], [cwd])));
  if (agentDirs.has(place.cwd)) dirs.add(cwd);
  // A step that works in none of them may still have gone to one of its own run's.
  for (const { checkout } of dirs.size === 0 ? ownTrees(work) : []) dirs.add(checkout);

  for (const dir of dirs) {
    const tree = await shareCheckout(work, run.files.setting, dir, known);
    if (tree) sharedTrees.push({ ...tree, filesystem, run: run.journal.key, at: Date.now() });
  }
}

/** A review above can look at the run's checkouts for itself, and knows every secret that may be in them. */
function isInPlainSight(run: OwnedRun): boolean {
  const line = lineOf(run);
  return (
    line.every(({ journal }) => !journal.state.inheritance) &&
    run.journal.secrets.size === line.at(-1)?.journal.secrets.size
  );
}

function ownTrees({ state }: Work): SharedTree[] {
  return [...(state.sharedTrees?.values() ?? [])].filter(({ run }) => run === state.origin.key);
}

async function shareCheckout(
  work: Work,
  setting: PushSetting,
  dir: string,
  known: ReadonlyMap<string, TreeStart>,
): Promise<Omit<SharedTree, 'filesystem' | 'run' | 'at'> | undefined> {
  const signal = work.signal.aborted ? AbortSignal.timeout(AFTER_STOP_MS) : work.signal;
  const starts = new Map([...known].map(([checkout, { base = '' }]) => [checkout, base]));
  const { evidenceDir } = setting.run.places;
  const recorded = await recordEvidence({ dir: evidenceDir, paths: [], checkouts: [dir], starts, signal });
  const [found] = recorded.trees;
  if (!found) {
    const before = known.get(dir) ?? (recorded.problems && { checkout: dir });
    return before && { ...before, tree: undefined, problems: recorded.problems };
  }
  const last = ownTrees(work).find(({ checkout }) => checkout === found.checkout);
  if (last?.tree === found.tree) return last;

  const names = secretNames(work.run.journal.secrets);
  const { withheld, secrets = [] } = stillWithheld(known.get(found.checkout), names);
  const earlier = last?.tree ? [{ evidence: { files: [], trees: [{ ...last, tree: last.tree }] } }] : [];
  const { trees, problems } = await packEvidence(
    setting,
    { ...recorded, trees: [{ ...found, withheld }] },
    earlier,
    signal,
  );
  const [packed = found] = trees;
  return { ...packed, secrets: packed.withheld && [...new Set([...secrets, ...names])], problems };
}
