import { Failure } from '../../values/failure.ts';
import { canonicalJson, type Json, type JsonObject, textOf } from '../../values/json.ts';
import type { Published } from '../../values/outputs/spec.ts';
import type { Form, FormField } from '../form.ts';
import { fieldProblem, TOO_LARGE } from './constraints.ts';
import { cannotCoerce, coerce, survivesAsNumber } from './scalars.ts';

/** Pairs are text, to be coerced to the form's types. JSON is taken as it is. */
export type FormAnswer = { pairs: ReadonlyMap<string, string> } | { json: JsonObject };

/** Coerces and validates an answer, fills in defaults, and sorts its keys. Throws a `Failure` listing every problem. */
export function canonicalAnswer(form: Form | undefined, answer: FormAnswer): JsonObject {
  const given = new Map<string, Json>('pairs' in answer ? answer.pairs : Object.entries(answer.json));
  if (!form) {
    if (given.size > 0) throw new Failure('it has no form and does not accept input');
    return {};
  }
  const input = new Map(given);
  const problems: string[] = [];
  for (const [name, field] of Object.entries(form.properties)) {
    const written = given.has(name) ? given.get(name) : field.default;
    if (written === undefined) {
      if (form.required?.includes(name)) problems.push(`${name}: required property is missing (${field.type})`);
      continue;
    }
    const read = 'pairs' in answer && typeof written === 'string' ? fromText(written, field) : { value: written };
    const problem = 'value' in read ? fieldProblem(read.value, field) : read.problem;
    if (problem) problems.push(`${name}: ${problem}`);
    else if ('value' in read) input.set(name, read.value);
  }
  const undeclared = [...given.keys()].filter((name) => !Object.hasOwn(form.properties, name));
  if (undeclared.length > 0 && !form.additionalProperties) {
    const declared = Object.keys(form.properties).join(', ') || 'no properties';
    problems.push(`unexpected additional properties ${JSON.stringify(undeclared)} (the form has ${declared})`);
  }
  if (problems.length > 0) throw new Failure(problems.join('; '));
  return JSON.parse(canonicalJson(Object.fromEntries(input)));
}

function fromText(text: string, { type }: FormField): { value: Json } | { problem: string } {
  const value = coerce(text, type);
  if (value === undefined) return { problem: cannotCoerce(text, type) };
  if (typeof value !== 'bigint') return { value };
  return survivesAsNumber(String(value)) ? { value: Number(value) } : { problem: TOO_LARGE };
}

/** One output for each property of the form. One that was left unanswered is empty, whatever its type. */
export function answerOutputs(form: Form | undefined, input: JsonObject): Published {
  if (!form) return {};
  const outputs: Record<string, string> = {};
  const jsonOutputs: string[] = [];
  for (const name of Object.keys(form.properties)) {
    const value = Object.hasOwn(input, name) ? (input[name] ?? '') : '';
    outputs[name] = textOf(value);
    if (typeof value !== 'string') jsonOutputs.push(name);
  }
  return { outputs, jsonOutputs };
}
