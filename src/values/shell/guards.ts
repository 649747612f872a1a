import { Failure } from '../failure.ts';
import type { ShellAnalysis, ShellContext } from './analyse.ts';
import type { Placeholder } from './placeholders.ts';

/** Whether a value is a command line that only a shell could run in full. */
export function looksLikeShellCode(value: string): boolean {
  return /[;&|<>()$`'"\\\n]|\s#|^(?:[!#]|\w+=)/.test(value.trim());
}

export function isInteger(value: string): boolean {
  return /^[+-]?\d+$/.test(value.trim());
}

/** Throws where the shell would run a value, or part of it, even from a variable. No error shows the value. */
export function guardPlaceholder(
  placeholder: Placeholder,
  context: ShellContext,
  analysis: ShellAnalysis,
  options: { oneLine: boolean },
): void {
  const { value } = placeholder;
  const written = placeholder.closing ? placeholder.written : `${placeholder.written}...}`;
  if (value.includes('\0')) throw new Failure(`${written} holds a NUL character, which no shell variable can hold`);
  if (placeholder.opening === '${#') return;
  if (options.oneLine && context.quoting === 'bare' && /[\r\n]/.test(value)) {
    throw new Failure(`resolved command text contains a line break, from ${written}: put it in double quotes`);
  }
  guardCommand(placeholder, context);
  // With an operator, as in `${1%.*}`, what is evaluated is not the value itself.
  const isKey = analysis.associativeArrays.has(context.subscriptOf ?? '');
  if (context.role === 'arithmetic' && placeholder.closing && !isKey && !isInteger(value)) {
    throw new Failure(`${written} is used in shell arithmetic, so its value must be an integer`);
  }
  const mayBeEvaluated =
    context.role === 'arithmetic' || context.role === 'name' || analysis.evaluated.has(context.assignedTo ?? '');
  if (mayBeEvaluated && holdsActiveSubscript(value)) {
    throw new Failure(
      `${written} reaches shell arithmetic, which would run its value: it must be an integer or a name`,
    );
  }
  if (analysis.syntaxError && holdsActiveSubscript(value)) throw unparsable(written, analysis.syntaxError);
}

export function guardCommand({ value, written }: Placeholder, context: ShellContext): void {
  if (context.role !== 'command' || context.quoting !== 'bare' || !looksLikeShellCode(value)) return;
  throw new Failure(
    `${written} stands where a command goes, and its value holds shell operators or quotes, which would not be ` +
      `interpreted. To run it as shell code, write sh -c "${written}". If it is a program's path, put it in double quotes`,
  );
}

export function unparsable(written: string, syntaxError: string): Failure {
  return new Failure(
    `cannot insert ${written}, because the shell text around it does not parse (${syntaxError}). ` +
      `Correct it, or set a variable to ${written} in the step's env and read that`,
  );
}

/** bash evaluates the subscript of `a[$(command)]` wherever it takes text as a number or as a name. */
function holdsActiveSubscript(value: string): boolean {
  const bracket = value.indexOf('[');
  return bracket >= 0 && /[$`(]/.test(value.slice(bracket));
}
