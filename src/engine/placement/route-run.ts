import type { Labels } from '../../run/placement.ts';
import { Refusal } from '../../values/failure.ts';
import { resolveText } from '../../values/resolve.ts';
import type { SettledParams } from '../../workflow/params/param-set.ts';
import type { Host } from '../engine.ts';
import { declaredScope } from '../environment/run-scope.ts';
import type { RunRequest } from '../requests/new-run.ts';
import { resolveSelector } from './selector.ts';

/** The database's index takes a route of little more than twice this. */
const MOST_SELECTOR_BYTES = 1024;

/** The labels that a new run's worker must have; nothing for a local run. It is settled once, where the run is made. */
export async function selectorFor(host: Host, request: RunRequest, params: SettledParams): Promise<Labels | undefined> {
  const selector = request.selector ?? (await ownSelector(host, request, params));
  if (selector === 'local') return undefined;
  if (selector && Buffer.byteLength(JSON.stringify(selector)) > MOST_SELECTOR_BYTES)
    throw new Refusal('invalid', `worker_selector is over the limit of ${MOST_SELECTOR_BYTES} bytes`);
  return selector ?? (host.settings.isDistributed ? {} : undefined);
}

async function ownSelector(host: Host, request: RunRequest, params: SettledParams): ReturnType<typeof resolveSelector> {
  const { workflow } = request.located;
  if (workflow.workerSelector === undefined) return undefined;
  const variables = new Map(params.values);
  const scope = { ...declaredScope(workflow, params), variables };
  for (const { name, value } of workflow.env)
    variables.set(name, await resolveText(value, scope, { host: host.variables }));
  return resolveSelector(workflow.workerSelector, scope, host.variables);
}
