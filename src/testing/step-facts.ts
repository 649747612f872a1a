import { type Json, type JsonObject, objectIn } from '../values/json.ts';
import type { ActionCatalog } from '../workflow/action-spec.ts';
import type { FormField } from '../workflow/form.ts';
import { outputNamesOf } from '../workflow/inspect/reference-rules.ts';
import type { Condition, Step } from '../workflow/step.ts';

// What a test needs to know of a step before anything runs.

/** Whether an `eval` runs a command. */
export function substitutes(text: string | undefined): boolean {
  return /`|\$\(/.test(text ?? '');
}

export function isCommand(condition: Condition | undefined): boolean {
  return condition?.kind === 'command' || (condition?.kind === 'eval' && substitutes(condition.text));
}

/** Why the step's body may not run unless a case says so. An action is denied unless it is declared pure. */
export function effectOf({ body, output }: Step, catalog: ActionCatalog): string | undefined {
  const isPure =
    body.kind === 'action' ? catalog.get(body.action)?.isPure : ['router', 'task', 'foreach'].includes(body.kind);
  if (body.kind === 'director') return 'asks a model';
  if (!isPure) return `${body.kind === 'action' ? body.action : nameOfBody(body)} has side effects`;
  const named = output.fromStdout && 'fields' in output.fromStdout ? output.fromStdout.fields.values() : [];
  const readsFile = [...(output.fields?.values() ?? []), ...named].some(({ from }) => from === 'file');
  return readsFile ? 'reads an output from a file' : undefined;
}

function nameOfBody(body: Step['body']): string {
  return body.kind === 'child' ? `dag.${body.mode}` : body.kind;
}

export function isLanding({ body }: Step): boolean {
  return body.kind === 'action' && body.action === 'git.land';
}

/** Whether it can send a run back to steps that have ended, by a person's decision or a failed check. */
export function maySendBack(step: Step): boolean {
  return Boolean(step.approval || step.checks || step.body.kind === 'task' || isLanding(step));
}

/** The outputs that the step declares, each with a neutral value. Undefined if their names come at run time. */
export function neutralOutputs(step: Step, catalog: ActionCatalog): JsonObject | undefined {
  const names = outputNamesOf(step, catalog);
  return names && Object.fromEntries(names.map((name) => [name, outputType(step, name) === 'json' ? null : '']));
}

/** The outputs that a successful result must give. Nobody can know a landing's commit, so that is left empty. */
export function requiredOutputs(step: Step, catalog: ActionCatalog): string[] {
  const { schema, fields } = step.output;
  const required = Array.isArray(schema?.required) ? schema.required : [];
  const isOptional = (name: string): boolean =>
    !fields && name in objectIn(schema?.properties) && !required.includes(name);
  return isLanding(step) ? [] : (outputNamesOf(step, catalog) ?? []).filter((name) => !isOptional(name));
}

export function outputType({ output }: Step, name: string): 'string' | 'json' | undefined {
  return output.declared.find((each) => each.name === name)?.type;
}

/** Neutral values for what a person must fill in to approve the step. */
export function requiredValues({ body, approval }: Step): JsonObject {
  if (approval) return Object.fromEntries(approval.required.map((name) => [name, 'TODO']));
  const form = body.kind === 'task' ? body.form : undefined;
  const lacking = (form?.required ?? []).filter((name) => form?.properties[name]?.default === undefined);
  return Object.fromEntries(lacking.map((name) => [name, neutralValue(form?.properties[name])]));
}

export function neutralValue(
  field: Partial<Pick<FormField, 'type' | 'default' | 'enum' | 'oneOf' | 'minimum'>> = {},
): Json {
  const first = field.default ?? field.enum?.[0] ?? field.oneOf?.[0]?.const;
  if (first !== undefined) return first;
  if (field.type === 'boolean') return false;
  return field.type === 'integer' || field.type === 'number' ? (field.minimum ?? 0) : 'TODO';
}
