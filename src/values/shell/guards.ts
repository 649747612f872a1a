import { Failure } from '../failure.ts';
import type { Slot } from './draft.ts';
import type { Place } from './place.ts';
import type { Survey } from './survey.ts';

/** Whether a value is a command line that only a shell could run in full. */
export function looksLikeShellCode(value: string): boolean {
  return /[;&|<>()$`'"\\\n]|\s#|^(?:[!#]|\w+=)/.test(value.trim());
}

export function isInteger(value: string): boolean {
  return /^[+-]?\d+$/.test(value.trim());
}

/** Throws where a value would be run, or half run, although it is a variable's. No message shows the value. */
export function guardSlot(slot: Slot, place: Place, survey: Survey, options: { oneLine: boolean }): void {
  const { value } = slot;
  const written = slot.closing ? slot.written : `${slot.written}...}`;
  if (value.includes('\0')) throw new Failure(`${written} holds a NUL character, which no shell variable can hold`);
  if (slot.opening === '${#') return;
  if (options.oneLine && place.quoting === 'bare' && /[\r\n]/.test(value)) {
    throw new Failure(`resolved command text contains a line break, from ${written}: put it in double quotes`);
  }
  guardCommand(slot, place);
  // With an operator, as in `${1%.*}`, what is evaluated is not the value itself.
  const isKey = survey.associativeArrays.has(place.subscriptOf ?? '');
  if (place.role === 'arithmetic' && slot.closing && !isKey && !isInteger(value)) {
    throw new Failure(`${written} is used in shell arithmetic, so its value must be an integer`);
  }
  const mayBeEvaluated =
    place.role === 'arithmetic' || place.role === 'name' || survey.evaluated.has(place.assignedTo ?? '');
  if (mayBeEvaluated && holdsActiveSubscript(value)) {
    throw new Failure(
      `${written} reaches shell arithmetic, which would run its value: it must be an integer or a name`,
    );
  }
  if (survey.syntaxError && holdsActiveSubscript(value)) throw unparsable(written, survey.syntaxError);
}

export function guardCommand({ value, written }: Slot, place: Place): void {
  if (place.role !== 'command' || place.quoting !== 'bare' || !looksLikeShellCode(value)) return;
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
