import { Failure } from '../../../values/failure.ts';
import { isObject, type Json, type JsonObject } from '../../../values/json.ts';
import { resolveText } from '../../../values/resolve.ts';
import type { Scope } from '../../../values/scope.ts';
import { Numeral, type Statement, type Value } from '../drivers/connection.ts';
import { type Binding, type Plan, planScript, withConsts } from './plan.ts';
import type { Dialect } from './tokens.ts';

export type Params = JsonObject | readonly Json[] | undefined;

/** With no leading zero, so that `007` stays text. */
const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?$/;

/** Turns a script, as written, into statements and their values. It fails before any of them has run. */
export async function bindScript(sql: string, dialect: Dialect, params: Params, scope: Scope): Promise<Statement[]> {
  const text = withConsts(sql, (name) => scope.consts.get(name));
  const plans = planScript(text, dialect, (name) => scope.variables.has(name));
  if (plans.length === 0) throw new Failure('the query has no statement');
  const numbered = numberMarks(plans, Array.isArray(params) ? params.length : 0);
  if (Array.isArray(params)) checkCount(numbered, params.length);
  const statements: Statement[] = [];
  for (const plan of numbered) {
    const pieces: (string | number)[] = [];
    const values: Value[] = [];
    const indexes = new Map<string | Binding, number>();
    for (const piece of plan) {
      if (typeof piece === 'string') {
        pieces.push(piece);
        continue;
      }
      const key = piece.kind === 'parameter' ? piece.written : piece;
      const index = indexes.get(key) ?? values.push(await boundValue(piece, params, scope)) - 1;
      indexes.set(key, index);
      pieces.push(index);
    }
    statements.push({ pieces, values });
  }
  return statements;
}

/** Numbers each `?` through the script, or from 1 in each statement if each takes the whole list. */
function numberMarks(plans: readonly Plan[], listLength: number): Plan[] {
  const isMark = (piece: string | Binding): boolean => writtenParameter(piece) === '?';
  const restarts = plans.every((plan) => [0, listLength].includes(plan.filter(isMark).length));
  let count = 0;
  return plans.map((plan) => {
    if (restarts) count = 0;
    return plan.map((piece) => (isMark(piece) ? { kind: 'parameter', written: `?${++count}` } : piece));
  });
}

function checkCount(plans: readonly Plan[], given: number): void {
  const wanted = plans.flat().reduce((most, piece) => Math.max(most, Number(writtenParameter(piece).slice(1)) || 0), 0);
  if (wanted !== given)
    throw new Failure(`parameter count mismatch: the query takes ${wanted}, and params has ${given}`);
}

function writtenParameter(piece: string | Binding): string {
  return typeof piece !== 'string' && piece.kind === 'parameter' ? piece.written : '';
}

async function boundValue(binding: Binding, params: Params, scope: Scope): Promise<Value> {
  const resolve = (reference: string): Promise<string> =>
    resolveText(reference, scope, { unresolved: 'fail-variables-too' });
  if (binding.kind === 'parameter') return parameterValue(binding.written, params, scope);
  if (binding.kind === 'text') {
    const asText = (value: string): string => (binding.isPattern ? value.replace(/[\\%_]/g, '\\$&') : value);
    const parts = binding.parts.map((part) => (typeof part === 'string' ? part : resolve(part.reference).then(asText)));
    return (await Promise.all(parts)).join('');
  }
  const text = await resolve(binding.reference);
  if (binding.isList && text.includes(',')) {
    throw new Failure(
      `${binding.reference} is bound as one value, and not as a list; use = ANY(string_to_array(...)) or json_each(...)`,
    );
  }
  return asLiteral(text);
}

function parameterValue(written: string, params: Params, scope: Scope): Value {
  const name = written.slice(1);
  const given = Array.isArray(params) ? params[Number(name) - 1] : ownValue(params, name);
  if (given !== undefined) return isObject(given) ? JSON.stringify(given) : given;
  const runParam = /^\$\d/.test(written) ? scope.params.get(name) : undefined;
  if (runParam !== undefined) return asLiteral(runParam);
  throw new Failure(`parameter ${written} not found in params`);
}

function ownValue(params: Params, name: string): Json | undefined {
  return isObject(params) && Object.hasOwn(params, name) ? params[name] : undefined;
}

/** Outside quotes, `10` has to be a number: as text it would be less than `9`. */
function asLiteral(text: string): Value {
  if (NUMBER.test(text)) return new Numeral(text);
  return text === 'true' || text === 'false' ? text === 'true' : text;
}
