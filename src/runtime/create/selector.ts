import type { Labels } from '../../run/placement.ts';
import { Refusal } from '../../values/failure.ts';
import { isObject, type Json, textOf } from '../../values/json.ts';
import { resolveText } from '../../values/resolve.ts';
import type { Scope, Variables } from '../../values/scope.ts';
import type { BoundParams } from '../../workflow/params/param-set.ts';
import { resolveEnv } from '../environment/resolve-env.ts';
import { declaredScope } from '../environment/run-scope.ts';
import type { Host } from '../host/host.ts';
import type { RunRequest } from './new-run.ts';

/** A `worker_selector` with its references resolved. An empty map says nothing. */
export async function resolveSelector(
  written: Json | undefined,
  scope: Scope,
  host: Variables = new Map(),
): Promise<Labels | 'local' | undefined> {
  if (typeof written === 'string') return 'local';
  if (written === undefined || !isObject(written) || Object.keys(written).length === 0) return undefined;
  const resolve = async (text: string): Promise<string> => (await resolveText(text, scope, { host })).trim();
  const entries: [string, string][] = [];
  for (const [name, value] of Object.entries(written))
    entries.push([await resolve(name), await resolve(textOf(value))]);
  if (entries.some(([name]) => name === '')) throw new Refusal('invalid', "worker_selector: a label's name is empty");
  return Object.fromEntries(entries);
}

/** The database's index limits a route to little more than twice this. */
const MOST_SELECTOR_BYTES = 1024;

/** The labels that a new run's worker must have; nothing for a local run. It is settled once, where the run is made. */
export async function selectorFor(host: Host, request: RunRequest, params: BoundParams): Promise<Labels | undefined> {
  const selector = request.selector ?? (await ownSelector(host, request, params));
  if (selector === 'local') return undefined;
  if (selector && Buffer.byteLength(JSON.stringify(selector)) > MOST_SELECTOR_BYTES)
    throw new Refusal('invalid', `worker_selector is over the limit of ${MOST_SELECTOR_BYTES} bytes`);
  return selector ?? (host.settings.isDistributed ? {} : undefined);
}

async function ownSelector(host: Host, request: RunRequest, params: BoundParams): ReturnType<typeof resolveSelector> {
  const { workflow } = request.loaded;
  if (workflow.workerSelector === undefined) return undefined;
  const variables = new Map(params.values);
  const scope = { ...declaredScope(workflow, params), variables };
  await resolveEnv(workflow.env, variables, (text) => resolveText(text, scope, { host: host.variables }));
  return resolveSelector(workflow.workerSelector, scope, host.variables);
}
