import type { RunDetails } from '../api/schemas/runs.ts';
import { detailsView } from '../api/views/run.ts';
import type { RunState } from '../run/state.ts';
import type { Engine } from '../runtime/context/engine.ts';
import { findRun, type RunAddress, type RunRow, readRun } from '../services/runs/read-runs.ts';
import { Refusal } from '../values/failure.ts';
import { type Call, type Endpoint, type Handler, type Route, type RouteSpec, route } from './route.ts';

export const RUN_PATH = '/dag-runs/{name}/{dagRunId}';

/** A route below a run, and the same below a child run. Its path is what follows the run's. */
export function runRoutes<Query, Body, Result = void>(
  endpoint: Endpoint,
  spec: RouteSpec<Query, Body, Result>,
  handle: Handler<Query, Body, Result>,
): Route[] {
  const below = route(endpoint, spec, handle);
  const path = below.path === '/' ? '' : below.path;
  return [
    { ...below, path: RUN_PATH + path },
    { ...below, path: `${RUN_PATH}/sub-dag-runs/{subDAGRunId}${path}`, summary: `${spec.summary} (child run)` },
  ];
}

/** The run that the path names. Only a read takes `latest`: a change must not land on a run that began meanwhile. */
export function addressOf({ c, param }: Call): RunAddress {
  const id = param('dagRunId');
  const isLatest = id === 'latest' && c.req.method === 'GET';
  return { name: param('name'), id: isLatest ? undefined : id, childId: param('subDAGRunId') || undefined };
}

export async function rowOf(call: Call, address = addressOf(call)): Promise<RunRow> {
  try {
    return await findRun(call.engine, address);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { name, id = 'latest', childId } = address;
    throw new Refusal(
      'not-found',
      `${childId ? `sub dag-run ID ${childId} of ` : ''}dag-run ID ${id} not found for DAG ${name}`,
    );
  }
}

const REMEMBERED_RUNS = 8;
const recent = new Map<string, RunState>();

/** A page that follows a log asks for the same state many times a second. It is shared, so it must not be changed. */
export async function stateAt(engine: Engine, row: RunRow): Promise<RunState> {
  const known = recent.get(row.key);
  const state = known?.position === row.seq ? known : await readRun(engine, row);
  recent.delete(row.key);
  recent.set(row.key, state);
  for (const oldest of recent.keys()) if (recent.size > REMEMBERED_RUNS) recent.delete(oldest);
  return state;
}

export async function detailsOf(engine: Engine, row: RunRow): Promise<RunDetails> {
  return detailsView(engine, row, await stateAt(engine, row));
}

export async function stateOf(call: Call): Promise<RunState> {
  return stateAt(call.engine, await rowOf(call));
}
