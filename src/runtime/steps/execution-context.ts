import type { ExecutionContext } from '../../actions/action.ts';
import { type StepNode, withEnclosing } from '../../run/node.ts';
import { pushBackOf, pushBackVariables } from '../../run/push-back.ts';
import { stepContext, stepValues } from '../../run/step-context.ts';
import { traceVariables } from '../../run/trace/context.ts';
import { LayeredVariables } from '../../values/layered-variables.ts';
import { collectUnresolved, resolveText } from '../../values/resolve.ts';
import type { Scope, StepValues, Variables } from '../../values/scope.ts';
import { type OwnedRun, upstreamOf } from '../context/owned-run.ts';
import { untrustedDirsOf } from '../context/sandbox.ts';
import type { Work } from '../context/work.ts';
import { resolveDirectory } from '../environment/environment.ts';
import { resolveEnv } from '../environment/resolve-env.ts';
import { contextVariables } from '../environment/run-scope.ts';
import { payloadFileVariable } from './payload-file.ts';
import { workingDirOf, workspaceContext } from './workspace/owner.ts';

/** Where a run's own commands work: its preconditions, and its workspace's `setup`. `run` may be an ancestor. */
export function runExecutionContext(work: Work, run = work.run): ExecutionContext {
  const { scope, workingDir } = run.environment;
  const trace = traceVariables(work.state, work.operation.number);
  const variables = new Map([...scope.variables, ...payloadFileVariable(run), ...trace]).set('PWD', workingDir);
  const context = new Map([...scope.context, ...workspaceContext(work)]);
  const own = contextOf(work, { ...scope, context, variables: withShims(variables, scope, run) }, workingDir);
  return { ...own, workflow: run.journal.state.workflow };
}

/** Where the operation's step works: its directory, and its variables layered over the run's. */
export async function stepExecutionContext(work: Work, outputFile?: string): Promise<ExecutionContext> {
  const { run, state, node } = work;
  const { step, pass } = node;
  const pushBack = pushBackOf(state, node, run.caller);
  const { named, files, extra } = stepContext(state, node, pushBack, outputFile);
  const upstream = upstreamOf(state).variablesFor(node);
  // A repeat's condition judges the attempt that has just ended, so it reads what that published.
  const own = work.operation.kind === 'check' ? Object.entries(pass.published?.variables ?? {}) : [];
  const feedback = pushBack ? pushBackVariables(pushBack, upstreamOf(state).before(node)) : [];

  const variables = new LayeredVariables(
    run.environment.scope.variables,
    new Map([
      ...payloadFileVariable(run),
      ...contextVariables(named),
      ...extra,
      ...traceVariables(state, work.operation.number),
    ]),
    upstream,
    new Map([...own, ...feedback]),
  );
  const unresolved = [...(run.environment.scope.unresolved ?? [])];
  const context = new Map([...run.environment.scope.context, ...workspaceContext(work), ...named]);
  const scope: Scope = { ...referenceScope(work, node), variables, context, unresolved };
  const workingDir = workingDirOf(work);
  const cwd = step.workingDir ? await resolveDirectory(step.workingDir, scope, workingDir) : workingDir;

  variables.set('PWD', cwd);
  await resolveEnv(step.env, variables, (text) => resolveText(text, scope, collectUnresolved(unresolved)));
  for (const [name, value] of [...feedback, ...contextVariables(files)]) variables.set(name, value);
  for (const [field, value] of files) context.set(field, value);
  withShims(variables, scope, run);
  return contextOf(work, scope, cwd);
}

/** The run's scope, with the steps and the loop item that this node can see. */
function referenceScope({ run, state, operation }: Work, node: StepNode): Scope {
  const around = withEnclosing(node);
  const { item } = node.graph;
  const body = item?.loop.owner.step.body;
  const entry = item?.loop.entries[item.index];
  return {
    ...run.environment.scope,
    step(id: string): StepValues | undefined {
      const isOwn = operation.kind === 'check' && id === node.step.id;
      const producer = isOwn ? node : upstreamOf(state).find(node, id);
      return producer && stepValues(state, producer);
    },
    hidesNamedOutputs: around.at(-1)?.graph === state.handlers,
    item: item && entry && body?.kind === 'foreach' ? { as: body.as, index: item.index, ...entry } : undefined,
  };
}

export function withShims(
  variables: Map<string, string> | LayeredVariables,
  { inherited }: Scope,
  { shimDir }: OwnedRun,
): Variables {
  const path = variables.get('PATH') ?? inherited.get('PATH') ?? '/usr/local/bin:/usr/bin:/bin';
  return variables.set('PATH', path.startsWith(`${shimDir}:`) ? path : `${shimDir}:${path}`);
}

function contextOf(work: Work, scope: Scope, cwd: string): ExecutionContext {
  const { run, state, privatePath } = work;
  const { defaultShell } = run.environment;
  return { workflow: state.workflow, scope, cwd, defaultShell, privatePath, untrustedDirs: untrustedDirsOf(work, cwd) };
}
