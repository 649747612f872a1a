import { dirname } from 'node:path';
import type { ExecutionContext } from '../../actions/action.ts';
import { checkHost } from '../../actions/host-checks.ts';
import { systemClock } from '../../process/clock.ts';
import { apply, fold } from '../../run/apply.ts';
import type { Fact } from '../../run/events.ts';
import { next } from '../../run/next.ts';
import type { RunState } from '../../run/state.ts';
import { originOf, type RunRequest } from '../../runtime/create/new-run.ts';
import { readDotenv, whyUnreadable } from '../../runtime/environment/dotenv.ts';
import {
  buildEnvironment,
  dotenvSearch,
  pinEnvironment,
  type RunEnvironment,
  resolveDirectory,
} from '../../runtime/environment/environment.ts';
import { resolveEnv } from '../../runtime/environment/resolve-env.ts';
import { runContext } from '../../runtime/environment/run-scope.ts';
import { noSecrets } from '../../runtime/environment/run-secrets.ts';
import type { Host } from '../../runtime/host/host.ts';
import { newId } from '../../runtime/host/ids.ts';
import { Failure } from '../../values/failure.ts';
import { resolveText } from '../../values/resolve.ts';
import { allSteps } from '../../workflow/all-steps.ts';
import { bindParams } from '../../workflow/params/bind.ts';
import type { Step } from '../../workflow/step.ts';
import type { Workflow } from '../../workflow/workflow.ts';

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
): Promise<{ state: RunState; checks: HostCheck[] }> {
  const { loaded } = request;
  const { workflow } = loaded;
  const params = await bindParams(workflow.params, request.params ?? { values: [] }, async () => undefined);
  const at = systemClock.now();
  const origin = await originOf(
    host,
    { ...request, trigger: 'manual', defaultWorkingDir: loaded.repository?.checkout ?? dirname(loaded.file) },
    newId(),
    params,
    at,
  );
  const state = fold(workflow, [{ type: 'run.created', origin, at }]);
  const setting = { host, loaded, state, context: runContext(state, { id: 'dry', startedAt: at }, host.settings) };
  const pinned = await pinEnvironment(setting);
  const { files } = readDotenv(...(await dotenvSearch(setting, pinned)));
  const problem = whyUnreadable(files);
  if (problem) throw new Failure(problem);
  const environment = await buildEnvironment(setting, pinned, files, noSecrets);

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

async function placeFor(step: Step, workflow: Workflow, environment: RunEnvironment): Promise<ExecutionContext> {
  const { workingDir, defaultShell } = environment;
  const variables = new Map(environment.scope.variables);
  const scope = { ...environment.scope, variables };
  const cwd = step.workingDir ? await resolveDirectory(step.workingDir, scope, workingDir, 'keep') : workingDir;
  await resolveEnv(step.env, variables, (text) => resolveText(text, scope));
  return { workflow, scope, cwd, defaultShell, privatePath: (name): string => name };
}
