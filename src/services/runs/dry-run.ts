import { checkHost } from '../../actions/host-checks.ts';
import { apply } from '../../run/apply.ts';
import type { Fact } from '../../run/events.ts';
import { next } from '../../run/next.ts';
import type { RunState } from '../../run/state.ts';
import type { RunRequest } from '../../runtime/create/new-run.ts';
import type { Host } from '../../runtime/host/host.ts';
import { allSteps } from '../../workflow/all-steps.ts';
import { bindParams } from '../../workflow/params/bind.ts';
import { imagineRun, placeFor } from './imagine-run.ts';
import { type Preview, previewsOf } from './previews.ts';

/** Something that a step needs and this host lacks. */
export interface HostCheck {
  readonly step: string;
  readonly field: string;
  readonly message: string;
}

/** Walks a workflow as if every step succeeded. It runs no `eval` or condition, reads no secret and stores nothing. */
export async function dryRun(
  host: Host,
  request: Pick<RunRequest, 'loaded' | 'params'>,
): Promise<{ state: RunState; checks: HostCheck[]; previews: Preview[] }> {
  const { loaded } = request;
  const { workflow } = loaded;
  const params = await bindParams(workflow.params, request.params ?? { values: [] }, async () => undefined);
  const { state, environment } = await imagineRun(host, loaded, params);
  const checks: HostCheck[] = [];
  for (const step of allSteps(workflow)) {
    const place = await placeFor(step, workflow, environment);
    for (const check of await checkHost(step, place)) checks.push({ step: step.name, ...check });
  }
  walk(state, state.createdAt);
  const previews = await previewsOf({ host, loaded, environment, callers: [] });
  return { state, checks: [...checks, ...problemsIn(previews)], previews };
}

function problemsIn(previews: readonly Preview[]): HostCheck[] {
  return previews.flatMap(({ step, problem, steps }) => [
    ...(problem ? [{ step, ...problem }] : []),
    ...problemsIn(steps),
  ]);
}

function walk(state: RunState, at: number): void {
  const happen = (fact: Fact): void => apply(state, { ...fact, at });
  happen({ type: 'run.claimed', attemptId: 'dry', keeper: '' });
  for (let facts = next(state, at); facts.length > 0; facts = next(state, at)) {
    for (const fact of facts) {
      const isStart = fact.type.endsWith('.started');
      if (isStart && 'node' in fact && fact.node !== undefined) {
        happen({ type: 'step.ended', node: fact.node, status: 'succeeded' });
      } else {
        happen(fact);
        if (isStart) happen({ type: 'preconditions.ended', operation: state.operationCount, verdict: 'met' });
      }
    }
  }
}
