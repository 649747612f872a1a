import { chooseFilesystem, mayOverlap, type Trace, tracesForChild, tracesFromChild } from '../../../run/lanes.ts';
import { type Labels, placementOf } from '../../../run/placement.ts';
import type { RunState } from '../../../run/state.ts';
import { Failure } from '../../../values/failure.ts';
import { belongsElsewhere } from '../../drive/take-run.ts';
import type { Engine } from '../../engine.ts';
import type { Journal } from '../../journal/journal.ts';
import { fleet, isWorker } from '../../placement/fleet.ts';
import type { StepAttempt } from '../body.ts';
import { errandOf } from './errand.ts';
import type { ChildCall } from './run-child.ts';

/** Binds a new child to the filesystem that has the files which it is to work on, if any has. */
export async function placeChild({ work, step }: StepAttempt, call: ChildCall, child: Journal): Promise<void> {
  const { run } = work;
  const errand = await errandOf(work.node, call, child.state);
  const traces = [...(await ownTrace(run.engine, work.state, errand.dirs)), ...(work.state.traces?.values() ?? [])];
  const { filesystem, unseen, isTorn } = chooseFilesystem(traces, errand, child.state.selector);
  const { name } = child.state.origin;
  const listed = (names: readonly (string | undefined)[]): string => names.map((each) => `"${each}"`).join(', ');
  if (isTorn) {
    throw new Failure(
      `coding agents have edited the working_dir of "${name}" on several filesystems (${listed([...unseen, filesystem])}), ` +
        'and it can see only one; bring the edits together, say where with `reprise move --from --to`, and retry',
    );
  }
  if (filesystem) child.stage({ type: 'run.bound', filesystem });
  for (const trace of tracesForChild(traces, errand)) child.stage({ type: 'child.bound', trace });

  const here = belongsElsewhere(run.engine, child, { run }) ? undefined : run.engine.site?.filesystem;
  const missed = unseen.filter((each) => each !== here);
  if (missed.length > 0)
    run.log.notice(`step "${step.name}": its child runs apart from a coding agent's edits on ${listed(missed)}`);
}

/** Notes where a child that has come to rest, and those below it, have left files. */
export async function noteTraces({ work }: StepAttempt, call: ChildCall, child: RunState): Promise<void> {
  const filesystem = placementOf(child)?.filesystem;
  if (!filesystem && !child.traces) return;
  const errand = await errandOf(work.node, call, child);
  const edited = agentDirsOf(child);
  const own = filesystem && {
    ...errand,
    filesystem,
    dirs: [...new Set([...errand.dirs, ...edited])],
    hasAgent: edited.length > 0,
    // Its own selector matches there even if no worker is up just now.
    labels: [...(await labelsOn(work.run.engine, filesystem)), ...(child.selector ? [child.selector] : [])],
  };
  const traces = tracesFromChild(work.state, errand, child, own || undefined);
  if (traces.length > 0) await work.driver.record(traces.map((trace) => ({ type: 'child.bound', trace })));
}

/** A worker may share the filesystem on which the parent's own agents have worked. */
async function ownTrace(engine: Engine, parent: RunState, wanted: readonly string[]): Promise<Trace[]> {
  const { filesystem } = parent;
  const dirs = wanted.length > 0 ? agentDirsOf(parent) : [];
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
