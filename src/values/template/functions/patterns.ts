import type { Matcher, RE2JS } from 're2js';
import { Failure, messageOf } from '../../failure.ts';
import { checkLength, joinWithinLimit, type WorkBudget } from '../limits.ts';
import type { Value } from '../value.ts';
import { type FunctionTable, fixed, int, text } from './signature.ts';

const STEPS_TO_COMPILE = 500;
const STEPS_PER_MATCH = 10;

export function patternFunctions(): FunctionTable {
  const compiled = new Map<string, RE2JS>();
  const pattern = (value: Value, budget: WorkBudget): RE2JS => {
    const source = text(value);
    const known = compiled.get(source);
    if (known) return known;
    budget.spend(STEPS_TO_COMPILE + source.length * 10);
    const fresh = compile(source);
    compiled.set(source, fresh);
    return fresh;
  };
  return {
    regexMatch: fixed([pattern, text], ([regex, value], budget) => findAll(regex, value, 1, budget).length > 0),
    regexFind: fixed([pattern, text], ([regex, value], budget) => findAll(regex, value, 1, budget)[0] ?? ''),
    regexFindAll: fixed([pattern, text, int], ([regex, value, limit], budget) => findAll(regex, value, limit, budget)),
    regexReplaceAll: fixed([pattern, text, text], ([regex, value, replacement], budget) =>
      replaceAll(regex, value, budget, (match) => expand(replacement, regex, match, budget)),
    ),
    regexReplaceAllLiteral: fixed([pattern, text, text], ([regex, value, replacement], budget) =>
      replaceAll(regex, value, budget, () => replacement),
    ),
    regexSplit: fixed([pattern, text, int], ([regex, value, limit], budget) => split(regex, value, limit, budget)),
    regexQuoteMeta: fixed([text], ([value]) => value.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&')),
  };
}

function compile(source: string): RE2JS {
  const { RE2JS } = require('re2js') as typeof import('re2js');
  try {
    return RE2JS.compile(source);
  } catch (error) {
    throw new Failure(messageOf(error));
  }
}

/** As in Go, an empty match that touches the one before it does not count. A negative limit is none. */
function* matches(regex: RE2JS, value: string, limit: number, budget: WorkBudget): Generator<Matcher> {
  budget.spend(STEPS_PER_MATCH + value.length / 2);
  const matcher = regex.matcher(value);
  let previousEnd = -1;
  let count = 0;
  for (let from = 0; count !== limit && from <= value.length && matcher.find(from); ) {
    budget.spend(STEPS_PER_MATCH);
    const end = matcher.end();
    if (end !== previousEnd) {
      count++;
      yield matcher;
    }
    previousEnd = end;
    from = end > matcher.start() ? end : end + ((value.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
  }
}

function findAll(regex: RE2JS, value: string, limit: number, budget: WorkBudget): string[] {
  return Array.from(matches(regex, value, limit, budget), (match) => match.group() ?? '');
}

function replaceAll(
  regex: RE2JS,
  value: string,
  budget: WorkBudget,
  replacementOf: (match: Matcher) => string,
): string {
  let result = '';
  let end = 0;
  for (const match of matches(regex, value, -1, budget)) {
    result += value.slice(end, match.start()) + replacementOf(match);
    checkLength(result.length);
    end = match.end();
  }
  return result + value.slice(end);
}

/** Fills in `$1`, `$name`, `${name}` and `$$`. An unknown group is empty. */
function expand(replacement: string, regex: RE2JS, match: Matcher, budget: WorkBudget): string {
  const parts = replacement.split(/(\$\$|\$\w+|\$\{\w+\})/).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part === '$$') return '$';
    const name = part.replace(/[${}]/g, '');
    if (/^\d+$/.test(name)) return Number(name) <= regex.groupCount() ? (match.group(Number(name)) ?? '') : '';
    return Object.hasOwn(regex.namedGroups(), name) ? (match.group(name) ?? '') : '';
  });
  budget.spend(parts.length);
  budget.spendOnText(replacement);
  return joinWithinLimit(parts, '');
}

function split(regex: RE2JS, value: string, limit: number, budget: WorkBudget): string[] {
  if (limit === 0) return [];
  if (value === '') return regex.pattern() === '' ? [] : [''];
  const parts: string[] = [];
  let start = 0;
  let end = 0;
  for (const match of matches(regex, value, limit, budget)) {
    if (parts.length === limit - 1) break;
    end = match.start();
    if (match.end() !== 0) parts.push(value.slice(start, end));
    start = match.end();
  }
  return end === value.length ? parts : [...parts, value.slice(start)];
}
