import type { Engine } from '../runtime/context/engine.ts';
import { findWorkflow, listWorkflows } from '../runtime/definition/directory.ts';
import type { WorkflowEntry } from '../runtime/definition/entry.ts';
import type { Host } from '../runtime/host/host.ts';
import { findRun, type RunRow, resolveRunName } from '../services/runs/read-runs.ts';
import { Refusal } from '../values/failure.ts';
import { nearestName } from '../workflow/source/suggest.ts';
import { ToolError } from './errors.ts';
import type { ResourceAddress } from './uris.ts';

export function workflowNamed(host: Host, name: string): WorkflowEntry {
  try {
    return findWorkflow(host, name);
  } catch (error) {
    if (!(error instanceof Refusal) || error.kind !== 'not-found') throw error;
    const fileNames = listWorkflows(host).entries.map(({ fileName }) => fileName);
    const nearest = nearestName(name, fileNames);
    const details = nearest ? { didYouMean: [nearest] } : undefined;
    throw new ToolError('resource_not_found', error.message, undefined, details);
  }
}

export async function runAt(engine: Engine, address: Omit<ResourceAddress, 'target'>): Promise<RunRow> {
  const { name = '', dagRunId, subRunId } = address;
  const id = dagRunId === 'latest' ? undefined : dagRunId;
  return findRun(engine, { name: await resolveRunName(engine, name, id), id, childId: subRunId });
}
