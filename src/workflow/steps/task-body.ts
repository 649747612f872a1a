import { normaliseArtifactPath } from '../../values/artifact-path.ts';
import { isManagedVariable } from '../../values/context-fields.ts';
import { parseDuration } from '../../values/time.ts';
import { FEEDBACK_FORM } from '../form.ts';
import { loadForm } from '../forms/load-form.ts';
import type { Field } from '../source/field.ts';
import type { Approval, TaskBody } from '../step.ts';
import type { LoadContext } from './load-context.ts';

const REFUSED_ON_TASKS =
  'approval container foreach idle_timeout_sec log_output mail_on_error output output_schema parallel repeat_policy retry_policy signal_on_stop stderr stdout stdin timeout_sec worker_selector';

const SHORTEST_DEADLINE_MS = 1000;
const LONGEST_DEADLINE_MS = 36_500 * 86_400_000;

const STEERS_PROCESSES =
  /^(PATH|HOME|PWD|SHELL|IFS|CDPATH|PS4|BASH_ENV|BASHOPTS|SHELLOPTS|ZDOTDIR|NODE_OPTIONS|PYTHONPATH|(LD|DYLD|_?DAGU|_?REPRISE)_.*)$/;

/** Feedback reaches steps as variables, so a reviewer must not be able to set one that decides what code runs. */
export function isReservedFeedbackName(name: string): boolean {
  return steersProcesses(name) || isManagedVariable(name);
}

export function steersProcesses(name: string): boolean {
  return STEERS_PROCESSES.test(name);
}

/** Rejects the keys that a human task does not support, whatever their value. */
export function checkTaskKeys(step: Field): void {
  for (const key of REFUSED_ON_TASKS.split(' ').filter((refused) => step.has(refused))) {
    step.at(key).error(`action human.task does not support ${key}`);
  }
  if (step.has('outputs')) step.at('outputs').error('action human.task derives outputs from its form');
  if (!step.get('with')) step.at('with').error('with.prompt is required');
}

export function loadTaskBody(step: Field, inputs: Field, context: LoadContext): TaskBody {
  if (!step.trimmed('id')) step.at('id').error('action human.task requires an explicit id');
  refuseOutsideGraph(step.at('action'), 'human.task', context);
  const form = inputs.get('form');
  const pushBack = inputs.get('push_back');
  return {
    kind: 'task',
    prompt: inputs.at('prompt').text,
    form: form && loadForm(form.object, form),
    artifacts: loadArtifacts(inputs.at('artifacts')),
    pushBack: pushBack && loadPushBack(pushBack, context),
    remindEveryMs: loadDeadline(inputs, 'remind_every'),
    expiresAfterMs: loadDeadline(inputs, 'expires_after'),
  };
}

export function loadApproval(field: Field, name: string, context: LoadContext): Approval {
  refuseOutsideGraph(field, 'approval', context);
  const input = field.at('input').texts();
  const names = new Set(input);
  for (const item of field.at('input').items()) checkFeedbackName(item.text, item);
  for (const item of field.at('required').items()) {
    if (!names.has(item.text)) item.error(`required field "${item.text}" is not in input list`);
  }
  if (Object.keys(context.root.at('worker_selector').object).length > 0) {
    field.error('DAG with approval steps cannot be dispatched to workers; remove worker_selector, or use human.task');
  }
  const prompt = field.string('prompt') ?? '';
  return { prompt, input, required: field.at('required').texts(), rewindTo: field.trimmed('rewind_to') ?? name };
}

export function refuseOutsideGraph(field: Field, what: string, { handlerKind, isVisible }: LoadContext): void {
  if (isVisible) field.error(`${what} cannot be used inside foreach.steps`);
  if (handlerKind) field.error(`${what} cannot be used in handler_on.${handlerKind}`);
}

function loadDeadline(inputs: Field, key: string): number | undefined {
  const field = inputs.get(key);
  if (!field) return undefined;
  const ms = Math.round(parseDuration(field.text, { days: true }) ?? 0);
  if (ms >= SHORTEST_DEADLINE_MS && ms <= LONGEST_DEADLINE_MS) return ms;
  return field.error(`with.${key} must be a duration from 1s to 36500d, such as 30s, 4h or 3d, not "${field.text}"`);
}

function loadArtifacts(field: Field): string[] {
  const paths = new Set<string>();
  for (const item of field.items()) {
    const path = item.tryOrReport(() => normaliseArtifactPath(item.text));
    if (path === undefined) continue;
    if (paths.has(path)) item.error(`with.artifacts contains duplicate path "${path}"`);
    paths.add(path);
  }
  return [...paths];
}

function loadPushBack(field: Field, { type }: LoadContext): TaskBody['pushBack'] {
  if (type === 'agent') return field.error('with.push_back is not allowed in type: agent');
  const written = field.get('form');
  const form = written ? loadForm(written.object, written) : FEEDBACK_FORM;
  if (form?.additionalProperties) {
    field.at('form', 'additionalProperties').error('with.push_back.form additionalProperties must be false');
  }
  for (const [name, property] of field.at('form', 'properties').entries()) checkFeedbackName(name, property);
  return { rewindTo: field.at('rewind_to').text.trim(), form };
}

function checkFeedbackName(name: string, field: Field): void {
  if (!isReservedFeedbackName(name)) return;
  field.error(`feedback field "${name}" would replace the variable of that name in every step it reaches; rename it`);
}
