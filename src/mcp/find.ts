import type { Engine, Host } from '../engine/engine.ts';
import { findRun, type RunAddress } from '../engine/requests/find-run.ts';
import { findWorkflow, listWorkflows } from '../engine/workflows/directory.ts';
import type { WorkflowEntry } from '../engine/workflows/entry.ts';
import type { RunRow } from '../store/store.ts';
import { Refusal } from '../values/failure.ts';
import { nearestName } from '../workflow/source/suggest.ts';
import { Fault } from './errors.ts';
import type { Place } from './uris.ts';

export function workflowNamed(host: Host, name: string): WorkflowEntry {
  try {
    return findWorkflow(host, name);
  } catch (error) {
    if (!(error instanceof Refusal) || error.kind !== 'not-found') throw error;
    const nearest = nearestName(
      name,
      listWorkflows(host).entries.map(({ fileName }) => fileName),
    );
    throw new Fault('resource_not_found', error.message, undefined, nearest ? { didYouMean: [nearest] } : undefined);
  }
}

export function addressOf({ name = '', dagRunId, subRunId }: Omit<Place, 'target'>): RunAddress {
  return { name, id: dagRunId === 'latest' ? undefined : dagRunId, childId: subRunId };
}

export function runAt(engine: Engine, place: Omit<Place, 'target'>): Promise<RunRow> {
  return findRun(engine, addressOf(place));
}
