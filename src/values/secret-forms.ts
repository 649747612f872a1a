import type { Variables } from './scope.ts';

export const MASK = '*******';

/** A transformation that a secret may undergo on its way into some text. These names are stored with runs. */
export type Transform =
  | 'trim'
  | 'lf'
  | 'one-space'
  | 'one-line'
  | 'no-space'
  | `line-${number}`
  | 'json'
  | 'html'
  | 'ascii'
  | 'slash'
  | 'sh'
  | 'ash'
  | 'sh-words'
  | 'ansi-c'
  | 'octal'
  | 'dollar';

export interface SecretForm {
  readonly secret: string;
  readonly changes: readonly Transform[];
  readonly text: string;
  /** Whether the text is one line of a multi-line secret. */
  readonly isLine: boolean;
}

/** Changes of white space: none, stream capture, an output file, and what `echo $X` and `tr -d` do. */
const WHITESPACE_TRANSFORMS: readonly (readonly Transform[])[] = [
  [],
  ['trim'],
  ['trim', 'lf'],
  ['one-space'],
  ['one-line'],
  ['no-space'],
];

const ESCAPINGS: readonly (readonly Transform[])[] = [
  [],
  // JSON as JavaScript, Go, Python and PHP write it, and then JSON text held in a JSON string.
  ['json'],
  ['json', 'html'],
  ['json', 'ascii'],
  ['json', 'ascii', 'slash'],
  ['json', 'json'],
  ['json', 'html', 'json'],
  ['json', 'ascii', 'json'],
  // As `set -x` prints it. An agent's event stream has the trace inside JSON.
  ['sh'],
  ['sh', 'json'],
  ['ash'],
  ['sh-words'],
  ['ansi-c'],
  ['ansi-c', 'octal'],
  // As a dotenv file has it, bare and in double quotes.
  ['dollar'],
  ['json', 'dollar'],
];

/** Masking a line that is shorter, or is only punctuation, would garble every log and hide nothing. */
const SHORTEST_LINE = 4;
/** A line with no word this long, such as `apiVersion: v1`, is found in many files that hold no secret. */
const DISTINCTIVE_WORD = /\S{20}/;

const formsOfSecrets = new WeakMap<Variables, readonly SecretForm[]>();

/** Every distinct, non-empty text that is masked for one of the secrets. */
export function maskedForms(secrets: Variables): readonly SecretForm[] {
  if (secrets.size === 0) return [];
  const forms = formsOfSecrets.get(secrets) ?? findForms(secrets);
  formsOfSecrets.set(secrets, forms);
  return forms;
}

/** The forms that prove that a text holds a secret. Lines that could occur in any file are left out. */
export function secretForms(secrets: Variables): SecretForm[] {
  return maskedForms(secrets).filter(({ isLine, text }) => !isLine || DISTINCTIVE_WORD.test(text));
}

function findForms(secrets: Variables): SecretForm[] {
  const wholes = WHITESPACE_TRANSFORMS.flatMap((changes) =>
    [...secrets].map(([secret, value]) => ({ secret, changes, text: applyTransforms(value, changes), isLine: false })),
  );
  const unescaped = distinct([...wholes, ...[...secrets].flatMap(([secret, value]) => lineForms(secret, value))]);
  const escaped = (form: SecretForm, escaping: readonly Transform[]): SecretForm => ({
    ...form,
    changes: [...form.changes, ...escaping],
    text: applyTransforms(form.text, escaping),
  });
  return distinct(ESCAPINGS.flatMap((escaping) => unescaped.map((form) => escaped(form, escaping))));
}

/** Keeps the first form for each text. */
function distinct(forms: readonly SecretForm[]): SecretForm[] {
  const byText = new Map<string, SecretForm>();
  for (const form of forms) if (form.text !== '' && !byText.has(form.text)) byText.set(form.text, form);
  return [...byText.values()];
}

function lineForms(secret: string, value: string): SecretForm[] {
  const lines = linesOf(value);
  if (lines.length < 2) return [];
  return lines.flatMap((text, index): SecretForm[] => {
    if (text.length < SHORTEST_LINE || !/[\p{L}\d]/u.test(text)) return [];
    return [
      { secret, changes: [`line-${index}`], text, isLine: true },
      { secret, changes: [`line-${index}`, 'one-space'], text: applyTransform(text, 'one-space'), isLine: true },
    ];
  });
}

function linesOf(text: string): string[] {
  return text
    .trim()
    .split(/[\r\n]+/)
    .map((line) => line.trim());
}

export function applyTransforms(value: string, changes: readonly Transform[]): string {
  return changes.reduce(applyTransform, value);
}

function applyTransform(text: string, change: Transform): string {
  switch (change) {
    case 'trim':
      return text.trim();
    case 'lf':
      return text.replace(/\r\n?/g, '\n');
    case 'one-space':
      return text.trim().replace(/\s+/g, ' ');
    case 'one-line':
      return text.trim().replace(/[\r\n]/g, '');
    case 'no-space':
      return text.replace(/\s/g, '');
    case 'json':
      return JSON.stringify(text).slice(1, -1);
    case 'html':
      return text.replace(/[<>&\u2028\u2029]/g, unicodeEscape);
    case 'ascii':
      return text.replace(/[\u007f-\uffff]/g, unicodeEscape);
    case 'slash':
      return text.replaceAll('/', '\\/');
    case 'sh':
      // zsh leaves out the empty pair of quotes that bash prints at either end.
      return text.replaceAll("'", "'\\''").replace(/^'|'$/g, '');
    case 'ash':
      return text.replace(/'+/g, `'"$&"'`);
    case 'sh-words':
      return text.replace(/\S+/g, quoteIfNeeded).replace(/^'|'$/g, '');
    case 'ansi-c':
      return text.replace(/[\\'\n\r\t]/g, (char) => (char === "'" ? "\\'" : JSON.stringify(char).slice(1, -1)));
    case 'octal':
      return text.replace(/[^ -~]+/g, octalEscapes);
    case 'dollar':
      return text.replaceAll('$', '\\$');
    default:
      return linesOf(text)[Number(change.slice('line-'.length))] ?? '';
  }
}

/** As bash traces each word of an unquoted `$X`. */
function quoteIfNeeded(word: string): string {
  return /^[#~]|['"\\|&;()<>!{}*[\]?^$`]/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : word;
}

/** As bash traces what its locale cannot print. */
function octalEscapes(text: string): string {
  return [...new TextEncoder().encode(text)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
}

function unicodeEscape(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
}
