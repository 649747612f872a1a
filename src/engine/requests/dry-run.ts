import { dirname } from 'node:path';
import type { Workplace } from '../../actions/action.ts';
import { checkHost } from '../../actions/command/host-checks.ts';
import { apply, fold } from '../../run/apply.ts';
import type { Fact } from '../../run/events.ts';
import { next } from '../../run/next.ts';
import type { RunState } from '../../run/state.ts';
import { resolveText } from '../../values/resolve.ts';
import { allSteps } from '../../workflow/all-steps.ts';
import { settleParams } from '../../workflow/params/settle.ts';
import type { Step } from '../../workflow/step.ts';
import type { Workflow } from '../../workflow/workflow.ts';
import type { Host } from '../engine.ts';
import { buildEnvironment, pinEnvironment, type RunEnvironment, resolveDirectory } from '../environment/environment.ts';
import { runContext } from '../environment/run-scope.ts';
import { newId } from '../ids.ts';
import { originOf, type RunRequest } from './new-run.ts';

/** Something that a step needs and this host lacks. */
export interface HostCheck {
  readonly step: string;
  readonly field: string;
  readonly message: string;
}

/** Walks a workflow as if every step succeeded. It runs no `eval` or condition, reads no secret and stores nothing. */
export async function dryRun(
  host: Host,
  request: Pick<RunRequest, 'located' | 'params'>,
): Promise<{ state: RunState; checks: HostCheck[] }> {
  const { located } = request;
  const { workflow } = located;
  const params = await settleParams(workflow.params, request.params ?? { values: [] }, async () => undefined);
  const origin = await originOf(
    host,
    { ...request, trigger: 'manual', defaultWorkingDir: dirname(located.file) },
    newId(),
    params,
  );
  const at = Date.now();
  const state = fold(workflow, [{ type: 'run.created', origin, at }]);
  const setting = { host, located, state, context: runContext(state, { id: 'dry', startedAt: at }, host.settings) };
  const environment = await buildEnvironment(setting, await pinEnvironment(setting), new Map());

  const checks: HostCheck[] = [];
  for (const step of allSteps(workflow)) {
    const place = await placeFor(step, workflow, environment);
    for (const check of await checkHost(step, place)) checks.push({ step: step.name, ...check });
  }
  walk(state, at);
  return { state, checks };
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

async function placeFor(step: Step, workflow: Workflow, environment: RunEnvironment): Promise<Workplace> {
  const { workingDir, defaultShell } = environment;
  const variables = new Map(environment.scope.variables);
  const scope = { ...environment.scope, variables };
  const cwd = step.workingDir ? await resolveDirectory(step.workingDir, scope, workingDir, 'keep') : workingDir;
  for (const { name, value } of step.env) variables.set(name, await resolveText(value, scope));
  return { workflow, scope, cwd, defaultShell, privatePath: (name): string => name };
}
