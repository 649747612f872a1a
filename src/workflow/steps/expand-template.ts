import { isObject, type Json, type JsonObject } from '../../values/json.ts';
import { renderTemplate } from '../../values/template/render.ts';
import { LIMITS, limitMessage } from '../limits.ts';
import { oldStepKeys } from '../shapes/step.ts';
import type { Field } from '../source/field.ts';
import { measure } from '../source/measure.ts';
import { noteSpelling, spellingAt } from '../source/tags.ts';
import type { CustomAction } from './custom-actions.ts';

/** The keys with which a step calls a custom action. Its other keys override the template's. */
export const CALLING_KEYS = ['action', 'type', 'with', 'config'];

/** Renders a custom action's template for this call. The resulting step has the call's location. */
export function expandTemplate(call: Field, action: CustomAction): Field | undefined {
  const { name, definition } = action;
  let step: Field | undefined;
  const isValid = call.passes(() => {
    const input = checkCall(call, action);
    if (!input) return;
    const type = definition.trimmed('type');
    const rendered = render(definition.at('template'), input);
    const { size, depth } = measure(rendered);
    call.report.spend('custom action expansion', size, call);
    if (depth > LIMITS.nesting.max) call.report.refuse(call.problem(limitMessage('nesting')));
    const template = call.withValue(rendered, ` (in the step that custom action "${name}" gives)`);
    const fallbacks = definition.entries().filter(([key]) => key === 'description' || key === 'output_schema');
    const typed: [string, Field][] = type ? [['type', definition.at('type')]] : [];
    step = template.mapOf([...fallbacks, ...template.entries(), ...typed]);
  });
  return isValid ? step : undefined;
}

function checkCall(call: Field, { name, definition, checkInputs }: CustomAction): JsonObject | undefined {
  const refused = ['working_dir', 'parallel', ...Object.keys(oldStepKeys)].filter((key) => !CALLING_KEYS.includes(key));
  for (const key of refused.filter((one) => call.has(one))) {
    call.at(key).error(`field "${key}" is not allowed when using custom action "${name}"`);
  }
  const written = call.get('config') ?? call.at('with');
  // Defaults are written into the inputs, which an alias may share with another step.
  const input: JsonObject = structuredClone(written.object);
  const faults = definition.at('input_schema').tryOrReport(() => checkInputs(input));
  if (faults?.length) written.error(`invalid "${name}" input: ${faults.join('; ')}`);
  return faults?.length === 0 ? input : undefined;
}

function render(template: Field, input: JsonObject): Json {
  const { value = null } = template;
  if (typeof value === 'string') {
    return template.tryOrReport(() => renderTemplate(value, { input }, { dialect: 'custom-action' })) ?? '';
  }
  if (typeof value !== 'object' || value === null) return value;
  if (template.has('$input') && Object.keys(value).length === 1) return inputAt(template.at('$input'), input);
  const copy = Array.isArray(value)
    ? template.items().map((item) => render(item, input))
    : Object.fromEntries(template.entries().map(([key, part]) => [key, render(part, input)]));
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    noteSpelling(copy, key, spellingAt(value, key));
  }
  return copy;
}

function inputAt(path: Field, input: JsonObject): Json {
  let value: Json | undefined = input;
  for (const segment of path.text.trim().split('.')) {
    if (Array.isArray(value)) value = /^\d+$/.test(segment) ? value[Number(segment)] : undefined;
    else value = isObject(value) && Object.hasOwn(value, segment) ? value[segment] : undefined;
  }
  if (value === undefined) path.error(`unknown input path "${path.text}"`);
  return value ?? null;
}
