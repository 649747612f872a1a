import { fitsShape } from '../shapes/check-shape.ts';
import { isOwnAction, OWN_ACTIONS, type OwnAction } from '../shapes/inputs.ts';
import { asWritten, type Field } from '../source/field.ts';
import type { Step, StepBody } from '../step.ts';
import { checkChildKeys, loadChildBody } from './child-body.ts';
import { loadConditions } from './conditions.ts';
import { refuseAction } from './dagu-actions.ts';
import { loadEnv } from './env.ts';
import { loadForeachBody } from './foreach-body.ts';
import type { Call, Draft, LoadedStep, Loading } from './loading.ts';
import { loadOutputs, loadRedirects } from './outputs.ts';
import { loadContinueOn, loadRepeat, loadRetry } from './policies.ts';
import { loadRouterBody } from './router-body.ts';
import { loadRunBody } from './run-body.ts';
import { loadApproval, loadTaskBody } from './task-body.ts';

const NOTHING: StepBody = { kind: 'action', action: 'noop', inputs: {} };

/** A step with no edges and nothing but a body. */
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

/** Everything but its edges. `isVisible` knows the names and ids of the steps beside and around this one. */
export function loadStep(
  draft: Draft,
  name: string,
  loading: Loading,
  isVisible: (name: string) => boolean,
): LoadedStep {
  const { field, call } = draft;
  const id = field.trimmed('id');
  if (!call) return { ...draft, step: { ...bareStep(name, NOTHING), id }, inner: [] };

  const failures = field.report.failures;
  const loop = call.kind === 'foreach' ? loadForeachBody(field.at('foreach'), loading, isVisible) : undefined;
  const body = loop?.body ?? loadBody(field, name, call, loading);
  const isBodySound = field.report.failures === failures;
  if (isBodySound && body.kind !== 'run' && body.kind !== 'exec') {
    field.get('stdin')?.error('stdin is not supported here: only run and action: exec read it');
  }
  if (isBodySound && !(body.kind === 'action' && body.action === 'harness.run')) {
    field.get('session')?.error('session is not supported here: only harness.run has a conversation to continue');
  }
  checkChildKeys(field, call.kind === 'action' ? call.action : undefined);
  const approval = field.get('approval');
  const workerSelector = field.get('worker_selector');
  const step: Step = {
    name,
    id,
    description: field.trimmed('description'),
    depends: [],
    body,
    workingDir: field.trimmed('working_dir'),
    env: loadEnv(field.get('env')),
    stdin: field.trimmed('stdin'),
    ...loadRedirects(field),
    mergesLogs: (field.string('log_output') ?? loading.root.string('log_output')) === 'merged',
    output: loadOutputs(field),
    preconditions: loadConditions(field.get('preconditions')),
    continueOn: loadContinueOn(field.get('continue_on')),
    retry: loadRetry(field.get('retry_policy')),
    repeat: loadRepeat(field.get('repeat_policy')),
    timeoutSec: field.number('timeout_sec') ?? 0,
    resumesSession: field.string('session') === 'resume' || undefined,
    signalOnStop: field.trimmed('signal_on_stop'),
    approval: approval && loadApproval(approval, name, loading),
    mailOnError: field.flag('mail_on_error'),
    workerSelector: workerSelector && asWritten(workerSelector),
  };
  if (call.kind === 'publish' && !onlyPublishes(step)) field.error('step command is required: give it run or action');
  return { ...draft, call: isBodySound ? call : undefined, step, inner: loop?.inner ?? [] };
}

function onlyPublishes({ output }: Step): boolean {
  const sources = [...(output.fields?.values() ?? [])];
  return sources.length > 0 && sources.every(({ from }) => from === 'literal' || from === 'file');
}

function loadBody(step: Field, name: string, call: Call, loading: Loading): StepBody {
  if (call.kind === 'run') return loadRunBody(call, loading);
  if (call.kind !== 'action') return NOTHING;
  const { action, inputs } = call;
  if (isOwnAction(action)) {
    return fitsShape(inputs, OWN_ACTIONS[action], 'with') ? loadOwnBody(action, step, inputs, loading) : NOTHING;
  }
  const { catalog, customActions, root } = loading;
  const spec = catalog.get(action);
  if (!spec) {
    const known = [...Object.keys(OWN_ACTIONS), ...catalog.keys(), ...customActions.keys()];
    refuseAction(action, step.get('action') ?? step.at('type'), known);
    return NOTHING;
  }
  const place = { site: inputs, step: { ...step.object, name }, root: root.object };
  return { kind: 'action', action, inputs: inputs.attempt(() => spec.load(inputs.object, place)) ?? {} };
}

function loadOwnBody(action: OwnAction, step: Field, inputs: Field, loading: Loading): StepBody {
  switch (action) {
    case 'exec':
      return { kind: 'exec', command: inputs.at('command').text.trim(), args: inputs.at('args').texts() };
    case 'dag.run':
      return loadChildBody(step, inputs, 'run', loading);
    case 'dag.enqueue':
      return loadChildBody(step, inputs, 'enqueue', loading);
    case 'router.route':
      return loadRouterBody(step, inputs, loading);
    case 'human.task':
      return loadTaskBody(step, inputs, loading);
  }
}
