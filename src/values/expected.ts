import { Failure, messageOf } from './failure.ts';
import { compilePattern } from './pattern.ts';
import { isWholeReference } from './references.ts';
import { AS_COMPARED, resolveText } from './resolve.ts';
import type { Scope } from './scope.ts';

const LONGEST_VALUE_SHOWN = 80;

/** What is wrong with an `expected` or a route's pattern, if anything. */
export function checkExpected(pattern: string): string | undefined {
  if (pattern.startsWith('num:')) {
    const threshold = comparisonOf(pattern)?.threshold ?? '';
    return numberOf(threshold) !== undefined || isWholeReference(threshold) ? undefined : badComparison(pattern);
  }
  if (!pattern.startsWith('re:')) return undefined;
  if (pattern.slice(3).trim() === '') return 'regexp is empty: write a pattern after "re:"';
  try {
    compilePattern(pattern.slice(3));
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** Whether `value` matches a literal, `re:` or `num:` pattern. Throws a `Failure` if they cannot be compared. */
export function matchesExpected(value: string, pattern: string): boolean {
  if (pattern.startsWith('num:')) return compare(value, pattern);
  const lines = value.replace(/\r?\n$/, '').split(/\r?\n/);
  if (!pattern.startsWith('re:')) return lines.includes(pattern);
  const compiled = compilePattern(pattern.slice(3));
  return lines.some((line) => compiled.test(line));
}

/** Resolves the threshold of a `num:` pattern. Any other pattern is literal. */
export async function resolveExpected(pattern: string, scope: Scope): Promise<string> {
  const comparison = comparisonOf(pattern);
  if (!comparison || !isWholeReference(comparison.threshold)) return pattern;
  const threshold = await resolveText(comparison.threshold, scope, AS_COMPARED);
  requireNumber(threshold, 'threshold', pattern);
  return `num:${comparison.operator}${threshold.trim()}`;
}

function compare(value: string, pattern: string): boolean {
  const comparison = comparisonOf(pattern);
  if (!comparison) throw new Failure(badComparison(pattern));
  const right = requireNumber(comparison.threshold, 'threshold', pattern);
  const left = requireNumber(value, 'value', pattern);
  if (left === right) return comparison.operator.endsWith('=');
  return comparison.operator.startsWith('>') === left > right;
}

function comparisonOf(pattern: string): { operator: string; threshold: string } | undefined {
  const [head, operator] = /^num:\s*([<>]=?)/.exec(pattern) ?? [];
  return head && operator ? { operator, threshold: pattern.slice(head.length).trim() } : undefined;
}

function numberOf(text: string): number | undefined {
  const isDecimal = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/.test(text.trim());
  return isDecimal && Number.isFinite(Number(text)) ? Number(text) : undefined;
}

function requireNumber(text: string, side: string, pattern: string): number {
  const number = numberOf(text);
  if (number !== undefined) return number;
  // Never truncate the value: half of a secret would escape masking.
  const shown = text.length <= LONGEST_VALUE_SHOWN ? ` ${JSON.stringify(text)}` : '';
  throw new Failure(`numeric comparison "${pattern}" failed: the ${side}${shown} is not a number`);
}

function badComparison(pattern: string): string {
  return `numeric comparison is invalid: "${pattern}" needs >, >=, < or <=, then a finite number or one reference`;
}
