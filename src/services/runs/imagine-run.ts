import { dirname } from 'node:path';
import type { ExecutionContext } from '../../actions/action.ts';
import { systemClock } from '../../process/clock.ts';
import { fold } from '../../run/apply.ts';
import type { RunState } from '../../run/state.ts';
import { originOf } from '../../runtime/create/new-run.ts';
import type { LoadedWorkflow } from '../../runtime/definition/definition.ts';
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
import type { BoundParams } from '../../workflow/params/param-set.ts';
import type { Step } from '../../workflow/step.ts';
import type { Workflow } from '../../workflow/workflow.ts';

/** A run as it would begin, with no secret read and nothing stored. */
export async function imagineRun(
  host: Host,
  loaded: LoadedWorkflow,
  params: BoundParams,
  parent?: RunEnvironment,
): Promise<{ state: RunState; environment: RunEnvironment }> {
  const at = systemClock.now();
  const defaultWorkingDir = loaded.repository?.checkout ?? dirname(loaded.file);
  const origin = await originOf(host, { loaded, trigger: 'manual', defaultWorkingDir }, newId(), params, at);
  const state = fold(loaded.workflow, [{ type: 'run.created', origin, at }]);
  const context = runContext(state, { id: 'dry', startedAt: at }, host.settings);
  const setting = { host, loaded, state, context, parent };
  const pinned = await pinEnvironment(setting);
  const { files } = readDotenv(...(await dotenvSearch(setting, pinned)));
  const problem = whyUnreadable(files);
  if (problem) throw new Failure(problem);
  return { state, environment: await buildEnvironment(setting, pinned, files, noSecrets) };
}

export async function placeFor(step: Step, workflow: Workflow, environment: RunEnvironment): Promise<ExecutionContext> {
  const { workingDir, defaultShell } = environment;
  const variables = new Map(environment.scope.variables);
  const scope = { ...environment.scope, variables };
  const cwd = step.workingDir ? await resolveDirectory(step.workingDir, scope, workingDir, 'keep') : workingDir;
  await resolveEnv(step.env, variables, (text) => resolveText(text, scope));
  return { workflow, scope, cwd, defaultShell, privatePath: (name): string => name };
}
