import { fleet, type Member } from '../../cluster/placement/fleet.ts';
import type { Actor } from '../../run/events.ts';
import { formatLabels, hasLabels, placementOf } from '../../run/placement.ts';
import type { RunState } from '../../run/state.ts';
import { isFinished } from '../../run/status.ts';
import type { Engine } from '../../runtime/context/engine.ts';
import { openLineage, retryOnConflict } from '../../runtime/journal/find-run.ts';
import { Journal } from '../../runtime/journal/journal.ts';
import { commitAndLog } from '../../runtime/journal/run-log.ts';
import type { RunRow } from '../../store/store.ts';
import { Refusal } from '../../values/failure.ts';
import { runLabel } from '../../workflow/full-name.ts';
import { ensureCarriedOn } from './resume.ts';

export interface MoveRequest {
  /** A filesystem. By default, those on which nothing is up, or else the run's own. */
  readonly from?: string;
  /** A worker's id or a filesystem. Without it, the run goes to whoever may take it. */
  readonly to?: string;
  readonly actor?: Actor;
}

/** Lets a run and its children go on without the files that they have left somewhere. Returns the filesystems left. */
export async function moveRun(engine: Engine, { rootKey }: RunRow, request: MoveRequest): Promise<string[]> {
  const members = await fleet(engine);
  const destination = request.to === undefined ? undefined : findDestination(engine, members, request.to);
  const left = await retryOnConflict(async () => {
    const family = await openFamily(engine, rootKey);
    const { name, id } = family[0].state.origin;
    const used = [...new Set(family.flatMap(filesystemsOf))];
    const driven = family.filter(isDriven).map(({ state }) => state.attempt?.filesystem);
    const served = [engine.cluster?.site.filesystem, ...driven, ...members.map(({ filesystem }) => filesystem)];
    const unserved = used.filter((each) => !served.includes(each));
    if (used.length === 0) throw new Refusal('conflict', `run ${runLabel({ name, id })} has no files on any machine`);
    if (request.from !== undefined && !used.includes(request.from))
      throw new Refusal(
        'not-found',
        `run ${runLabel({ name, id })} has no files on "${request.from}", only on: ${used.join(', ')}`,
      );
    const byDefault = unserved.length > 0 ? unserved : used.slice(0, 1);
    const sources = request.from === undefined ? byDefault : [request.from];
    for (const journal of family) {
      for (const from of sources.filter((each) => filesystemsOf(journal).includes(each))) {
        if (isDriven(journal) && placementOf(journal.state)?.filesystem === from)
          throw new Refusal(
            'conflict',
            `run ${runLabel({ name, id })} is running on "${from}"; wait for it to rest, or stop it`,
          );
        if (destination && placementOf(journal.state)?.filesystem === from)
          refuseMismatch(members, journal.state, destination.to);
        journal.stage({ type: 'run.moved', from, ...destination, actor: request.actor });
      }
    }
    await commitAndLog(...family);
    return sources;
  });
  await ensureCarriedOn(engine, rootKey);
  return left;
}

function findDestination(
  { cluster }: Engine,
  members: readonly Member[],
  name: string,
): { to: string; toWorker: boolean } {
  const named = members.filter(({ worker, filesystem }) => worker?.id === name || filesystem === name);
  if (named[0]) return { to: named[0].filesystem, toWorker: named.every(({ worker }) => worker) };
  if (cluster?.site.filesystem === name) return { to: name, toWorker: false };
  const known = new Set([
    ...members.map(({ worker, filesystem }) => worker?.id ?? filesystem),
    cluster?.site.filesystem,
  ]);
  throw new Refusal('not-found', `no worker or filesystem "${name}" is up; choose from: ${[...known].join(', ')}`);
}

/** The run would wait there for ever, and no longer know where its files are. A child that has ended goes nowhere. */
function refuseMismatch(members: readonly Member[], { selector, status, origin }: RunState, to: string): void {
  if (!selector || (origin.parent && isFinished(status))) return;
  if (members.some(({ filesystem, labels }) => filesystem === to && hasLabels(labels, selector))) return;
  const labels = formatLabels(selector);
  throw new Refusal(
    'conflict',
    `run ${runLabel(origin)} needs a worker${labels && ` with the labels ${labels}`}, and none is up on "${to}"`,
  );
}

function isDriven({ state, wasInterrupted }: Journal): boolean {
  return state.status === 'running' && !wasInterrupted && !state.parked;
}

function filesystemsOf({ state }: Journal): string[] {
  const below = [...(state.fileLocations?.values() ?? [])].map(({ filesystem }) => filesystem);
  return [placementOf(state)?.filesystem ?? [], below].flat();
}

async function openFamily(engine: Engine, rootKey: string): Promise<[Journal, ...Journal[]]> {
  const family = await openLineage(engine, rootKey);
  for (const { key, state } of family) {
    for (const row of state.children.byId.size > 0 ? await engine.store.listRuns({ parentKey: key }) : [])
      family.push(await Journal.open(engine, row));
  }
  return family;
}
