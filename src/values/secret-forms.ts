import type { Variables } from './scope.ts';

export const MASK = '*******';

/** How a secret's value changed on its way into some text. These names are stored with runs. */
export type Change = 'trim' | 'lf' | 'json' | 'html' | 'ascii' | 'slash';

export interface SecretForm {
  readonly secret: string;
  readonly changes: readonly Change[];
  readonly text: string;
}

/** As read, as captured from a stream, and as read back from an output file. */
const TIDYINGS: readonly (readonly Change[])[] = [[], ['trim'], ['trim', 'lf']];

/** None; then JSON as JavaScript, Go, Python and PHP write it; then JSON text held in a JSON string. */
const ESCAPINGS: readonly (readonly Change[])[] = [
  [],
  ['json'],
  ['json', 'html'],
  ['json', 'ascii'],
  ['json', 'ascii', 'slash'],
  ['json', 'json'],
  ['json', 'html', 'json'],
  ['json', 'ascii', 'json'],
];

/** Every distinct, non-empty text that gives one of the secrets away. */
export function secretForms(secrets: Variables): SecretForm[] {
  if (secrets.size === 0) return [];
  const forms = new Map<string, SecretForm>();
  for (const escaping of ESCAPINGS) {
    for (const tidying of TIDYINGS) {
      const changes = [...tidying, ...escaping];
      for (const [secret, value] of secrets) {
        const text = applyChanges(value, changes);
        if (text !== '' && !forms.has(text)) forms.set(text, { secret, changes, text });
      }
    }
  }
  return [...forms.values()];
}

export function applyChanges(value: string, changes: readonly Change[]): string {
  return changes.reduce(applyChange, value);
}

function applyChange(text: string, change: Change): string {
  switch (change) {
    case 'trim':
      return text.trim();
    case 'lf':
      return text.replace(/\r\n?/g, '\n');
    case 'json':
      return JSON.stringify(text).slice(1, -1);
    case 'html':
      return text.replace(/[<>&\u2028\u2029]/g, unicodeEscape);
    case 'ascii':
      return text.replace(/[\u007f-\uffff]/g, unicodeEscape);
    case 'slash':
      return text.replaceAll('/', '\\/');
  }
}

function unicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
