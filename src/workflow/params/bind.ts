import { Failure } from '../../values/failure.ts';
import { canonicalJson } from '../../values/json.ts';
import type { Variables } from '../../values/scope.ts';
import { NAME } from '../forms/scalars.ts';
import { LIMITS, limitMessage } from '../limits.ts';
import { checkValue } from './check-value.ts';
import type { BoundParams, Param, ParamSet, SuppliedParams } from './param-set.ts';
import { acceptsOtherNames, schemaProblems } from './schema-properties.ts';

/** Computes an `eval`, or throws a Failure. A dry run, which evaluates nothing, gives undefined. */
type Evaluate = (text: string, earlier: Variables) => Promise<string | undefined>;

const WEBHOOK_PARAMS = ['WEBHOOK_PAYLOAD', 'WEBHOOK_HEADERS'];

/** Gives each param the caller's value, else its `eval`, else its default. No `eval` runs if the input is invalid. */
export async function bindParams(set: ParamSet, supplied: SuppliedParams, evaluate: Evaluate): Promise<BoundParams> {
  const given = checkSupplied(set, byName(set, supplied));
  const values = new Map<string, string>();
  let computedLength = 0;
  for (const param of set.declared) {
    const result = given.has(param.name) ? undefined : await computed(param, values, evaluate);
    // An `eval` can read earlier params, so their sizes can grow exponentially.
    computedLength += result?.length ?? 0;
    if (computedLength > LIMITS['env expansion'].max) {
      throw new Failure(`field 'params': parameter "${param.name}" eval ${limitMessage('env expansion')}`);
    }
    const value = given.get(param.name) ?? result ?? param.default;
    if (value !== undefined) values.set(param.name, value);
  }
  const forSchema = new Map([...values, ...[...given].filter(([name]) => !WEBHOOK_PARAMS.includes(name))]);
  if (set.schema) refuse(schemaProblems(set.schema, forSchema).map((problem) => `invalid parameters: ${problem}`));
  for (const [name, value] of given) values.set(name, value);
  if (values.size === 0) return { values: [] };
  const json = supplied.json ?? canonicalJson(Object.fromEntries(values));
  return {
    values: [...values],
    json,
    unresolved: supplied.unresolved,
    ...(given.size > 0 && { supplied: [...given.keys()] }),
  };
}

/** The first param that the caller gives a value other than its default, if there is one. */
export function firstChanged(set: ParamSet, supplied: SuppliedParams): string | undefined {
  const defaults = new Map(set.declared.map((param) => [param.name, param.eval === undefined && param.default]));
  return [...byName(set, supplied)].find(([name, value]) => defaults.get(name) !== value)?.[0];
}

function byName({ declared, typed }: ParamSet, supplied: SuppliedParams): Map<string, string> {
  const given = new Map<string, string>();
  let position = 0;
  for (const { name, value } of supplied.values) {
    if (name === undefined) position++;
    given.set(name ?? (typed ? declared[position - 1]?.name : undefined) ?? String(position), value);
  }
  if (declared.length > 0 && position > declared.length) {
    throw new Failure(
      `too many positional params: expected at most ${declared.length}, got ${position}; put a value that has spaces in quotes`,
    );
  }
  return given;
}

function checkSupplied(set: ParamSet, given: Variables): Variables {
  const problems = nameProblems(set, [...given.keys()]);
  const checked = new Map(given);
  for (const param of set.declared) {
    const text = given.get(param.name);
    if (text !== undefined) {
      const result = checkValue(text, param);
      if ('text' in result) checked.set(param.name, result.text);
      else problems.push(`parameter "${param.name}" ${result.problem}`);
    } else if (param.required && param.default === undefined && param.eval === undefined) {
      problems.push(`parameter "${param.name}" is required but missing: pass ${param.name}=<${param.type}>`);
    }
  }
  refuse(problems);
  return checked;
}

function nameProblems(set: ParamSet, names: readonly string[]): string[] {
  const quoted = (list: readonly string[]): string => list.map((name) => JSON.stringify(name)).join(', ');
  const accepted = new Set(set.declared.map(({ name }) => name).filter((name) => !isPosition(name)));
  // A model is offered the bare word in `host port=80` as the name of an argument.
  const words = set.declared.flatMap((param) =>
    isPosition(param.name) && NAME.test(param.default ?? '') ? param.default : [],
  );
  const exempt = new Set([...WEBHOOK_PARAMS, ...words]);
  const unknown = names.filter((name) => !accepted.has(name) && !isPosition(name) && !exempt.has(name));
  if (unknown.length > 0 && accepted.size > 0 && !acceptsOtherNames(set.schema)) {
    return [`unknown parameter(s): ${quoted(unknown)}; accepted parameters are: ${[...accepted].join(', ')}`];
  }
  // Params become variables: with `=` in its name, one would set another.
  const unusable = unknown.filter((name) => name === '' || name.includes('=') || name.includes('\0'));
  return unusable.length > 0 ? [`invalid parameter name(s): ${quoted(unusable)} cannot name a variable`] : [];
}

function isPosition(name: string): boolean {
  return /^[1-9]\d*$/.test(name);
}

async function computed(param: Param, earlier: Variables, evaluate: Evaluate): Promise<string | undefined> {
  if (param.eval === undefined) return undefined;
  const subject = `field 'params': parameter "${param.name}" eval`;
  let text: string | undefined;
  try {
    text = await evaluate(param.eval, new Map(earlier));
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    if (param.default === undefined) throw new Failure(`${subject} failed: ${error.message}`);
  }
  if (text === undefined) return undefined;
  const result = checkValue(text, param);
  if ('problem' in result) throw new Failure(`${subject} result ${result.problem}`);
  return result.text;
}

function refuse(problems: readonly string[]): void {
  if (problems.length > 0) throw new Failure(problems.join('; '));
}
