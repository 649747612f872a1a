import { fitsShape } from '../shapes/check-shape.ts';
import { isOwnAction, OWN_ACTIONS, type OwnAction } from '../shapes/inputs.ts';
import { asWritten, type Field } from '../source/field.ts';
import { isCodingAgent, type Step, type StepBody } from '../step.ts';
import { candidateCalls, checkBestOf } from './best-of.ts';
import { loadChecks } from './checks.ts';
import { checkChildKeys, loadChildBody } from './child-body.ts';
import { loadConditions } from './conditions.ts';
import { loadStepContainer } from './container/step-container.ts';
import { refuseAction } from './dagu-actions.ts';
import { loadEnv } from './env.ts';
import { loadForeachBody } from './foreach-body.ts';
import type { ExpandedStep, LoadContext, LoadedStep, StepOperation } from './load-context.ts';
import { loadOutputs, loadRedirects } from './outputs.ts';
import { loadContinueOn, loadRepeat, loadRetry } from './policies.ts';
import { isRemote, remoteCall } from './remote-run.ts';
import { loadRouterBody } from './router-body.ts';
import { loadRunBody } from './run-body.ts';
import { loadStepSandbox } from './sandbox.ts';
import { loadApproval, loadTaskBody } from './task-body.ts';

const NOTHING: StepBody = { kind: 'action', action: 'noop', inputs: {} };

export function bareStep(name: string, body: StepBody): Step {
  return {
    name,
    depends: [],
    body,
    env: [],
    stdout: {},
    stderr: {},
    mergesLogs: false,
    output: { declared: [] },
    preconditions: [],
    continueOn: loadContinueOn(undefined),
    timeoutSec: 0,
    mailOnError: false,
  };
}

/** Loads all of a step but its edges. `isVisible` tests for the names and ids of sibling and enclosing steps. */
export function loadStep(
  expanded: ExpandedStep,
  name: string,
  context: LoadContext,
  isVisible: (name: string) => boolean,
): LoadedStep {
  const { field, call } = expanded;
  const id = field.trimmed('id');
  if (!call) return { ...expanded, step: { ...bareStep(name, NOTHING), id }, inner: [] };

  const failures = field.report.failures;
  const loop = call.kind === 'foreach' ? loadForeachBody(field.at('foreach'), context, isVisible) : undefined;
  const candidates = candidateCalls(field, call).map((each) => loadBody(field, name, each, context));
  const body = loop?.body ?? candidates[0] ?? loadBody(field, name, call, context);
  const isBodyValid = field.report.failures === failures;
  if (isBodyValid && body.kind !== 'run' && body.kind !== 'exec') {
    field.get('stdin')?.error('stdin is not supported here: only run and action: exec read it');
  }
  if (isBodyValid && !isCodingAgent({ body })) {
    field.get('session')?.error('session is not supported here: only harness.run has a conversation to continue');
  }
  checkChildKeys(field, call.kind === 'action' ? call.action : undefined);
  const approval = field.get('approval');
  const workerSelector = field.get('worker_selector');
  const checks = isBodyValid ? loadChecks(field, name, body, context) : undefined;
  const step: Step = {
    name,
    id,
    description: field.trimmed('description'),
    depends: [],
    body,
    container: isBodyValid ? loadStepContainer(field, call, body, context.root) : undefined,
    workingDir: isRemote(body) ? undefined : field.trimmed('working_dir'),
    env: loadEnv(field.get('env')),
    stdin: field.trimmed('stdin'),
    ...loadRedirects(field),
    mergesLogs: (field.string('log_output') ?? context.root.string('log_output')) === 'merged',
    output: loadOutputs(field),
    preconditions: loadConditions(field.get('preconditions')),
    continueOn: loadContinueOn(field.get('continue_on')),
    retry: loadRetry(field.get('retry_policy')),
    repeat: loadRepeat(field.get('repeat_policy')),
    checks,
    timeoutSec: field.number('timeout_sec') ?? 0,
    idleTimeoutSec: field.number('idle_timeout_sec'),
    resumesSession: (field.string('session') ?? (checks && 'resume')) === 'resume' || undefined,
    sandbox: isBodyValid ? loadStepSandbox(field.get('sandbox'), body) : undefined,
    signalOnStop: field.trimmed('signal_on_stop'),
    approval: approval && loadApproval(approval, name, context),
    mailOnError: field.flag('mail_on_error'),
    workerSelector: workerSelector && asWritten(workerSelector),
  };
  if (call.kind === 'publish' && !onlyPublishes(step)) field.error('step command is required: give it run or action');
  const loaded = {
    ...expanded,
    candidates,
    call: isBodyValid ? call : undefined,
    step,
    inner: loop?.inner ?? [],
    inferred: loop?.inferred,
  };
  checkBestOf(loaded, context);
  return loaded;
}

function onlyPublishes({ output }: Step): boolean {
  const sources = [...(output.fields?.values() ?? [])];
  return sources.length > 0 && sources.every(({ from }) => from === 'literal' || from === 'file');
}

function loadBody(step: Field, name: string, call: StepOperation, context: LoadContext): StepBody {
  if (call.kind === 'run') {
    const body = loadRunBody(call, context);
    const remote = remoteCall(step, body, context);
    return remote ? loadBody(step, name, remote, context) : body;
  }
  if (call.kind !== 'action') return NOTHING;
  const { action, inputs } = call;
  if (isOwnAction(action)) {
    return fitsShape(inputs, OWN_ACTIONS[action], 'with') ? loadOwnBody(action, step, inputs, context) : NOTHING;
  }
  const { catalog, customActions, root, defaultWorkingDir } = context;
  const spec = catalog.get(action);
  if (!spec) {
    const known = [...Object.keys(OWN_ACTIONS), ...catalog.keys(), ...customActions.keys()];
    refuseAction(action, step.get('action') ?? step.at('type'), known);
    return NOTHING;
  }
  const around = defaultWorkingDir ? { working_dir: defaultWorkingDir, ...root.object } : root.object;
  const loadContext = { location: inputs, step: { ...step.object, name }, root: around };
  const loaded = inputs.tryOrReport(() => spec.load(inputs.object, loadContext)) ?? {};
  return { kind: 'action', action, inputs: loaded, isCodingAgent: spec.isCodingAgent };
}

function loadOwnBody(action: OwnAction, step: Field, inputs: Field, context: LoadContext): StepBody {
  switch (action) {
    case 'exec':
      return { kind: 'exec', command: inputs.at('command').text.trim(), args: inputs.at('args').texts() };
    case 'docker.run':
    case 'container.run':
      return loadRunBody({ kind: 'run', command: inputs.get('command'), inputs: inputs.mapOf([]) }, context);
    case 'dag.run':
      return loadChildBody(step, inputs, 'run', context);
    case 'dag.enqueue':
      return loadChildBody(step, inputs, 'enqueue', context);
    case 'router.route':
      return loadRouterBody(step, inputs, context);
    case 'human.task':
      return loadTaskBody(step, inputs, context);
  }
}
