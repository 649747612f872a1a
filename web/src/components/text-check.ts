import { useEffect, useState } from 'react';
import type { Pattern } from '../../../src/values/pattern.ts';
import type { FormField } from '../../../src/workflow/form.ts';
import { counted } from '../format/numbers.ts';

/** Returns a check that says what the server would refuse in a text, or gives '' if nothing. */
export function useTextCheck(field: FormField | undefined, isRequired: boolean): (text: string) => string {
  const { minLength = 0, maxLength = Number.POSITIVE_INFINITY, pattern } = field ?? {};
  const [compiled, setCompiled] = useState<Pattern>();
  useEffect(() => {
    // Patterns are RE2's, which the browser would read otherwise. If it cannot be loaded, the server still checks.
    if (pattern) import('re2js').then(({ RE2JS }) => setCompiled(RE2JS.compile(pattern))).catch(() => undefined);
  }, [pattern]);
  return (text) => {
    const { length } = [...text];
    if (isRequired && text.trim() === '') return 'Fill this in first.';
    if (text === '') return '';
    if (length < minLength) return `Write at least ${counted(minLength, 'character')}.`;
    if (length > maxLength) return `This is ${counted(length - maxLength, 'character')} too long.`;
    return pattern && compiled?.test(text) === false ? `This must match ${pattern}` : '';
  };
}
