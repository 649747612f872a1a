import { resolve } from 'node:path';
import { type ChildSpec, type FileLocation, locationsFromChild, mayOverlap } from '../../run/file-locations.ts';
import { type Loop, type StepNode, withEnclosing } from '../../run/node.ts';
import { type Labels, placementOf } from '../../run/placement.ts';
import { pushBackOf } from '../../run/push-back.ts';
import type { RunState } from '../../run/state.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import type { ChildCall, StepAttempt } from '../../runtime/context/step-attempt.ts';
import type { Work } from '../../runtime/context/work.ts';
import { resolveEnv } from '../../runtime/environment/resolve-env.ts';
import { baseDirOf, declaredScope } from '../../runtime/environment/run-scope.ts';
import { derivedId } from '../../runtime/host/ids.ts';
import { Journal } from '../../runtime/journal/journal.ts';
import { textOf } from '../../values/json.ts';
import { resolveText } from '../../values/resolve.ts';
import { allSteps } from '../../workflow/all-steps.ts';
import { isCodingAgent } from '../../workflow/step.ts';
import { fleet, isWorker } from '../placement/fleet.ts';

/** Notes where a child that has come to rest, and those below it, have left files. */
export async function recordLocations({ work }: StepAttempt, call: ChildCall, child: RunState): Promise<void> {
  if (placementOf(child)?.filesystem || child.fileLocations)
    await note(work, await childSpecOf(work.node, call, child), child);
}

/** Where the run and its descendants have left files, brought up to date for work in these directories. */
export async function locationsFor(work: Work, wanted: Pick<ChildSpec, 'dirs' | 'item'>): Promise<FileLocation[]> {
  if (isAfterPushBack(work)) await noteQueuedRuns(work, wanted);
  return [...(await ownLocation(work, wanted.dirs)), ...(work.state.fileLocations?.values() ?? [])];
}

export function isAfterPushBack({ state, node, run }: Work): boolean {
  return pushBackOf(state, node, run.caller) !== undefined;
}

/** The directory's absolute path, and its `$HOME/...` form if it has one. */
export function spellingsOf({ host }: Engine, dir: string): string[] {
  const home = host.variables.get('HOME');
  return home && `${dir}/`.startsWith(`${home}/`) ? [dir, `$HOME${dir.slice(home.length)}`] : [dir];
}

async function noteQueuedRuns(work: Work, { dirs, item }: Pick<ChildSpec, 'dirs' | 'item'>): Promise<void> {
  const { store } = work.run.engine;
  for (const { name, id, ...spec } of [...(work.state.queuedRuns?.values() ?? [])]) {
    if ((item && spec.item && item !== spec.item) || !mayOverlap(spec.dirs, dirs)) continue;
    const row = await store.findRun(name, id);
    if (row) await note(work, spec, (await Journal.open(work.run.engine, row)).state);
  }
}

async function note(work: Work, spec: ChildSpec, child: RunState): Promise<void> {
  const filesystem = placementOf(child)?.filesystem;
  const edited = agentDirsOf(child);
  const own = filesystem && {
    ...spec,
    filesystem,
    dirs: [...new Set([...spec.dirs, ...edited])],
    // A queued run's agent may still be at work, and has then reported no directory.
    hasAgent: edited.length > 0 || (child.status === 'running' && spec.hasAgent === true),
    // Its own selector matches there even if no worker is up just now.
    labels: [...(await labelsOn(work.run.engine, filesystem)), ...(child.selector ? [child.selector] : [])],
  };
  const locations = locationsFromChild(work.state, spec, child, own || undefined);
  if (locations.length > 0)
    await work.driver.record(locations.map((location) => ({ type: 'child.bound', trace: location })));
}

/** A worker may share the filesystem on which the parent's own agents have worked. */
async function ownLocation({ state, run: { engine } }: Work, wanted: readonly string[]): Promise<FileLocation[]> {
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

export async function childSpecOf(node: StepNode, call: ChildCall, child: RunState): Promise<ChildSpec> {
  const path = withEnclosing(node).map(({ id, step, graph: { item } }) =>
    item ? [step.name, itemNames(item.loop)[item.index]] : [id],
  );
  const item = call.item === undefined ? path[0]?.[1] : derivedId(call.item, 0);
  return {
    lane: derivedId(path, call.workflow, call.item, child.origin.selector),
    item,
    dirs: await directoriesOf(child),
    hasAgent: allSteps(child.workflow).some(isCodingAgent),
  };
}

const names = new WeakMap<Loop['entries'], string[]>();

/** A stable name for each item: by key or else by value, since a push-back may change the positions. */
function itemNames({ owner: { step }, entries }: Loop): string[] {
  const known = names.get(entries);
  if (known) return known;
  const hasKeys = step.body.kind === 'foreach' && step.body.key !== undefined;
  const seen = new Map<string, number>();
  const made = entries.map(({ key, value }) => {
    const text = hasKeys ? key : textOf(value);
    const repeats = seen.get(text) ?? 0;
    seen.set(text, repeats + 1);
    return derivedId(text, repeats);
  });
  names.set(entries, made);
  return made;
}

/** The run's `working_dir`s, resolved as far as is possible here. `$` (anywhere) is added if it calls children. */
export async function directoriesOf(run: RunState): Promise<string[]> {
  const { workflow, origin } = run;
  const variables = new Map([...origin.params.values, ...Object.entries(origin.variables ?? {})]);
  const scope = { ...declaredScope(workflow, origin.params), variables };
  const resolved = (text: string): Promise<string> => resolveText(text, scope).catch(() => text);
  await resolveEnv(workflow.env, variables, resolved);
  const pathOf = async (written: string, base?: string): Promise<string | undefined> => {
    const path = (await resolved(written)).replace(/^~/, '$HOME');
    if (path.startsWith('$')) return path;
    if (path.startsWith('/')) return resolve(path);
    return base?.startsWith('/') ? resolve(base, path) : base;
  };

  const steps = allSteps(workflow);
  const root = workflow.workingDir ? await pathOf(workflow.workingDir, baseDirOf(origin)) : undefined;
  const dirs = await Promise.all(steps.map(({ workingDir }) => (workingDir ? pathOf(workingDir, root) : root)));
  const callsOthers = steps.some(({ body }) => body.kind === 'child' && body.mode === 'run');
  return [...new Set([...dirs, callsOthers ? '$' : undefined])].filter((dir) => dir !== undefined);
}
