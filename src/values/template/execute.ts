import { Failure } from '../failure.ts';
import { bind, evaluatePipeline, type Frame } from './evaluate.ts';
import { formatValue } from './format.ts';
import type { Functions } from './functions/signature.ts';
import { checkDepth, checkLength, WorkBudget } from './limits.ts';
import { type Body, type Branch, type Statement, type Template, withOffset } from './syntax.ts';
import { isTrue, sortedEntries, typeName, type Value, VariableScope } from './value.ts';

interface Execution extends Frame {
  readonly definitions: Template['definitions'];
  readonly output: { text: string };
}

type Jump = 'break' | 'continue' | undefined;

export function executeTemplate({ body, definitions }: Template, data: Value, functions: Functions): string {
  const output = { text: '' };
  executeBody(body, { definitions, functions, output, budget: new WorkBudget(), depth: 0, ...startingAt(data) });
  return output.text;
}

function startingAt(dot: Value): Pick<Frame, 'dot' | 'variables'> {
  return { dot, variables: new VariableScope().declare('$', dot) };
}

function executeBody(body: Body, at: Execution): Jump {
  checkDepth(at.depth);
  for (const statement of body) {
    try {
      at.budget.spend(1);
      const jump = executeStatement(statement, at);
      if (jump) return jump;
    } catch (error) {
      throw withOffset(error, statement.offset);
    }
  }
  return undefined;
}

function executeStatement(statement: Statement, at: Execution): Jump {
  switch (statement.kind) {
    case 'text':
      write(statement.text, at);
      return undefined;
    case 'action': {
      const value = evaluatePipeline(statement.pipeline, at);
      if (statement.pipeline.variables.length === 0) write(formatValue(value ?? '<no value>', at.budget), at);
      return undefined;
    }
    case 'if':
    case 'with': {
      const opening = within(at, at.dot, at.depth + 1);
      for (const { pipeline, body } of statement.branches) {
        const value = evaluatePipeline(pipeline, opening);
        if (isTrue(value)) return executeBody(body, within(opening, statement.kind === 'with' ? value : at.dot));
      }
      return executeBody(statement.otherwise, opening);
    }
    case 'range':
      return executeRange(statement.loop, statement.otherwise, within(at, at.dot, at.depth + 1));
    case 'template': {
      const body = at.definitions.get(statement.name);
      if (!body) throw new Failure(`template "${statement.name}" not defined`);
      const dot = statement.pipeline ? evaluatePipeline(statement.pipeline, at) : null;
      return executeBody(body, { ...at, depth: at.depth + 1, ...startingAt(dot) });
    }
    default:
      return statement.kind;
  }
}

/** A nested scope. The fields are listed because this runs on every iteration, where a spread is much slower. */
function within(at: Execution, dot: Value, depth = at.depth): Execution {
  const { definitions, functions, output, budget } = at;
  return { definitions, functions, output, budget, depth, dot, variables: new VariableScope(at.variables) };
}

function write(text: string, { output }: Execution): void {
  checkLength(output.text.length + text.length);
  output.text += text;
}

function executeRange({ pipeline, body }: Branch, otherwise: Body, at: Execution): Jump {
  const subject = evaluatePipeline(pipeline, at);
  const [keyName, itemName] = pipeline.variables.length === 2 ? pipeline.variables : [undefined, pipeline.variables[0]];
  if (keyName && typeof subject === 'bigint') throw new Failure('range over a number takes only one variable');
  let isEmpty = true;
  for (const [key, item] of entriesOf(subject, at.budget)) {
    isEmpty = false;
    at.budget.spend(1);
    if (keyName) bind(pipeline, keyName, key, at.variables);
    if (itemName) bind(pipeline, itemName, item, at.variables);
    if (executeBody(body, within(at, item)) === 'break') break;
  }
  return isEmpty ? executeBody(otherwise, at) : undefined;
}

function* entriesOf(subject: Value, budget: WorkBudget): Generator<[Value, Value]> {
  if (typeof subject === 'bigint') {
    for (let index = 0n; index < subject; index++) yield [index, index];
  } else if (Array.isArray(subject)) {
    for (const [index, item] of subject.entries()) yield [BigInt(index), item];
  } else if (subject instanceof Map) {
    budget.spend(subject.size);
    yield* sortedEntries(subject);
  } else if (subject !== null) {
    const hint = typeof subject === 'string' ? '; make a list of it with split or fromJson' : '';
    throw new Failure(`range can't iterate over a ${typeName(subject)}${hint}`);
  }
}
