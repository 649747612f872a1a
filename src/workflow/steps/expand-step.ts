import { isObject } from '../../values/json.ts';
import { LIMITS, limitMessage } from '../limits.ts';
import { fitsShape, warnOfOldKeys, warnOfOldSpelling } from '../shapes/check-shape.ts';
import { oldStepKeys, stepKeys, stepShape } from '../shapes/step.ts';
import type { Field } from '../source/field.ts';
import { CALLING_KEYS, expandTemplate } from './expand-template.ts';
import type { ExpandedStep, LoadContext, StepOperation } from './load-context.ts';
import { oldCall } from './old-executors.ts';
import { overlay, withDefaults } from './overlay.ts';
import { checkTaskKeys } from './task-body.ts';

/** Expands a step's shorthand and custom action, applies the defaults, and works out its operation. */
export function expandStep(written: Field, stage: number, context: LoadContext): ExpandedStep {
  written.report.spend('steps', 1, written);
  const step = withoutShorthand(written);
  const expanded = expand(step, context, []);
  const call = expanded && callOf(expanded, context);
  if (!expanded || !call) return { field: step, prefix: 'cmd', stage };
  const isTask = call.kind === 'action' && call.action === 'human.task';
  const prefix = customName(step, context) ?? prefixOf(expanded, call);
  return { field: withDefaults(expanded, isTask, context), call, prefix, stage };
}

function withoutShorthand(written: Field): Field {
  if (typeof written.value === 'string') {
    warnOfOldSpelling(written, 'use run', `${written.path} string shorthand`);
    return written.withValue({ command: written.value });
  }
  warnOfOldKeys(written, stepKeys);
  if (written.has('with') && !written.has('run') && !written.has('action')) {
    warnOfOldSpelling(written.at('with'), 'use action with with');
  }
  return written;
}

function customName(step: Field, { customActions }: LoadContext): string | undefined {
  const name = step.trimmed('action') ?? step.trimmed('type');
  return name !== undefined && customActions.has(name) ? name : undefined;
}

/** `callers` are the custom actions whose templates led here. */
function expand(step: Field, context: LoadContext, callers: readonly string[]): Field | undefined {
  if (!step.passes(() => checkWritten(step))) return undefined;
  const name = customName(step, context);
  if (name === undefined) return step;
  if (callers.includes(name)) {
    step.unreadable(`recursive custom action reference: ${[...callers, name].join(' -> ')}`);
    return undefined;
  }
  if (callers.length === LIMITS['custom action depth'].max) {
    step.report.refuse(step.problem(limitMessage('custom action depth')));
  }
  const action = context.customActions.get(name);
  const template = action && expandTemplate(step, action);
  const inner = template && expand(template, context, [...callers, name]);
  const expanded = inner && overlay(inner, step.without(...CALLING_KEYS));
  return expanded?.passes(() => checkSelectors(expanded)) ? expanded : undefined;
}

function checkWritten(step: Field): void {
  fitsShape(step, stepShape, 'step');
  if (isObject(step.value)) checkSelectors(step);
}

function checkSelectors(step: Field): void {
  const selector = ['foreach', 'run', 'action'].find((key) => (key === 'foreach' ? step.get(key) : step.has(key)));
  const keys = Object.keys(step.object);
  const old = keys.filter((key) => Object.hasOwn(oldStepKeys, key));
  if (selector === 'foreach') {
    const others = [...keys.filter((key) => ['run', 'action', 'with', 'parallel'].includes(key)), ...old];
    for (const key of others.filter((other) => other !== 'type' || step.trimmed('type') !== 'foreach')) {
      step.at(key).error(`foreach cannot be combined with ${key}`);
    }
  } else if (selector) {
    if (selector === 'run' && step.has('action')) {
      step.at('action').error(`run cannot be used together with action: ${step.at('action').text}`);
    }
    for (const key of old) step.at(key).error(`${selector} cannot be used together with ${key}`);
  } else if (step.has('with') && step.has('config')) {
    step.at('config').error('fields "with" and "config" cannot be used together');
  }
  if (step.trimmed('action') === 'human.task') checkTaskKeys(step);
}

function callOf(step: Field, context: LoadContext): StepOperation | undefined {
  const inputs = step.get('with') ?? step.at('with').withValue({});
  const action = step.trimmed('action');
  if (step.get('foreach')) return { kind: 'foreach' };
  if (step.has('run')) return { kind: 'run', command: step.at('run'), inputs };
  return action ? { kind: 'action', action, inputs } : oldCall(step, context);
}

function prefixOf(step: Field, call: StepOperation): string {
  if (call.kind === 'run') {
    const text = call.command?.value;
    return call.script || (typeof text === 'string' && text.includes('\n')) ? 'script' : 'cmd';
  }
  if (call.kind !== 'action') return call.kind === 'foreach' ? 'foreach' : 'noop';
  if (call.action === 'exec') return 'cmd';
  if (call.action === 'dag.enqueue') return 'dag_enqueue';
  return step.get('parallel') ? 'parallel' : call.action.replace(/\..*/, '');
}
