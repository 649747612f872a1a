import { type Errand, mayOverlap, type Trace, tracesFromChild } from '../../../run/lanes.ts';
import { type Labels, placementOf } from '../../../run/placement.ts';
import { pushBackOf } from '../../../run/push-back-context.ts';
import type { RunState } from '../../../run/state.ts';
import type { Engine } from '../../engine.ts';
import { Journal } from '../../journal/journal.ts';
import { fleet, isWorker } from '../../placement/fleet.ts';
import type { StepAttempt } from '../body.ts';
import type { Work } from '../work.ts';
import { errandOf } from './errand.ts';
import type { ChildCall } from './run-child.ts';

/** Notes where a child that has come to rest, and those below it, have left files. */
export async function noteTraces({ work }: StepAttempt, call: ChildCall, child: RunState): Promise<void> {
  if (placementOf(child)?.filesystem || child.traces) await note(work, await errandOf(work.node, call, child), child);
}

/** Where the run and those that it has called have left files, as far as work in these directories needs to know. */
export async function tracesFor(work: Work, wanted: Pick<Errand, 'dirs' | 'item'>): Promise<Trace[]> {
  if (isAfterPushBack(work)) await noteQueuedRuns(work, wanted);
  return [...(await ownTrace(work, wanted.dirs)), ...(work.state.traces?.values() ?? [])];
}

export function isAfterPushBack({ state, node, run }: Work): boolean {
  return pushBackOf(state, node, run.caller) !== undefined;
}

/** A directory here, and how a workflow for any machine writes it. */
export function spellingsOf({ host }: Engine, dir: string): string[] {
  const home = host.variables.get('HOME');
  return home && `${dir}/`.startsWith(`${home}/`) ? [dir, `$HOME${dir.slice(home.length)}`] : [dir];
}

async function noteQueuedRuns(work: Work, { dirs, item }: Pick<Errand, 'dirs' | 'item'>): Promise<void> {
  const { store } = work.run.engine;
  for (const { name, id, ...errand } of [...(work.state.queuedRuns?.values() ?? [])]) {
    if ((item && errand.item && item !== errand.item) || !mayOverlap(errand.dirs, dirs)) continue;
    const row = await store.findRun(name, id);
    if (row) await note(work, errand, (await Journal.open(store, row)).state);
  }
}

async function note(work: Work, errand: Errand, child: RunState): Promise<void> {
  const filesystem = placementOf(child)?.filesystem;
  const edited = agentDirsOf(child);
  const own = filesystem && {
    ...errand,
    filesystem,
    dirs: [...new Set([...errand.dirs, ...edited])],
    // A queued run's agent may still be at work, and has then reported no directory.
    hasAgent: edited.length > 0 || (child.status === 'running' && errand.hasAgent === true),
    // Its own selector matches there even if no worker is up just now.
    labels: [...(await labelsOn(work.run.engine, filesystem)), ...(child.selector ? [child.selector] : [])],
  };
  const traces = tracesFromChild(work.state, errand, child, own || undefined);
  if (traces.length > 0) await work.driver.record(traces.map((trace) => ({ type: 'child.bound', trace })));
}

/** A worker may share the filesystem on which the parent's own agents have worked. */
async function ownTrace({ state, run: { engine } }: Work, wanted: readonly string[]): Promise<Trace[]> {
  const { filesystem } = state;
  const dirs = wanted.length > 0 ? agentDirsOf(state).flatMap((dir) => spellingsOf(engine, dir)) : [];
  if (!filesystem || !mayOverlap(dirs, wanted)) return [];
  return [{ lane: '.', filesystem, dirs, hasAgent: true, labels: await labelsOn(engine, filesystem) }];
}

function agentDirsOf({ steps }: RunState): string[] {
  return [...steps.nodes.values()].flatMap(({ agentDirs }) => [...(agentDirs ?? [])]);
}

async function labelsOn(engine: Engine, filesystem: string): Promise<Labels[]> {
  return (await fleet(engine))
    .filter(isWorker)
    .filter((worker) => worker.filesystem === filesystem)
    .map(({ labels }) => labels);
}
