import { Failure } from '../failure.ts';
import type { Functions } from './functions/signature.ts';
import { checkDepth, type WorkBudget } from './limits.ts';
import { type Command, type Operand, type Pipeline, TemplateFailure, withOffset } from './syntax.ts';
import { isTrue, typeName, type Value, type VariableScope } from './value.ts';

export interface Frame {
  readonly functions: Functions;
  readonly budget: WorkBudget;
  readonly dot: Value;
  readonly variables: VariableScope;
  readonly depth: number;
}

export function evaluatePipeline(pipeline: Pipeline, frame: Frame): Value {
  checkDepth(frame.depth);
  let value: Value | undefined;
  for (const command of pipeline.commands) value = evaluateCommand(command, frame, value);
  for (const name of pipeline.variables) bind(pipeline, name, value ?? null, frame.variables);
  return value ?? null;
}

export function bind(pipeline: Pipeline, name: string, value: Value, variables: VariableScope): void {
  if (!pipeline.assigns) variables.declare(name, value);
  else if (!variables.assign(name, value)) throw new Failure(`undefined variable "${name}"; declare it with :=`);
}

function evaluateCommand({ head, args }: Command, frame: Frame, piped: Value | undefined): Value {
  const { term, fields, offset } = head;
  if (term.kind === 'function' && fields.length === 0) return call(term.name, { head, args }, frame, piped);
  if (args.length > 0 || piped !== undefined) throw new TemplateFailure("can't give argument to non-function", offset);
  if (term.kind === 'literal' && term.value === null) throw new TemplateFailure('nil is not a command', offset);
  return evaluateOperand(head, frame);
}

function evaluateOperand(operand: Operand, frame: Frame): Value {
  frame.budget.spend(1 + operand.fields.length);
  let value = evaluateTerm(operand, frame);
  for (const field of operand.fields) {
    const next = value instanceof Map ? value.get(field) : undefined;
    if (next === undefined) {
      const path = `${'name' in operand.term ? operand.term.name : ''}.${operand.fields.join('.')}`;
      throw new TemplateFailure(`at <${path}>: ${whyMissing(value, field)}`, operand.offset);
    }
    value = next;
  }
  return value;
}

function whyMissing(holder: Value, field: string): string {
  if (holder === null) return `nil data; no entry for key "${field}"`;
  if (holder instanceof Map) return `map has no entry for key "${field}"; if it is optional, read it with get`;
  return `can't evaluate field ${field} in type ${typeName(holder)}`;
}

function evaluateTerm(operand: Operand, frame: Frame): Value {
  const { term } = operand;
  switch (term.kind) {
    case 'literal':
      return term.value;
    case 'dot':
      return frame.dot;
    case 'group':
      return evaluatePipeline(term.pipeline, { ...frame, depth: frame.depth + 1 });
    case 'function':
      return call(term.name, { head: operand, args: [] }, frame, undefined);
    case 'variable': {
      const value = frame.variables.get(term.name);
      if (value === undefined) throw new TemplateFailure(`undefined variable "${term.name}"`, operand.offset);
      return value;
    }
  }
}

function call(name: string, { head, args }: Command, frame: Frame, piped: Value | undefined): Value {
  const values: Value[] = [];
  for (const arg of args) {
    const value = evaluateOperand(arg, frame);
    // These two leave the rest of their arguments unevaluated.
    if ((name === 'and' && !isTrue(value)) || (name === 'or' && isTrue(value))) return value;
    values.push(value);
  }
  if (piped !== undefined) values.push(piped);
  try {
    frame.budget.spend(1);
    for (const value of values) if (typeof value === 'string') frame.budget.spendOnText(value);
    const result = frame.functions.get(name)?.(values, frame.budget) ?? null;
    if (typeof result === 'string') frame.budget.spendOnText(result);
    return result;
  } catch (error) {
    throw withOffset(error, head.offset, `error calling ${name}: `);
  }
}
